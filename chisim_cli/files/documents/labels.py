"""Reading and writing labels, and catching the slips that would become classes of their own."""

import ast
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from chisim_cli.base.errors import listed
from chisim_cli.base.strings import fold_case
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.files.documents.document import Document

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PYTHON_LIST = re.compile(rf"[\[({{]\s*(?:(?:{_QUOTED})[,\s]*)+[\])}}]")
_NUMBER_LIST = re.compile(r"\[[-\d.,\s]+\]")  # NumPy prints no commas
_NUMPY_SCALAR = re.compile(rf"np\.\w+\(({_QUOTED}|[-\d.]+)\)")
_GUARD = re.compile(r"^'(?=[-+=@])")  # which keeps a spreadsheet from running a cell as a formula
_ERRORS = {"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
# If less than this share of the texts is repeated under different labels, they count as slips.
_MEANT_AS_SEVERAL = 0.1
NONE_APPLIES = "(none applies)"  # in a label cell; an empty one says that nobody has looked
FLAGS = dict.fromkeys(["1", "1.0", "true", "yes", "x"], True)  # the cells of a 0/1 column
FLAGS |= dict.fromkeys(["0", "0.0", "false", "no", ""], False)


def parse_labels(cell: Any, separator: str | None) -> frozenset[str]:
    """Read the labels in a cell. The separator parts a text, but never the items of a list."""
    items = listed_items(cell)
    if items is None:
        items = cell_text(cell).split(separator) if separator else [cell]
    return frozenset(filter(None, (_GUARD.sub("", cell_text(item)) for item in items)))


def label_cell(labels: Collection[str], separator: str | None) -> str | list[str]:
    """Write labels so that `parse_labels` reads them back: joined if possible, else as a list."""
    if not labels:
        return NONE_APPLIES
    joined = (separator or "").join(sorted(labels))
    reads_back = parse_labels(joined, separator) == set(labels) and not is_error(joined)
    return joined if reads_back else sorted(labels)


def listed_items(cell: Any) -> list[Any] | None:
    """Return the items of a list as JSON, Python or NumPy writes it, or None for another cell."""
    if isinstance(cell, list):
        return cell
    text = cell.strip() if isinstance(cell, str) else ""
    if text.startswith(("[", "(", "{")):
        with suppress(ValueError, SyntaxError, RecursionError):  # a label such as [urgent]
            text = _NUMPY_SCALAR.sub(r"\1", text)
            if _NUMBER_LIST.fullmatch(text):
                return [x.removesuffix(".") for x in re.findall(r"[-\d.]+", text)]
            if _PYTHON_LIST.fullmatch(text) and not text.startswith('["'):
                return [ast.literal_eval(item) for item in re.findall(_QUOTED, text)]
            if text.startswith("["):
                return json.loads(text, parse_int=str, parse_float=str)
    return None


def as_classes(
    cells: frozenset[str], classes: Collection[str], separator: str = ";"
) -> frozenset[str]:
    """Split cells that join several labels. The name of a class stays whole."""
    forms = set(map(label_form, classes))
    most_parts = max((name.count(separator) + 1 for name in classes), default=1)
    labels = set()
    for cell in cells:
        parts = cell.split(separator)
        while parts:
            runs = range(min(len(parts), most_parts), 1, -1)
            size = next((n for n in runs if label_form(_joined(parts[:n], separator)) in forms), 1)
            labels.add(_joined(parts[:size], separator))
            del parts[:size]
    return frozenset(filter(None, labels))


def _joined(parts: list[str], separator: str) -> str:
    return separator.join(parts).strip()


def is_error(cell: Any) -> bool:
    """Tell whether a cell is what a spreadsheet shows for a formula that failed, such as #N/A."""
    return isinstance(cell, str) and cell in _ERRORS


def merge_spellings(documents: list[Document]) -> tuple[list[Document], list[str]]:
    """Give labels with one `label_form` their commonest spelling. Return documents and notes."""
    counts = Counter(label for document in documents for label in document.labels)
    groups = _alike(sorted(counts, key=lambda label: (-counts[label], label)), label_form)
    usual = {label: group[0] for group in groups for label in group}
    merged = [
        replace(d, labels=frozenset(usual.get(x, x) for x in d.labels)) if usual else d
        for d in documents
    ]
    return merged, [
        f"merged labels that differ only in case or form: {', '.join(group)} (now {group[0]})"
        for group in groups
    ]


def has_several_labels(documents: list[Document]) -> bool:
    """Tell whether the task is multilabel.

    It is if a row has several labels or says that none applies, or if many texts are repeated under
    different labels.
    """
    if any(len(document.labels) > 1 or document.fits_no_label for document in documents):
        return True
    labelled_texts = {(d.text, d.labels) for d in documents if d.labels}
    labels_per_text = Counter(text for text, _ in labelled_texts)
    with_several = sum(count > 1 for count in labels_per_text.values())
    return with_several > 2 and with_several >= _MEANT_AS_SEVERAL * len(labels_per_text)


def spelled_as(documents: list[Document], classes: Collection[str]) -> list[Document]:
    """Return the documents with each label spelled like the class that has its `label_form`."""
    exact = set(classes)
    by_form = {label_form(name): name for name in classes}

    @cache
    def respelled(labels: frozenset[str]) -> frozenset[str]:
        return frozenset(x if x in exact else by_form.get(label_form(x), x) for x in labels)

    return [replace(document, labels=respelled(document.labels)) for document in documents]


def label_warnings(documents: list[Document]) -> list[str]:
    """Return notes on labels that look like slips, or like several labels in one cell."""
    counts = Counter(label for document in documents for label in document.labels)
    notes = [
        f"these labels differ only in punctuation, and stay apart: {listed(map(repr, group))}"
        for group in _alike(sorted(counts), lambda x: re.sub(r"[\W_]", "", label_form(x)) or x)[:5]
    ]
    if alone := sorted(label for label, count in counts.items() if count == 1):
        notes.append(f"only one document has the label {listed(map(repr, alone), 5)}")
    if {"-1", "0", "1", "2"} <= counts.keys() and "-2" not in counts:
        notes.append("-1 is taken for a class; if it means unlabelled, leave those cells empty")
    for separator in ";|,#":
        parts = Counter(x.strip() for label in counts for x in label.split(separator))
        joined = sorted(
            x
            for x in counts
            if separator in x and any(parts[part.strip()] > 1 for part in x.split(separator))
        )
        if joined:
            notes.append(
                f"if {joined[0]!r} is several labels, give --label-separator '{separator}'"
            )
    return notes


def _alike(labels: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    """Return the groups of two or more labels that have the same key."""
    groups = defaultdict(list)
    for label in labels:
        groups[key(label)].append(label)
    return [group for group in groups.values() if len(group) > 1]


def label_form(label: str) -> str:
    """Return a form that is equal for labels that differ only in case, or as 1 and 1.0 do."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", fold_case(unicodedata.normalize("NFKC", label)))
