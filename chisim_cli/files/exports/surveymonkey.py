"""SurveyMonkey has a row of questions, and under it a row of their choices."""

from dataclasses import replace
from itertools import islice

from chisim_cli.files.documents.columns import Columns, cell_text, is_blank, name_key
from chisim_cli.files.sheet import Row, Sheet, padded

_OPEN_ENDED = "open-ended response"
_IDS = ("respondent id", "respondent_id", "respondentid")


def adapted(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    choices = list(map(cell_text, padded(top[0], len(sheet.header))))
    id_at = next((at for at, name in enumerate(sheet.names) if name in _IDS), None)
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
    usual = {} if id_at is None else {"id": (header[id_at],)}
    typed = [name for name, x in zip(header, choices, strict=False) if name_key(x) == _OPEN_ENDED]
    if len(typed) == 1:
        usual["text"] = (typed[0],)
    rows = islice(sheet.rows, 1, None)
    return replace(sheet, header=header, rows=rows, aliases=aliases, usual=usual)
