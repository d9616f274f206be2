"""Label Studio's JSON has a task with its annotations; its CSV and minimal JSON, a row for each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from chisim_cli.files.documents.columns import Columns, cell_text, is_blank, name_key
from chisim_cli.files.sheet import Row, Sheet, choices_in, is_nested, padded, sheet_of_records

_OWN = {"id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement"}

Record = dict[str, Any]


def adapted(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    """Make a row of each task. It has the annotators' commonest answer, or else the latest."""
    names = sheet.names
    records = (dict(zip(sheet.header, padded(row, len(names)), strict=False)) for row in sheet.rows)
    if {"data", "annotations"} <= set(sheet.header) and any(
        isinstance(cell, dict) for cell in top[0]
    ):
        annotations = [x for n, task in enumerate(records, start=1) for x in _annotations(task, n)]
    elif {"annotation_id", "annotator", "id"} <= set(sheet.header):
        annotations = [{key: choices_in(cell) for key, cell in row.items()} for row in records]
    elif any(choices_in(cell) is not cell for row in top for cell in row):
        # Its own columns were removed, so each row stands alone.
        return replace(sheet, rows=(list(map(choices_in, row)) for row in sheet.rows))
    else:
        return None
    tasks = [list(own) for _, own in groupby(annotations, key=lambda row: row["id"])]
    found = sheet_of_records(map(_agreed, tasks))
    if n_several := sum(len(own) > 1 for own in tasks):
        sheet.notes.append(f"{n_several:,} task(s) have several annotations: took the commonest")

    texts = columns.matches("text", found.header)
    free = [x for i, x in enumerate(found.header) if name_key(x) not in _OWN and i not in texts]
    # Marked spans, boxes and the like are no labels of the whole text.
    free = [name for name in free if not any(is_nested(row.get(name)) for row in annotations)]
    with_lists = [
        name for name in free if any(isinstance(row.get(name), list) for row in annotations)
    ]
    labels = with_lists or free
    usual = {"label": (labels[0],)} if len(labels) == 1 else {}
    return replace(sheet, header=found.header, rows=found.rows, usual=usual)


def _annotations(task: Record, number: int) -> Iterator[Record]:
    """Yield a task's annotations as minimal JSON has them, without predictions or skipped ones."""
    row = {**_record(task["data"]), "id": task.get("id", number)}
    given = [x for x in map(_record, _items(task["annotations"])) if not x.get("was_cancelled")]
    for annotation in [x for x in given if x.get("ground_truth")] or given or [{}]:
        results = map(_record, _items(annotation.get("result")))
        labels = {cell_text(x.get("from_name")): choices_in(x.get("value")) for x in results}
        yield row | {name: own for name, own in labels.items() if isinstance(own, list)}


def _agreed(annotations: list[Record]) -> Record:
    agreed = {}
    for name in dict.fromkeys(key for annotation in annotations for key in annotation):
        latest_first = [x[name] for x in reversed(annotations) if not is_blank(x.get(name))]
        votes = Counter(map(_as_vote, latest_first))
        agreed[name] = max(latest_first, key=lambda cell: votes[_as_vote(cell)], default=None)
    return agreed


def _as_vote(cell: Any) -> frozenset[str]:
    return frozenset(map(cell_text, cell if isinstance(cell, list) else [cell]))


def _record(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
