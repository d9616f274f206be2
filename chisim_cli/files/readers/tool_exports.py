"""Adapting the tables that particular tools export, such as Qualtrics, Label Studio and Jira.

They are ordinary CSV, xlsx or JSON, but have further header rows, nested answers or their own names
for columns. Each tool has one function here, which `_TOOLS` lists.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from chisim_cli.files.documents.columns import Columns, cell_text, is_blank, name_key
from chisim_cli.files.sheet import Row, Sheet, choices_in, is_nested, padded, sheet_of_records

# An adapter takes a sheet, its first rows and the user's options. It returns the sheet as its tool
# meant it, or None if that tool did not write it.
Adapter = Callable[[Sheet, list[Row], Columns], Sheet | None]

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
# The id of a question that is answered in words. The "Other" box of a choice is QID2_4_TEXT.
_OPEN_QUESTION = re.compile(r"QID\d+_TEXT")
# Some columns that Qualtrics adds, each with the cell below it. The last is of its legacy export.
_QUALTRICS_COLUMNS = {
    "startdate": "start date",
    "enddate": "end date",
    "recordeddate": "recorded date",
    "responseid": "response id",
    "v1": "responseid",
}

_OPEN_ENDED = "open-ended response"  # SurveyMonkey's second header for a typed answer
_SURVEYMONKEY_IDS = ("respondent id", "respondent_id", "respondentid")

_LABEL_STUDIO_COLUMNS = {
    "id",
    "annotation_id",
    "annotator",
    "created_at",
    "updated_at",
    "lead_time",
    "agreement",
}

Record = dict[str, Any]

_JIRA_PROSE = ("comment", "log work")

_WEB_OF_SCIENCE_TAGS = {
    "ti": "title",
    "ab": "abstract",
    "py": "year",
    "au": "authors",
    "di": "doi",
    "so": "source",
    "de": "keywords",
    "id": "keywords plus",
}
_TITLES = ("title", "article title", "document title")
_ABSTRACTS = ("abstract", "abstract note")
_NO_ABSTRACT = "[No abstract available]"


def adapt_export(sheet: Sheet, columns: Columns) -> Sheet:
    """Return the sheet with one header row and a row for each document, if a known tool made it."""
    if sheet.has_fixed_columns or sheet.default_columns or columns.no_header:
        return sheet
    top, sheet = sheet.peek()
    for tool, adapted in _TOOLS.items():
        if top and (found := adapted(sheet, top, columns)):
            return replace(found, kind=f"{sheet.kind} ({tool})")
    return sheet


def _from_web_of_science(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    """Replace the two-letter tags in the header by words."""
    if not {"pt", "ti"} <= set(sheet.names):
        return None
    header = [_WEB_OF_SCIENCE_TAGS.get(name_key(tag), tag) for tag in sheet.header]
    texts = tuple(name for name in ("title", "abstract") if name in header)
    return replace(
        sheet,
        header=header,
        aliases=_WEB_OF_SCIENCE_TAGS,
        default_columns={"text": texts, "id": ("ut",)},
    )


def _from_qualtrics(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    """Drop the rows of questions and ids below the header, and make the questions aliases."""
    ids_at = next((number for number, row in enumerate(top[:2]) if _are_import_ids(row)), None)
    below = dict(zip(sheet.names, map(name_key, top[0]), strict=False))
    has_questions = ids_at == 1 or any(
        below.get(x) in (x, own) for x, own in _QUALTRICS_COLUMNS.items()
    )
    if ids_at is None and not has_questions:
        return None

    codes = list(map(cell_text, sheet.header))
    questions = list(map(name_key, top[0])) if has_questions else []
    aliases = {
        question: code
        for question, code in zip(questions, codes, strict=False)
        if questions.count(question) == 1 and question not in sheet.names
    }
    defaults = {"id": (aliases.get("responseid", "ResponseId"),)}
    ids = top[ids_at] if ids_at is not None else []
    open_questions = [
        code for code, id in zip(codes, ids, strict=False) if _OPEN_QUESTION.search(str(id))
    ]
    if len(open_questions) == 1:
        defaults["text"] = (open_questions[0],)
    n_headers = 1 if ids_at is None else ids_at + 1
    return replace(
        sheet, rows=islice(sheet.rows, n_headers, None), aliases=aliases, default_columns=defaults
    )


def _from_surveymonkey(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    """Join the two header rows, which hold the questions and their choices."""
    choices = list(map(cell_text, padded(top[0], len(sheet.header))))
    id_at = next((at for at, name in enumerate(sheet.names) if name in _SURVEYMONKEY_IDS), None)
    lacks_id = id_at is not None and is_blank(choices[id_at]) and any(choices)
    if not lacks_id and _OPEN_ENDED not in map(name_key, choices):
        return None

    header: list[str] = []
    aliases: dict[str, str] = {}
    question = ""
    for number, (name, choice) in enumerate(zip(sheet.header, choices, strict=False), start=1):
        # A question stands above its first choice only.
        question = question if name == f"column {number}" and choice else cell_text(name)
        is_whole = name_key(choice) in ("", "response", _OPEN_ENDED)
        header.append(question if is_whole else f"{question} - {choice}")
        aliases.setdefault(name_key(question), header[-1])
        if choices.count(choice) == 1 and name_key(choice) not in sheet.names:
            aliases[name_key(choice)] = header[-1]
    defaults = {} if id_at is None else {"id": (header[id_at],)}
    open_questions = [
        name for name, x in zip(header, choices, strict=False) if name_key(x) == _OPEN_ENDED
    ]
    if len(open_questions) == 1:
        defaults["text"] = (open_questions[0],)
    rows = islice(sheet.rows, 1, None)
    return replace(sheet, header=header, rows=rows, aliases=aliases, default_columns=defaults)


def _from_label_studio(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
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
    candidates = [
        x
        for i, x in enumerate(found.header)
        if name_key(x) not in _LABEL_STUDIO_COLUMNS and i not in texts
    ]
    # Marked spans, boxes and the like are no labels of the whole text.
    candidates = [
        name for name in candidates if not any(is_nested(row.get(name)) for row in annotations)
    ]
    with_lists = [
        name for name in candidates if any(isinstance(row.get(name), list) for row in annotations)
    ]
    labels = with_lists or candidates
    defaults = {"label": (labels[0],)} if len(labels) == 1 else {}
    return replace(sheet, header=found.header, rows=found.rows, default_columns=defaults)


def _from_doccano(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    """Name the text and label columns, and split the labels that doccano joins with "#"."""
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
    return replace(sheet, rows=rows, default_columns={"text": (text,), "label": (label,)})


def _from_jira(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    """Join the columns of one name, since Jira writes a column for each label or comment."""
    positions = defaultdict(list)
    for position, name in enumerate(sheet.names):
        positions[name].append(position)
    # In another language, the user names the column of labels.
    has_repeats = any(
        sheet.names.count(name_key(x)) > 1 for x in columns.label_column or ["labels"]
    )
    if "issue key" not in positions and not has_repeats:
        return None

    def merged(row: Row) -> Row:
        cells = padded(row, len(sheet.header))
        return [_one_cell(name, [cells[i] for i in own]) for name, own in positions.items()]

    return replace(
        sheet,
        header=[sheet.header[first] for first, *_ in positions.values()],
        rows=map(merged, sheet.rows),
        default_columns={
            "text": tuple(name for name in ("summary", "description") if name in positions),
            "id": ("issue key",),
        },
    )


def _from_literature_tables(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    """Take the title and abstract for the text, in a table such as Scopus or Zotero writes."""
    names = sheet.names
    title = next((name for name in _TITLES if name in names), None)
    abstract = next((name for name in _ABSTRACTS if name in names), None)
    if not (title and abstract and {"authors", "author", "doi"} & set(names)) or "text" in names:
        return None
    rows = ([None if cell == _NO_ABSTRACT else cell for cell in row] for row in sheet.rows)
    aliases = {} if "year" in names else {"year": "publication year"}
    return replace(sheet, rows=rows, aliases=aliases, default_columns={"text": (title, abstract)})


def _from_telegram(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    """Join the pieces into which Telegram splits a message with links or formatting."""
    if not {"id", "type", "date", "text"} <= set(sheet.header):
        return None
    type_at = sheet.header.index("type")
    if not any(len(row) > type_at and row[type_at] in ("message", "service") for row in top):
        return None
    text_at = sheet.header.index("text")
    rows = (
        [_joined(cell) if at == text_at else cell for at, cell in enumerate(row)]
        for row in sheet.rows
    )
    return replace(sheet, rows=rows)


_TOOLS: dict[str, Adapter] = {
    "Qualtrics": _from_qualtrics,
    "SurveyMonkey": _from_surveymonkey,
    "Label Studio": _from_label_studio,
    "doccano": _from_doccano,
    "Jira": _from_jira,
    "Telegram": _from_telegram,
    "Web of Science": _from_web_of_science,
    "references": _from_literature_tables,
}


def _are_import_ids(row: Row) -> bool:
    return any(_IMPORT_ID.match(cell_text(cell)) for cell in row)


def _annotations(task: Record, number: int) -> Iterator[Record]:
    """Yield a task's annotations as minimal JSON has them, without predictions or skipped ones."""
    row = {**_record(task["data"]), "id": task.get("id", number)}
    given = [x for x in map(_record, _items(task["annotations"])) if not x.get("was_cancelled")]
    for annotation in [x for x in given if x.get("ground_truth")] or given or [{}]:
        results = map(_record, _items(annotation.get("result")))
        labels = {cell_text(x.get("from_name")): choices_in(x.get("value")) for x in results}
        yield row | {name: own for name, own in labels.items() if isinstance(own, list)}


