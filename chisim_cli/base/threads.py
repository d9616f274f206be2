"""Run work on several threads. This helps only work that releases the interpreter's lock."""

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
_libraries = cache(ThreadpoolController)  # finding the loaded libraries is slow, so it is done once


def in_threads(
    function: Callable[[_Item], _Result], items: Iterable[_Item], most: int = 64
) -> Iterator[_Result]:
    """Yield `function` of each item in order, computed on up to `most` threads.

    Only a few items are read ahead, so the memory stays bounded. There are never more threads than
    BLAS and OpenMP may use. So OMP_NUM_THREADS limits them, and an experiment's worker process has
    just one.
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
    """Make `in_threads` start no threads within this block, when called from this thread.

    This is for work that is already one of several jobs running side by side.
    """
    _this_thread.works_alone = True
    try:
        yield
    finally:
        _this_thread.works_alone = False
