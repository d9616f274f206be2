"""What is checked of an output before any work is done."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.files.file_kinds import form_of, require_kind
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.storage import STANDARD_INPUT, is_stream, real_path, require_writable


def require_output(
    out: Path | None, kind: str, *inputs: Source | None, flag: str = "--out"
) -> None:
    """Refuse, before any work, a file that cannot be written, or whose writing would lose one."""
    if out is None:
        return
    if out.is_dir():
        raise ChisimError(f"{flag} {out} is a folder: name a file")
    if not out.is_char_device() and any(isinstance(x, Path) and _is_within(out, x) for x in inputs):
        raise ChisimError(
            f"{flag} {out} would change the input or another output: name another file"
        )
    require_kind(out, kind, flag)
    if is_stream(out):
        return
    if out.exists() and not os.access(out, os.W_OK):
        raise ChisimError(f"{flag} {out} is read-only: name another file")
    require_writable(real_path(out).parent)


def require_rows_output(
    out: Path | None, form: str | None, *inputs: Source | None, flag: str = "--out"
) -> None:
    """The same for rows, in the form asked for or else in that of the name."""
    if out is None:
        return
    require_output(out, form_of(out, form), *inputs, flag=flag)
    if out.exists() and any(journal_of(path).exists() for path in (out, real_path(out))):
        raise ChisimError(f"{flag} {out} holds the answers of `chisim label`: name another file")


def journal_of(labelled: Path) -> Path:
    return labelled.with_name(f"{labelled.name}.journal")


def _is_within(out: Path, path: Path) -> bool:
    if path == STANDARD_INPUT:
        with suppress(OSError, ValueError):  # no such file, or the input is none
            return out.is_file() and os.path.samestat(out.stat(), os.fstat(sys.stdin.fileno()))
        return False
    is_same = out.exists() and path.exists() and out.samefile(path)  # where case is ignored
    return is_same or real_path(out).is_relative_to(real_path(path))