def _agreed(annotations: list[Record]) -> Record:
    """Return each field's commonest value among a task's annotations. The latest wins a tie."""
    agreed = {}
    for name in dict.fromkeys(key for annotation in annotations for key in annotation):
        latest_first = [x[name] for x in reversed(annotations) if not is_blank(x.get(name))]
        votes = Counter(map(_as_vote, latest_first))
        agreed[name] = max(latest_first, key=lambda cell: votes[_as_vote(cell)], default=None)
    return agreed


def _as_vote(cell: Any) -> frozenset[str]:
    """Return a cell in a form that is equal for the same labels in any order."""
    return frozenset(map(cell_text, cell if isinstance(cell, list) else [cell]))


def _record(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _one_cell(name: str, cells: list[Any]) -> Any:
    """Join the cells of Jira's columns of one name: prose as lines, and the rest as a list."""
    filled = [cell for cell in cells if not is_blank(cell)]
    if len(filled) < 2:
        return filled[0] if filled else None
    return "\n".join(map(str, filled)) if name in _JIRA_PROSE else filled


def _joined(cell: Any) -> Any:
    """Join a message's pieces, which carry their own spaces. Return any other cell as it is."""
    if not isinstance(cell, list):
        return cell
    pieces: list[Any] = [piece.get("text") if isinstance(piece, dict) else piece for piece in cell]
    return "".join(pieces) if all(isinstance(piece, str) for piece in pieces) else cell
