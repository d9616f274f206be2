"""Work that releases the interpreter's lock, on as many threads as BLAS may use."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_libraries = cache(ThreadpoolController)


def in_threads(
    function: Callable[[_Item], _Result], items: Iterable[_Item], most: int = 64
) -> Iterator[_Result]:
    """Like `map`, and only a few items ahead.

    OMP_NUM_THREADS limits it, and a runner's worker has one thread.
    """
    allowed = [library["num_threads"] for library in _libraries().info()]
    n_threads = min(most, *(allowed or [os.cpu_count() or 1]))
    if n_threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(n_threads)
    waiting = deque[Future[_Result]]()
    try:
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) >= 2 * n_threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
