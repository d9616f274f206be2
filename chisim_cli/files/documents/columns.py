"""What the user said of a file, and which of its columns hold the text and the labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import squeeze

# In tiers: a name of the first wins over those of the second.
_OBVIOUS = {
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
# What `predict` says of a document. Its `label` beside either set of signs is a model's.
_ANSWERS = ("label", "score", "flag", "confidence", "because", "top", "top_confidence")
_SIGNS_OF_ANSWERS = ({"confidence", "because"}, {"document", "score", "flag"})
_MOVED = "input_"  # the prefix that `predict` gives to a column whose name it needs


ONLY_ANSWERS = (
    "the column `label` holds a model's answers, as `chisim predict` writes them, so it is not"
    " taken for people's labels. If you have checked them all by hand, give --label-column label"
)


class MissingColumnError(ChisimError):
    role = ""
    header: Sequence[Any] = ()


@dataclass(frozen=True)
class Columns:
    """A column is given by its name or its number from 1. Only `labelled` files need labels."""

    text_column: tuple[str, ...] = ()
    label_column: tuple[str, ...] = ()
    split_column: tuple[str, ...] = ()
    group_column: tuple[str, ...] = ()
    label_separator: str | None = None
    no_header: bool = False
    separator: str | None = None
    quote: str | None = None
    encoding: str | None = None
    sheet: str | None = None  # of a workbook
    labelled: bool = True
    labels_optional: bool = False  # a labelled file may then have no label column
    labelled_if_drawn: bool = False  # labels are read if a column says how they were drawn
    random_sample: bool = False  # whether all labelled rows were drawn at random
    is_streamed: bool = False  # the job keeps no document, so a file may unpack to any size
    usual_text: tuple[str, ...] = ()  # the text columns, if none is given and the file has these
    of_kind: Mapping[str, tuple[str, ...]] = field(
        default_factory=dict, hash=False
    )  # `Sheet.usual`

    @property
    def is_by_position(self) -> bool:
        return any(map(_is_position, self.text_column))

    def for_sheet(self, usual: Mapping[str, tuple[str, ...]], aliases: dict[str, str]) -> "Columns":
        """With the names that a `Sheet` has for the columns, and its own where none were given."""

        def resolved(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(aliases.get(name_key(name), name) for name in names)

        roles = ("text_column", "label_column", "split_column", "group_column", "usual_text")
        given: dict[str, Any] = {role: resolved(getattr(self, role)) for role in roles}
        return replace(self, **given, of_kind=usual)

    def _given(self, role: str) -> tuple[str, ...]:
        return getattr(self, f"{role}_column", ())

    def matches(self, role: str, header: Sequence[Any]) -> list[int]:
        """The positions in `header` whose names could be those of the role's columns."""
        given = {name_key(name) for name in self._given(role) if not _is_position(name)}
        names = [name_key(cell) for cell in header]
        if role == "label" and not given:
            names = _as_before_predict(names)
        if not given and (usual := self._usual(role, names)):
            return usual
        for tier in [given] if given else _OBVIOUS.get(role, []):
            if found := [i for i, name in enumerate(names) if name in tier]:
                return found
        return []

    def _usual(self, role: str, names: list[str]) -> list[int]:
        """Those that a model learned from, or else those that the file's kind has."""
        for usual in (self.usual_text if role == "text" else (), self.of_kind.get(role, ())):
            if usual and set(map(name_key, usual)) <= set(names):
                return [names.index(name_key(name)) for name in usual]
        return []

    def recognised(self, header: Sequence[Any]) -> int:
        """How many of the text and label columns a row names, if it is taken for the header."""
        short = [cell if isinstance(cell, str) and len(cell) < 200 else None for cell in header]
        return sum(bool(self.matches(role, short)) for role in ("text", "label"))

    def positions(
        self, role: str, header: Sequence[Any], path: object, hint: str = ""
    ) -> list[int]:
        """Those of the role's columns, or an error that ends with `hint`."""
        names = [name_key(cell) for cell in header]
        is_numbered = all(map(str.isdecimal, names))  # as pandas names columns, from 0
        found = []
        for name in self._given(role):
            is_name = names.count(name_key(name)) == 1
            is_position = name.isdecimal() and 1 <= int(name) <= len(header)
            if is_position and not (is_name and is_numbered):
                found.append(int(name) - 1)
            elif is_name:
                found.append(names.index(name_key(name)))
            else:
                count = "several columns" if name_key(name) in names else "no column"
                raise self._error(f"{count} named '{name}'", role, header, path, hint)
        if found or role not in _OBVIOUS:
            return found
        found = self.matches(role, header)
        if not found and role == "label" and self.labels_optional:
            return []
        if not found and role == "label" and answer_positions(header):
            raise ChisimError(f"{path}: {ONLY_ANSWERS}")
        if len(found) > 1 and not self._usual(role, names):
            raise self._error(f"several columns could be the {role}", role, header, path, "")
        if not found and not (role == "text" and self.no_header and len(header) == 1):
            raise self._error(f"no {role} column", role, header, path, hint)
        return found or [0]

    def _error(
        self, problem: str, role: str, header: Sequence[Any], path: object, hint: str
    ) -> ChisimError:
        names = [name for cell in header if (name := cell_text(cell))]
        if not (hint or self.no_header or self.of_kind or self.recognised(header)):
            hint = " If the first row is a document, add --no-header and give the columns' numbers."
        option = f"--{role}-column, or " if role in _OBVIOUS else ""
        error = MissingColumnError(
            f"{path}: {problem}. Columns found: {listed(names) or 'none'}."
            f" Name one with {option}dataset.{role}_column in a config.{hint}"
        )
        error.role, error.header = role, header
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
        prefix += _MOVED
    return found


def _as_before_predict(names: list[str]) -> list[str]:
    """Hide a model's answers, and give the user's own column `label` its name back."""
    answers = answer_positions(names)
    if not answers:
        return names
    own = [name if position not in answers else "" for position, name in enumerate(names)]
    return ["label" if name.replace(_MOVED, "") == "label" else name for name in own]


def cell_text(cell: Any) -> str:
    return "" if cell is None else squeeze(str(cell))


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def name_key(cell: Any) -> str:
    return cell_text(cell).casefold()


def _is_position(name: str) -> bool:
    """A longer number, such as a year, is more likely a column's name."""
    return name.isdecimal() and len(name) < 4


def one_character(value: str, **names: str) -> str:
    """A separator or quote as users type it."""
    value = value.replace("\\t", "\t")
    if len(value) == 1 and value not in "\r\n":
        return value
    if value.lower() not in names:
        raise ValueError(f"should be one character or {' or '.join(names)}, not {value!r}")
    return names[value.lower()]


def separator_of(value: str) -> str:
    if value in ("'", '"'):
        raise ValueError("a quote cannot separate cells")
    return one_character(value, tab="\t", comma=",", semicolon=";", space=" ")


def quote_of(value: str) -> str:
    if value.isspace() or value in (",", ";", "|"):
        raise ValueError("a separator cannot quote cells")
    return one_character(value, none="none")
