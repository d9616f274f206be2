"""Print notes and progress on standard error."""

import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_QUIET_SECONDS = 3  # the least time between two lines of progress
ALWAYS = {"always": True}  # log a message with `extra=ALWAYS` if the user must see it
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Return the text with a space for each control character, which a terminal would obey."""
    return _CONTROL.sub(" ", text)


def note(message: str) -> None:
    """Print a message for the user on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def progress_notes() -> Iterator[None]:
    """Print what the package logs while the block runs, at most one line every few seconds.

    A record that is logged with `extra=ALWAYS` is never skipped, but is printed only once.
    """
    logger = logging.getLogger("chisim_cli")
    handler = _ProgressHandler()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def progress_bar(items: Any = None, **options: Any) -> Any:
    """Return a tqdm progress bar, which is shown only if standard error is a terminal."""
    from tqdm import tqdm

    return tqdm(items, disable=None, leave=False, **options)


class _ProgressHandler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.start = self.last = time.monotonic()
        self.printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        now = time.monotonic()
        if hasattr(record, "always"):
            if record.getMessage() not in self.printed:  # every fold's fit logs it again
                note(record.getMessage())
            self.printed.add(record.getMessage())
        elif now - self.last >= _QUIET_SECONDS:
            self.last = now
            note(f"[{now - self.start:.0f} s] {record.getMessage()}")
