"""Batches of what comes through a pipe, which must not wait for more while its writer does."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from chisim_cli.strings import batches

_Item = TypeVar("_Item")
_PATIENCE = 0.2  # seconds
_POLL = 0.005
_MOST_WAITING = 2000  # items


def timely_batches(items: Iterable[_Item], size: Callable[[Any], int]) -> Iterator[list[_Item]]:
    """As `batches`, but a pause ends a batch, and an empty one comes for each moment of it."""
    waiting: deque[_Item] = deque()
    failures: list[Exception] = []

    def read() -> None:
        try:
            for item in items:
                waiting.append(item)
                while len(waiting) >= _MOST_WAITING:
                    time.sleep(_POLL)
        except Exception as error:  # it is raised where the batches are taken
            failures.append(error)

    def until_pause() -> Iterator[_Item]:
        while _has_come(waiting, reader):
            for _ in range(len(waiting)):
                yield waiting.popleft()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    while reader.is_alive() or waiting:
        yield from batches(until_pause(), size)
        yield []
    if failures:
        raise failures[0]


def _has_come(waiting: deque[Any], reader: threading.Thread) -> bool:
    deadline = time.monotonic() + _PATIENCE
    while not waiting and reader.is_alive() and time.monotonic() < deadline:
        time.sleep(_POLL)
    return bool(waiting)
