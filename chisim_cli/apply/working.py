"""What every job on a user's documents does before and around its work."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.storage import STANDARD_INPUT, require_writable
from chisim_cli.terminal import progress_notes


@contextmanager
def working() -> Iterator[None]:
    """Show progress, and turn an estimator's refusal of the documents into a message."""
    try:
        with progress_notes():
            yield
    except ValueError as error:
        raise ChisimError(f"the method cannot use these documents: {error}") from error


def require_output(out: Path | None, *inputs: Path | None, flag: str = "--out") -> None:
    """Refuse, before any work, a file that cannot be written or would replace one of `inputs`."""
    if out is None:
        return
    if out.is_dir():
        raise ChisimError(f"{flag} {out} is a folder: name a file")
    if any(path and _is_within(out, path) for path in inputs):
        raise ChisimError(
            f"{flag} {out} would change the input or another output: name another file"
        )
    if not out.is_char_device():
        require_writable(out.parent)


def _is_within(out: Path, path: Path) -> bool:
    if path == STANDARD_INPUT:
        with suppress(OSError, ValueError):  # no such file, or the input is none
            return out.is_file() and os.path.samestat(out.stat(), os.fstat(sys.stdin.fileno()))
        return False
    is_same = out.exists() and path.exists() and out.samefile(path)  # where case is ignored
    return is_same or out.resolve().is_relative_to(path.resolve())
