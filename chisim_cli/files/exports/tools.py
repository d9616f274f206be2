"""Tables that are CSV, xlsx or JSON, but in the manner of some tool."""

from collections.abc import Callable
from dataclasses import replace

from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.exports import (
    doccano,
    jira,
    label_studio,
    literature_tables,
    qualtrics,
    surveymonkey,
    telegram,
)
from chisim_cli.files.sheet import Row, Sheet

# An adapter takes a sheet, its first rows and the user's options. It returns the sheet as its tool
# meant it, or None if that tool did not write it.
Adapter = Callable[[Sheet, list[Row], Columns], Sheet | None]

_TOOLS: dict[str, Adapter] = {
    "Qualtrics": qualtrics.adapted,
    "SurveyMonkey": surveymonkey.adapted,
    "Label Studio": label_studio.adapted,
    "doccano": doccano.adapted,
    "Jira": jira.adapted,
    "Telegram": telegram.adapted,
    "Web of Science": literature_tables.adapted_web_of_science,
    "references": literature_tables.adapted,
}


def as_its_tool_meant(sheet: Sheet, columns: Columns) -> Sheet:
    if sheet.is_fixed or sheet.usual or columns.no_header:
        return sheet
    top, sheet = sheet.peeked()
    for tool, adapted in _TOOLS.items():
        if top and (found := adapted(sheet, top, columns)):
            return replace(found, kind=f"{sheet.kind} ({tool})")
    return sheet
