"""The user's options for reading a file, and the search for its text and label columns.

A column's *role* is what it is read for: "text", "label", "id", "split", "group", "guess" or
"guess_confidence", or one of "drawn", "chance" and "stamp", which `chisim label` writes. The
columns of a role are

1. those that the user names, as with --text-column;
2. or else those that the model learned from, or that the file's format has for the role;
3. or else the one with a common name for the role, such as `body`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import squeeze

# For each role, sets of names in order of preference: `text` wins over `body`.
_COMMON_NAMES = {
    "text": [
        {"text"},
        {"texts", "document", "body", "content", "message", "abstract", "review"},
        {"sentence", "tweet", "comment", "question", "description"},
    ],
    "label": [
        {"label"},
        {"labels", "class", "category", "categories", "topic", "topics", "tags"},
        {"intent", "sentiment", "target"},
    ],
    "id": [{"id"}],
    "drawn": [{"drawn"}],
    "chance": [{"chance"}],
    "stamp": [{"label_stamp"}],
}
GUESS_ROLES = ("guess", "guess_confidence")
_LONGEST_NAME = 200  # characters; a longer cell is a text, and is not compared with names

# The columns that `predict` writes. A `label` beside either set of signs is a model's answer.
_ANSWERS = ("label", "score", "flag", "confidence", "because", "top", "top_confidence")
_SIGNS_OF_ANSWERS = ({"confidence", "because"}, {"document", "score", "flag"})
_INPUT_PREFIX = "input_"  # which `predict` gives to a column whose name it needs
ONLY_ANSWERS = (
    "the column `label` holds a model's answers, as `chisim predict` writes them, so it is not"
    " taken for people's labels. If you have checked them all by hand, give --label-column label"
)


class MissingColumnError(ChisimError):
    """No column of `header`, or more than one, could have the `role`."""

    role = ""
    header: Sequence[Any] = ()


@dataclass(frozen=True)
class Columns:
    """How to read a file. A column is given by its name, or by its number from 1."""

    # The user's options.
    text_column: tuple[str, ...] = ()
    label_column: tuple[str, ...] = ()
    split_column: tuple[str, ...] = ()
    group_column: tuple[str, ...] = ()
    guess_column: tuple[str, ...] = ()
    guess_confidence: tuple[str, ...] = ()
    label_separator: str | None = None
    no_header: bool = False
    separator: str | None = None
    quote: str | None = None
    encoding: str | None = None
    sheet: str | None = None  # of a workbook
    # What the job needs.
    labelled: bool = True  # whether labels are read at all
    labels_optional: bool = False  # a labelled file may then have no label column
    guesses_optional: bool = False  # the file may then lack the columns of the guesses
    labelled_if_drawn: bool = False  # labels are read if a column says how they were drawn
    random_sample: bool = False  # whether all labelled rows were drawn at random
    is_streamed: bool = False  # the job keeps no document, so a file may unpack to any size
    # The defaults: the text columns that a model learned from, and `Sheet.default_columns`.
    usual_text: tuple[str, ...] = ()
    of_kind: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    @property
    def is_by_position(self) -> bool:
        """Whether the user gave a text column by its number."""
        return any(map(_is_position, self.text_column))

    def positions(
        self, role: str, header: Sequence[Any], path: object, hint: str = ""
    ) -> list[int]:
        """Return the positions of the role's columns, from 0.

        If they are missing or ambiguous, the error names `path` and ends with `hint`. A role
        without common names, such as "split", has no columns unless the user names some.
        """
        given = self.given(role)
        if role in GUESS_ROLES and self.guesses_optional:
            return self._named_positions(given, list(map(name_key, header)))[:1]
        if given or role not in _COMMON_NAMES:
            return [self._position_of(name, role, header, path, hint) for name in given]

        found = self.matches(role, header)
        if len(found) > 1 and not self._default_positions(role, list(map(name_key, header))):
            raise self._error(f"several columns could be the {role}", role, header, path, "")
        if found:
            return found
        if role == "text" and self.no_header and len(header) == 1:
            return [0]
        if role == "label" and self.labels_optional:
            return []
        if role == "label" and answer_positions(header):
            raise ChisimError(f"{path}: {ONLY_ANSWERS}")
        raise self._error(f"no {role} column", role, header, path, hint)

    def matches(self, role: str, header: Sequence[Any]) -> list[int]:
        """Return the positions of all columns whose names suit the role. This never fails."""
        names = [name_key(cell) for cell in header]
        if given := {name_key(name) for name in self.given(role) if not _is_position(name)}:
            return _positions_among(names, given)
        hidden = self.guess_positions(header)
        if role == "label":
            names = _with_own_labels(names, hidden + answer_positions(names))
        elif role == "text":
            names = ["" if position in hidden else name for position, name in enumerate(names)]
        if defaults := self._default_positions(role, names):
            return defaults
        for common in _COMMON_NAMES.get(role, []):
            if found := _positions_among(names, common):
                return found
        return []

    def guess_positions(self, header: Sequence[Any]) -> list[int]:
        """Return the positions of the guesses and their confidence, which have no other role."""
        given = self.guess_column + self.guess_confidence
        return self._named_positions(given, list(map(name_key, header))) if given else []

    @staticmethod
    def _named_positions(given: tuple[str, ...], names: list[str]) -> list[int]:
        """Return the positions of those given names or numbers that the header has."""
        by_number = [int(x) - 1 for x in given if _is_position(x) and 1 <= int(x) <= len(names)]
        by_name = {name_key(name) for name in given if not _is_position(name)}
        return by_number + _positions_among(names, by_name)

    def count_named(self, row: Sequence[Any]) -> int:
        """Count the main roles for which a row has a name. A header has most."""
        short = [x if isinstance(x, str) and len(x) < _LONGEST_NAME else None for x in row]
        return sum(bool(self.matches(role, short)) for role in ("text", "label", "guess"))

    def given(self, role: str) -> tuple[str, ...]:
        """Return the names or numbers that the user gave for the role's columns."""
        by_role = {
            "text": self.text_column,
            "label": self.label_column,
            "split": self.split_column,
            "group": self.group_column,
            "guess": self.guess_column,
            "guess_confidence": self.guess_confidence,
        }
        return by_role.get(role, ())

    def _position_of(
        self, name: str, role: str, header: Sequence[Any], path: object, hint: str
    ) -> int:
        """Return the position of a column that the user gave by name or by number."""
        names = [name_key(cell) for cell in header]
        is_name = names.count(name_key(name)) == 1
        is_position = name.isdecimal() and 1 <= int(name) <= len(header)
        has_numbers_for_names = all(map(str.isdecimal, names))  # as pandas names columns, from 0
        if is_position and not (is_name and has_numbers_for_names):
            return int(name) - 1
        if is_name:
            return names.index(name_key(name))
        count = "several columns" if name_key(name) in names else "no column"
        raise self._error(f"{count} named '{name}'", role, header, path, hint)

    def _default_positions(self, role: str, names: list[str]) -> list[int]:
        """Find the columns that a model learned from, or else those of the file's format."""
        of_model = self.usual_text if role == "text" else ()
        for defaults in (of_model, self.of_kind.get(role, ())):
            if defaults and set(map(name_key, defaults)) <= set(names):
                return [names.index(name_key(name)) for name in defaults]
        return []

    def _error(
        self, problem: str, role: str, header: Sequence[Any], path: object, hint: str
    ) -> ChisimError:
        names = [name for cell in header if (name := cell_text(cell))]
        if not (hint or self.no_header or self.of_kind or self.count_named(header)):
            hint = " If the first row is a document, add --no-header and give the columns' numbers."
        key = role if role == "guess_confidence" else f"{role}_column"
        has_flag = role in ("text", "label", "group", *GUESS_ROLES)
        option = f"--{key.replace('_', '-')}, or " if has_flag else ""
        error = MissingColumnError(
            f"{path}: {problem}. Columns found: {listed(names) or 'none'}."
            f" Name one with {option}dataset.{key} in a config.{hint}"
        )
        error.role = role
        error.header = header
        return error


