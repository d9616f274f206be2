"""doccano's CSV joins a document's labels with #. Its older JSON calls the text `data`."""

from dataclasses import replace

from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.sheet import Row, Sheet


def adapted(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    names = sheet.names
    text = next((name for name in ("text", "data") if name in names), None)
    label = next((name for name in ("cats", "categories", "label") if name in names), None)
    is_its_own = "id" in names and ("comments" in names or names == ["id", "data", "label"])
    if not (text and label and is_its_own):
        return None
    at = names.index(label)

    def with_lists(row: Row) -> Row:
        parts = row[at].split("#") if len(row) > at and isinstance(row[at], str) else []
        is_several = len(parts) > 1 and all(map(str.strip, parts))  # unlike C#
        return [*row[:at], parts, *row[at + 1 :]] if is_several else row

    rows = sheet.rows if columns.label_separator else map(with_lists, sheet.rows)
    return replace(sheet, rows=rows, usual={"text": (text,), "label": (label,)})
