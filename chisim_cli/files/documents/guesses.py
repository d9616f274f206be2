"""Reading a column of guesses, such as an LLM's labels, and the column of their confidence.

A guess is read in two steps. The reader keeps the cell as it was written. Once the classes are
known, `with_matched_guesses` replaces it with the class that it names, or with nothing.

A guess names a class only if it *is* that name, apart from its decoration. It is never searched
for one, since `impolite` and `not polite` both contain `polite`. A reason may follow the name,
but the guess is missing if that mentions another class.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import shortened, squeeze
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.labels import is_error, label_form, listed_items

Guess = frozenset[str]

# Emphasis, quotes, brackets and closing punctuation. Signs stay, as they tell -1 from 1.
_DECORATION = " \t\r\n*_`\"'“”„‘’«»「」[](){}<>.,;:!。！"
_OPENING = re.compile(
    r"(?:```\w*|#+\s|[-•]\s)?[\s*_{\"']*"
    r"(?:(?:the |final |predicted )*"
    r"(?:labels?|class|classification|category|answer|prediction|result|output|response"
    r"|sentiment|stance|topics?|intent)[\s*_\"']*(?:[:：=]| is\b))?",
    re.IGNORECASE,
)
_BEFORE_REASON = re.compile(
    r"\n|[.!][*_\"']*\s|。|\s[-–—]\s|\s\(|,?\s(?:because|since)\s|\"\s*,\s*\""
)
_TAG = re.compile(r"</?\w+>(?!$)|</\w+>")  # as around <label>polite</label>
_DENIAL = re.compile(r"\W*(?:no|not|false)\W*", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_BETWEEN_LABELS = re.compile(r"[;,|\n，、；]|\sand\s")

# Without labels or named classes, a guess is a class if it is this common and this short, and is
# no refusal.
_FEWEST_USES = 3
_MOST_WORDS = 4
_REFUSAL = re.compile(
    r"^(?:n/?a|nan|null|none|error|unknown|unclear|unsure|refus(?:al|ed)|no (?:answer|response)"
    r"|not (?:applicable|sure|enough .*)|insufficient .*|\W*)$"
    r"|^(?:i['’ ]|as an ai\b|error:)"
    r"|\b(?:sorry|apologies|cannot|can['’]t|unable to|leider|tut mir leid|désolée?|lo siento)\b"
    r"|抱歉|对不起|无法|申し訳|できません"
)

_NUMBER = re.compile(
    r"(?P<value>-?\d*[.,]?\d+(?:e[-+]?\d+)?)\s*(?:(?P<percent>%)|(?:/|out of)\s*(?P<of>[1-9]\d*))?"
)
# Only the order of these values matters, unless the column also has numbers.
_LEVELS = {"very low": 0.1, "low": 0.3, "medium": 0.6, "moderate": 0.6, "high": 0.85}
_LEVELS |= {"very high": 0.95, "certain": 1.0}
_SHOWN = 3  # guesses that a note quotes


def guess_in(cell: Any) -> Guess:
    """Return a cell's guess as it was written, or each of them if the cell is a list."""
    if is_error(cell):
        return Guess()
    items = listed_items(cell)
    written = (str(x).strip() for x in ([cell] if items is None else items) if x is not None)
    return Guess(filter(None, written))


def confidence_in(cell: Any) -> float:
    """Read a confidence such as 0.85, 0,85, 85%, 8/10 or high. Return NaN for anything else."""
    text = "" if is_error(cell) else label_form(cell_text(cell))
    if number := _NUMBER.search(text):
        whole = 100 if number["percent"] else int(number["of"] or 1)
        return float(number["value"].replace(",", ".")) / whole
    return _LEVELS.get(guess_key(text.replace("confidence", "")), math.nan)


def confidences_of(documents: Iterable[Document]) -> Array:
    """Return the guesses' confidence on one scale, even if some have 85 where others have 0.85."""
    values = np.array([document.guess_confidence for document in documents], float)
    has_another_scale = ((values > 1) & (values <= 10)).any() or (values > 100).any()
    is_mixed = ((values > 0) & (values < 1)).any() and not has_another_scale
    return np.where(values > 1, values / 100, values) if is_mixed else values


def has_several_guesses(documents: Iterable[Document], separator: str | None) -> bool:
    """Tell whether any guess is a list of several labels, or has the user's label separator."""
    return any(
        len(x.guess) > 1 or (separator and any(separator in own for own in x.guess))
        for x in documents
    )


def classes_of_guesses(documents: Iterable[Document], separator: str | None) -> list[str]:
    """Return the classes that the guesses make, each in its commonest spelling."""
    return classes_among(Counter(own for x in documents for own in x.guess), separator)


