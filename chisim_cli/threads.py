"""Work that releases the interpreter's lock, on as many threads as BLAS may use."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_libraries = cache(ThreadpoolController)


def in_threads(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Like `map`. So OMP_NUM_THREADS limits it, and a runner's worker has one thread."""
    pool = ThreadPoolExecutor(min((x["num_threads"] for x in _libraries().info()), default=None))
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)
