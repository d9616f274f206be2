"""Files with a document on each line and no header: plain texts, and fastText's format."""

import re
from itertools import islice

from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.sheet import HEADER_ROWS, Sheet
from chisim_cli.files.streams.decoding import lines_of
from chisim_cli.files.streams.text import Text

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")

# WhatsApp writes the time of a message in the manner of the phone's region.
_DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}"
_TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d)?"
_SENT = rf"(?:{_DATE}\D{{1,8}}{_TIME}|{_TIME}\D{{1,8}}{_DATE})\D{{0,12}}?"
_WHATSAPP_LINE = re.compile(rf"(?:{_SENT} [-–] |\[{_SENT}\] )(?P<sender>[^:]{{1,60}}: )?")
_DIRECTION_MARKS = re.compile("[\u200e\u200f]")


def is_whatsapp_chat(text: str) -> bool:
    """Tell whether a text begins with a date and time, and has a sender's name after one."""
    found = [_WHATSAPP_LINE.match(_DIRECTION_MARKS.sub("", line)) for line in _top(text)]
    return bool(found and found[0]) and any(line and line["sender"] for line in found)


def is_fasttext(text: str) -> bool:
    """Tell whether lines have fastText's labels. A table of such labels has a header above them."""
    top = _top(text)[:3]
    begins_a_line = any(line.lstrip().startswith("__label__") for line in top)
    return begins_a_line or (bool(top) and all(map(_FASTTEXT_LABEL.search, top)))


def read_fasttext(text: Text, columns: Columns) -> Sheet:
    rows = ([_FASTTEXT_LABEL.sub("", x).strip(), _labels(x)] for x in text.lines())
    return Sheet(["text", "label"], rows, is_fixed=True)


def _labels(line: str) -> list[str] | None:
    return _FASTTEXT_LABEL.findall(line) or None


def is_one_per_line(text: str, columns: Columns) -> bool:
    """Tell whether each line is a text: the file has no header, nor the tabs of a table."""
    top = _top(text)
    needs_labels = columns.labelled and not columns.labels_optional
    if needs_labels or columns.separator or not top:
        return False
    if not columns.no_header:
        for number, line in enumerate(top):
            cells = [cell.strip(" \"'") for cell in re.split("[,;\t|]", line)]
            named = Columns().recognised(cells) + columns.recognised(cells)
            if named and (number == 0 or (len(cells) > 1 and max(map(len, cells)) < 30)):
                return False
    tabs = {line.count("\t") for line in top}
    return 0 in tabs and not any(name.isdecimal() and name != "1" for name in columns.text_column)


def read_lines(text: Text, columns: Columns) -> Sheet:
    rows = ([line.removesuffix("\n")] for line in text.lines())
    return Sheet(["text"], rows, ["took each line for a text"], is_fixed=True)


def _top(text: str) -> list[str]:
    return [line.strip("\n") for line in islice(lines_of(text), HEADER_ROWS) if line.strip()]