def classes_among(
    guesses: Counter[str], separator: str | None, fewest_uses: int = _FEWEST_USES
) -> list[str]:
    """Return the classes that these guesses make, each of which was given so many times."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for written, count in guesses.items():
        for part in written.split(separator) if separator else [written]:
            name = _undecorated(_BEFORE_REASON.split(_undecorated(part), maxsplit=1)[0])
            spellings[guess_key(name)][name] += count
    names = (
        min(own, key=lambda name: (-own[name], name))
        for own in spellings.values()
        if own.total() >= fewest_uses
    )
    return sorted(
        name
        for name in names
        if len(name.split()) <= _MOST_WORDS and not _REFUSAL.search(name.casefold())
    )


class GuessMatcher:
    """Finds the classes that a guess names."""

    def __init__(self, classes: Collection[str], multilabel: bool, separator: str | None) -> None:
        self._multilabel = multilabel
        self._separator = separator
        self._by_form = {label_form(name): name for name in classes}
        uses = Counter(map(guess_key, classes))
        self._by_key = {guess_key(name): name for name in classes if uses[guess_key(name)] == 1}
        self._classes_in = cache(self._find_classes)  # a column has few distinct cells

    def __call__(self, guess: Guess) -> Guess:
        """Return the classes. Where a document has one label, a guess of several has none."""
        found = Guess().union(*map(self._classes_in, guess))
        return found if self._multilabel or len(guess) == 1 else Guess()

    def _find_classes(self, written: str) -> Guess:
        if name := self._class_named(written):
            return Guess({name})
        if self._multilabel:
            parts = written.split(self._separator) if self._separator else [written]
            parts += [x for own in parts if not self._class_named(own) for x in _parts_of(own)]
            return Guess(filter(None, map(self._class_named, parts)))
        answer, *reason = _BEFORE_REASON.split(_undecorated(written), maxsplit=1)
        name = self._class_named(answer)
        is_taken_back = any(_DENIAL.fullmatch(x) or self._mentioned(x) - {name} for x in reason)
        return Guess({name} if name and not is_taken_back else ())

    def _mentioned(self, reason: str) -> set[str]:
        """Return the classes whose names stand in a reason, as whole words."""
        words = f" {' '.join(_WORD.findall(guess_key(reason)))} "
        return {
            name for key, name in self._by_key.items() if key[0:1].isalpha() and f" {key} " in words
        }

    def _class_named(self, written: str) -> str | None:
        return self._by_form.get(label_form(squeeze(written))) or self._by_key.get(
            guess_key(written)
        )


def with_matched_guesses(
    documents: Sequence[Document],
    classes: Collection[str],
    *,
    multilabel: bool,
    separator: str | None,
    source: object,
) -> tuple[list[Document], list[str]]:
    """Return the documents with the classes that their guesses name, and notes on the others.

    Raise a ChisimError, which names `source`, if no guess names a class.
    """
    match = GuessMatcher(classes, multilabel, separator)
    matched = [replace(x, guess=match(x.guess)) if x.guess else x for x in documents]
    unmatched = Counter(
        ";".join(sorted(written.guess))
        for written, found in zip(documents, matched, strict=True)
        if written.guess and not found.guess
    )
    examples = listed(repr(shortened(squeeze(x), 45)) for x, _ in unmatched.most_common(_SHOWN))
    guessed = [document for document in matched if document.guess]
    if not guessed and not unmatched:
        raise ChisimError(f"{source}: the column of guesses is empty")
    if not guessed:
        raise ChisimError(
            f"{source}: no guess is one of the classes. The guesses are such as {examples}, but"
            f" the classes are {listed(map(repr, classes), 5)}. Write both with the same names"
        )
    notes = [f"{len(guessed):,} guess(es) name a class"]
    if n_empty := sum(not document.guess for document in documents):
        notes[0] += f"; {n_empty:,} are empty, and count as missing"
    if unmatched:
        notes[0] += f"; {unmatched.total():,} name none, and count as missing, such as {examples}"
    n_unknown = sum(math.isnan(document.guess_confidence) for document in guessed)
    if 0 < n_unknown < len(guessed):
        notes.append(f"{n_unknown:,} guess(es) have no confidence that can be read")
    return matched, notes


def _parts_of(written: str) -> list[str]:
    return _BETWEEN_LABELS.split(_undecorated(written))


def _undecorated(written: str) -> str:
    """Return a guess without an opening such as `Label:`, and without the marks around it."""
    return _OPENING.sub("", _TAG.sub("", written), count=1).strip(_DECORATION)


def guess_key(written: str) -> str:
    """Return the form in which guesses and classes are compared. Words may be parted in any way."""
    return label_form(re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", _undecorated(written)))
