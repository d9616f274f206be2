"""A command's work is in a module of actions/, which is imported only when the command runs."""

from pkgutil import resolve_name
from typing import Any


def act(action: str, arguments: dict[str, Any]) -> None:
    """`action` is MODULE:FUNCTION."""
    resolve_name(f"chisim_cli.cli.actions.{action}")(**arguments)
