"""Qualtrics has a row of codes, a row of questions, and in CSV a row of ids for importing."""

import re
from dataclasses import replace
from itertools import islice

from chisim_cli.files.documents.columns import Columns, cell_text, name_key
from chisim_cli.files.sheet import Row, Sheet

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
# The id of a question that is answered in words. The "Other" box of a choice is QID2_4_TEXT.
_OPEN_QUESTION = re.compile(r"QID\d+_TEXT")
# Some of its own columns, each with its question. The last is of the legacy export.
_OWN = {
    "startdate": "start date",
    "enddate": "end date",
    "recordeddate": "recorded date",
    "responseid": "response id",
    "v1": "responseid",
}


def adapted(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    ids_at = next((number for number, row in enumerate(top[:2]) if _are_import_ids(row)), None)
    below = dict(zip(sheet.names, map(name_key, top[0]), strict=False))
    has_questions = ids_at == 1 or any(below.get(x) in (x, own) for x, own in _OWN.items())
    if ids_at is None and not has_questions:
        return None

    codes = list(map(cell_text, sheet.header))
    questions = list(map(name_key, top[0])) if has_questions else []
    aliases = {
        question: code
        for question, code in zip(questions, codes, strict=False)
        if questions.count(question) == 1 and question not in sheet.names
    }
    usual = {"id": (aliases.get("responseid", "ResponseId"),)}
    ids = top[ids_at] if ids_at is not None else []
    typed = [code for code, id in zip(codes, ids, strict=False) if _OPEN_QUESTION.search(str(id))]
    if len(typed) == 1:
        usual["text"] = (typed[0],)
    n_headers = 1 if ids_at is None else ids_at + 1
    return replace(sheet, rows=islice(sheet.rows, n_headers, None), aliases=aliases, usual=usual)


def _are_import_ids(row: Row) -> bool:
    return any(_IMPORT_ID.match(cell_text(cell)) for cell in row)
