"""Run work on a Dask cluster, and turn the cluster's faults into messages for the user."""

import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any

from chisim_cli.base.errors import ChisimError, missing_extra

_CONNECT_SECONDS = 10  # how long to wait for the scheduler, and then for its first worker
_REPLACEMENT_SECONDS = 30  # how long a cluster that has lost its last worker may take to get one


class LostSchedulerError(ChisimError):
    """The cluster went away. Nothing was wrong with the call."""

    exit_code = 1


@contextmanager
def connected(address: str, advice: str = "") -> Iterator[Any]:
    """Yield a client of the cluster. If the cluster is lost, `advice` ends the message."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise missing_extra("--scheduler", "dask") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ChisimError(f"no Dask scheduler with a worker at {address}: {error}") from error
    with client:
        try:
            yield client
        except KilledWorker as error:
            raise BrokenExecutor from error
        except (CancelledError, OSError, RuntimeError) as error:
            lost = f"lost the Dask scheduler at {address}, or all its workers.{advice}"
            raise LostSchedulerError(lost) from error


def on_cluster(function: Callable[[Any], Any], items: Iterable[Any], address: str) -> Iterator[Any]:
    """Yield `function` of each item in order, computed on the cluster at `address`.

    Only a few items are sent ahead, so the memory stays bounded. The function, which may hold a
    large model, is sent to each worker once.
    """
    with connected(address) as client:
        from distributed import WorkerPlugin

        # Unlike scattered data, a plugin also reaches a worker that replaces a dead one.
        plugin: Any = WorkerPlugin()
        plugin.function = function
        name = f"chisim-{uuid.uuid4().hex}"
        client.register_plugin(plugin, name)
        most_waiting = 2 * sum(client.nthreads().values())
        own_version = version("chisim")
        waiting: deque[Any] = deque()
        try:
            for item in items:
                waiting.append(client.submit(_apply, name, own_version, _Parcel(item), pure=False))
                while waiting and (len(waiting) >= most_waiting or waiting[0].done()):
                    yield _result(client, waiting.popleft())
            while waiting:
                yield _result(client, waiting.popleft())
        finally:
            with suppress(OSError, RuntimeError):
                client.unregister_worker_plugin(name)


def _result(client: Any, future: Any) -> Any:
    """Wait for a task's result, but not on a cluster that has no worker left.

    Dask itself would keep the task for ever, in case a worker joins.
    """
    seconds = 1
    while future.status != "error":
        with suppress(TimeoutError):
            return future.result(timeout=seconds)
        if not client.nthreads():
            client.wait_for_workers(1, timeout=_REPLACEMENT_SECONDS)
        seconds += 1  # a timeout also ends the result's transfer, which may need longer
    return future.result()  # this raises the task's own error


class _Parcel:
    """A wrapper that hides an item from Dask, which would search a list for its own task keys."""

    def __init__(self, item: Any) -> None:
        self.item = item


def _apply(name: str, clients_version: str, parcel: _Parcel) -> Any:
    """Return the result of the function that the plugin `name` holds. This runs on a worker."""
    from distributed import get_worker

    if clients_version != version("chisim"):
        raise ChisimError("a worker has another version of chisim than its client")
    plugin: Any = get_worker().plugins[name]
    return plugin.function(parcel.item)
