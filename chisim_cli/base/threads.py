"""Work that releases the interpreter's lock, on as many threads as BLAS may use."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_this_thread = threading.local()
_libraries = cache(ThreadpoolController)


def in_threads(
    function: Callable[[_Item], _Result], items: Iterable[_Item], most: int = 64
) -> Iterator[_Result]:
    """Like `map`, and only a few items ahead.

    OMP_NUM_THREADS limits it, and a runner's worker has one thread.
    """
    allowed = [library["num_threads"] for library in _libraries().info()]
    n_threads = min(most, *(allowed or [os.cpu_count() or 1]))
    if n_threads == 1 or getattr(_this_thread, "works_alone", False):
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(n_threads)
    waiting = deque[Future[_Result]]()
    try:
        for item in items:
            waiting.append(pool.submit(function, item))
            while waiting and (len(waiting) >= 2 * n_threads or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def alone() -> Iterator[None]:
    """Within it, this thread starts no others: for work that fills the cores already."""
    _this_thread.works_alone = True
    try:
        yield
    finally:
        _this_thread.works_alone = False
