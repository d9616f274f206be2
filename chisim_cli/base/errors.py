"""The exception that reaches users as a message, and helpers for writing such messages."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class ChisimError(Exception):
    """A bad call, config or input. The command line prints it and exits."""

    exit_code = 2


def nearest_name(name: str, valid: Iterable[str]) -> str:
    """Return a hint for an unknown name: the valid name nearest to it, or else a list of all."""
    names = {option.lower(): option for option in valid}
    if close := get_close_matches(name.lower(), names, n=1):
        return f"did you mean '{names[close[0]]}'?"
    return f"choose from {listed(names.values())}" if names else "there are none to choose from"


def require_one_of(value: str | None, valid: Collection[str]) -> None:
    """Refuse an option's value that is given, but is not among the valid ones."""
    if value and value not in valid:
        raise ChisimError(f"unknown value '{value}'; {nearest_name(value, valid)}")


def listed(names: Iterable[str], limit: int = 25) -> str:
    """Return the first `limit` names joined by commas, with long names cut short."""
    names = [name if len(name) <= 60 else name[:57] + "..." for name in names]
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


@contextmanager
def opening(path: object, kind: str) -> Iterator[None]:
    """Turn any error from a library that reads `path` into a message that names the file.

    A damaged file can make such a library raise almost anything. `kind` is what the file should be,
    such as "a PDF file".
    """
    try:
        yield
    except (ChisimError, MemoryError):
        raise
    except Exception as error:
        raise ChisimError(f"{path} cannot be opened as {kind}: {error}") from error


def missing_extra(what: str, extra: str) -> ChisimError:
    """Return the error which says that `what` needs an optional dependency, and how to get it."""
    return ChisimError(f'{what} needs an extra: pip install ".[{extra}]" in a checkout')


def without_password(message: str) -> str:
    """Return the message with the user name and password of any web address in it hidden."""
    return re.sub(r"(?<=://)\S*@", "***@", message)
