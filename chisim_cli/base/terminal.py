"""Notes and progress, on standard error."""

import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_QUIET_SECONDS = 3
ALWAYS = {"always": True}  # the `extra` of a log record that is news, and not progress
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text with nothing left in it that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


class _Progress(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.start = self.last = time.monotonic()
        self.told: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        now = time.monotonic()
        if hasattr(record, "always"):
            if record.getMessage() not in self.told:  # each fit would say it again
                note(record.getMessage())
            self.told.add(record.getMessage())
        elif now - self.last >= _QUIET_SECONDS:
            self.last = now
            note(f"[{now - self.start:.0f} s] {record.getMessage()}")


@contextmanager
def progress_notes() -> Iterator[None]:
    """Show what the methods log of their progress, a line every few seconds."""
    logger = logging.getLogger("chisim_cli")
    handler = _Progress()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def progress_bar(items: Any = None, **options: Any) -> Any:
    """tqdm's, shown on a terminal only."""
    from tqdm import tqdm

    return tqdm(items, disable=None, leave=False, **options)
