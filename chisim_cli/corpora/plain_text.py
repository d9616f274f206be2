"""Users' files as text."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from chisim_cli.errors import ChisimError


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 with its byte-order mark, or Windows-1252; lines end in a line feed."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ChisimError(f"{path} is not text: line {line} has a NUL character. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
