"""Running jobs on this machine's cores or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import psutil
from joblib import Parallel, cpu_count, delayed, parallel_config

from chisim_cli.errors import ChisimError, missing_extra
from chisim_cli.experiment.datasets import Documents
from chisim_cli.experiment.jobs import Job, run_job
from chisim_cli.experiment.tasks import Outcome

_CONNECT_SECONDS = 10


def execute(
    work: list[tuple[Job, Documents]], jobs: int | None, scheduler: str | None
) -> Generator[dict[str, Outcome | str], None, None]:
    """Each job's outcomes, as soon as they are ready."""
    if scheduler:
        backend = _cluster(scheduler, list({documents for _, documents in work}))
    else:
        # joblib replaces a worker that has grown, as after a large job. Nothing is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        backend = parallel_config(
            "loky",
            n_jobs=min(jobs or cpu_count(), len(work)),
            max_nbytes=None,
            initializer=_end_with_parent,
            initargs=(os.getpid(),),
        )
    with backend:
        parallel = Parallel(return_as="generator_unordered", batch_size=1)
        with ExitStack() as starting:
            # The workers start here and inherit this, which leaves Ctrl-C to this process.
            if threading.current_thread() is threading.main_thread():  # no other may set it
                handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
                starting.callback(signal.signal, signal.SIGINT, handler)
            finished = parallel(delayed(run_job)(job, documents) for job, documents in work)
        yield from finished


def _end_with_parent(parent: int) -> None:
    """Even after `kill -9`, and even if that came while this worker was starting."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # one that replaces another has not inherited it

    def watch() -> None:
        # Not os.getppid, which on Windows goes on naming a parent that has ended.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str, corpora: list[Any]) -> Iterator[None]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise missing_extra("--scheduler", "dask") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ChisimError(f"no Dask scheduler with a worker at {address}: {error}") from error
    with client, parallel_config("dask", n_jobs=-1, client=client, scatter=corpora):
        try:
            yield
        except (KilledWorker, CancelledError) as error:
            raise BrokenExecutor from error
