"""`label --by`: how the journal and a list record the groups that are drawn from equally."""

import shlex
from collections.abc import Mapping
from typing import Any

from chisim_cli.base.errors import ChisimError
from chisim_cli.jobs.subsets import By

UNGROUPED = By()
DRAWN_BY = "drawn_by"  # the column of a list that was drawn with `--by`


def asked_grouping(columns: tuple[str, ...], per: str | None, date_order: str | None) -> By | None:
    """Return what the flags ask for, or None if they leave it as it was."""
    by = By(columns=columns, per=per, date_order=date_order)
    if [column.casefold() for column in columns] == ["none"]:
        return UNGROUPED
    return by if columns else None


def flags_of_grouping(by: By) -> dict[str, Any]:
    flags = {"by": by.columns, "per": by.per, "date_order": by.date_order}
    return {name: value for name, value in flags.items() if value}


def grouping_in_flags(flags: Mapping[str, Any]) -> By:
    columns = tuple(flags.get("by", ()))
    return By(columns=columns, per=flags.get("per"), date_order=flags.get("date_order"))


def grouping_as_cell(by: By) -> str:
    """Return the flags without their dashes, which a spreadsheet would take for a formula."""
    words = [word for column in by.columns for word in ("by", column)]
    for name, value in (("per", by.per), ("date_order", by.date_order)):
        words += [name, value] if value else []
    return shlex.join(words)


def grouping_in_cell(cell: str) -> By:
    try:
        words = shlex.split(cell)
        pairs = list(zip(words[::2], words[1::2], strict=True))
    except ValueError:
        pairs = []
    columns = [value for name, value in pairs if name == "by"]
    if not columns:
        raise ChisimError(f"the list's column `{DRAWN_BY}` was changed to '{cell}': put it back")
    return grouping_in_flags({**dict(pairs), "by": columns})