def answer_positions(header: Sequence[Any]) -> list[int]:
    """Return the positions of a model's answers, if `predict` wrote the file, once or more."""
    names = [name_key(cell) for cell in header]
    found = []
    prefix = ""
    while f"{prefix}label" in names and any(
        {prefix + sign for sign in signs} <= set(names) for signs in _SIGNS_OF_ANSWERS
    ):
        found += [names.index(prefix + name) for name in _ANSWERS if prefix + name in names]
        prefix += _INPUT_PREFIX
    return found


def cell_text(cell: Any) -> str:
    """Return a cell's value as text on one line. An empty cell gives an empty string."""
    return "" if cell is None else squeeze(str(cell))


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def name_key(cell: Any) -> str:
    """Return the form in which columns' names are compared, so that case and spaces don't count."""
    return cell_text(cell).casefold()


def separator_of(value: str) -> str:
    """Return the character that the user means by `--separator`, such as a tab for "tab"."""
    if value in ("'", '"'):
        raise ValueError("a quote cannot separate cells")
    return _one_character(value, tab="\t", comma=",", semicolon=";", space=" ")


def quote_of(value: str) -> str:
    """Return the character that the user means by `--quote`, or "none"."""
    if value.isspace() or value in (",", ";", "|"):
        raise ValueError("a separator cannot quote cells")
    return _one_character(value, none="none")


def _one_character(value: str, **names: str) -> str:
    """Return a value that is one character, or else what `names` has for it."""
    value = value.replace("\\t", "\t")
    if len(value) == 1 and value not in "\r\n":
        return value
    if value.lower() not in names:
        raise ValueError(f"should be one character or {' or '.join(names)}, not {value!r}")
    return names[value.lower()]


def _positions_among(names: list[str], wanted: set[str]) -> list[int]:
    return [position for position, name in enumerate(names) if name in wanted]


def _with_own_labels(names: list[str], hidden: list[int]) -> list[str]:
    """Hide answers and guesses. If one took the name `label`, give it back to the user's column."""
    own = [name if position not in hidden else "" for position, name in enumerate(names)]
    if all(names[position] != "label" for position in hidden):
        return own
    return ["label" if name.replace(_INPUT_PREFIX, "") == "label" else name for name in own]


def _is_position(name: str) -> bool:
    """Tell whether a name is a column's number. A longer number, such as a year, is a name."""
    return name.isdecimal() and len(name) < 4
