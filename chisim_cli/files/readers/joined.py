"""Joining several files, or a folder of them, into one table whose columns are matched by name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import natural_order
from chisim_cli.files.documents.columns import (
    Columns,
    MissingColumnError,
    answer_positions,
    cell_text,
    name_key,
)
from chisim_cli.files.readers.folders import visible_files
from chisim_cli.files.readers.formats import holds_many_documents, read_sheet
from chisim_cli.files.sheet import Row, Sheet, padded

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"  # how Spark names the subfolder of empty cells
FILE_COLUMN = "(file)"  # holds the number of each row's file, if the caller asks for that
_MOST_NOTES = 10  # for all the files together


def tables_in(folder: Path) -> list[Path]:
    """Return a folder's tables in order, or nothing if it is a folder of single documents.

    The files that Spark and Hugging Face put beside their tables are ignored.
    """
    files = [x for x in visible_files(folder) if not _is_bookkeeping(x.relative_to(folder))]
    tables = [file for file in files if file.suffix not in (".md", ".json")]
    if not all(map(holds_many_documents, tables)):
        return []
    return sorted(tables, key=lambda table: natural_order(table.as_posix()))


def _is_bookkeeping(name: Path) -> bool:
    """Tell whether a file is Spark's own, like _SUCCESS. A partition such as _year=2024 is not."""
    return any(part.startswith("_") and "=" not in part for part in name.parts)


def read_joined(
    files: Sequence[Path], columns: Columns, folder: Path | None = None, marks_rows: bool = False
) -> Sheet:
    """Join the files' rows. A subfolder such as `label=sport` gives its rows that cell.

    Columns are matched by name. A file that lacks the name of the first file's text or label
    column finds its own, as it would alone, and that column takes the first file's name.
    """
    parts = [_Part.of(file, columns, folder) for file in files]
    parts = [part for part in parts if part.sheet.header] or parts
    for number, part in enumerate(parts if marks_rows else ()):
        part.partitions[FILE_COLUMN] = str(number)
    first = parts[0].sheet
    if not first.header:
        return first
    notes = [f"joined {len(files):,} file(s)"]

    roles = {"text": _match_texts(parts)}
    has_draws = any(part.columns.matches("drawn", part.header) for part in parts)
    if columns.labelled or (columns.labelled_if_drawn and has_draws):
        _refuse_answers_among_labels(parts)
        roles["label"] = _match_labels(parts, notes)
    notes += [note for part in parts for note in part.renaming_notes()]
    del notes[_MOST_NOTES:]

    header: dict[str, str] = {}
    for part in parts:
        for name in part.joined_header:
            header.setdefault(name_key(name), name)

    def rows() -> Iterator[Row]:
        for part in parts:
            sheet = part.sheet if part.is_pipe else read_sheet(part.file, columns)
            yield from part.rows_under(list(header), sheet.rows)
            notes.extend(f"{part.file.name}: {x}" for x in sheet.notes if len(notes) < _MOST_NOTES)

    matched = {role: tuple(names) for role, names in roles.items() if names}
    defaults = {**first.default_columns, **matched}
    joined = replace(
        first, header=list(header.values()), rows=rows(), notes=notes, default_columns=defaults
    )
    for role, names in roles.items():
        _require_read_as_matched(joined, joined.resolve(columns), role, names, parts)
    return joined


@dataclass
class _Part:
    """One of the files, and the names that its columns have in the joined table."""

    file: Path
    is_pipe: bool  # it cannot be opened again, so only then does `sheet` keep its rows
    sheet: Sheet
    columns: Columns
    partitions: dict[str, str | None]  # the cells that its subfolders give to all its rows
    names_of_roles: dict[int, str] = field(default_factory=dict)  # by position in `header`

    @classmethod
    def of(cls, file: Path, columns: Columns, folder: Path | None) -> "_Part":
        sheet = read_sheet(file, columns)
        if len(set(sheet.names)) < len(sheet.names):
            raise ChisimError(
                f"{file} has two columns of one name, so it cannot be joined to others"
            )
        partitions = _partitions(file.relative_to(folder)) if folder else {}
        is_pipe = not file.is_file()
        return cls(
            file=file,
            is_pipe=is_pipe,
            sheet=sheet if is_pipe else replace(sheet, rows=()),
            columns=sheet.resolve(columns),
            partitions={
                x: cell for x, cell in partitions.items() if name_key(x) not in sheet.names
            },
        )

    @property
    def header(self) -> list[str]:
        return [cell_text(name) for name in (*self.sheet.header, *self.partitions)]

    @property
    def joined_header(self) -> list[str]:
        return [self.names_of_roles.get(at, name) for at, name in enumerate(self.header)]

    def own_names(self, role: str) -> list[str]:
        """Find the role's columns as if the file were read alone."""
        header = self.header
        return [header[at] for at in self.columns.positions(role, header, self.file)]

    def has(self, names: Iterable[str]) -> bool:
        return set(map(name_key, names)) <= set(map(name_key, self.header))

    def match(self, role: str, names: list[str]) -> None:
        """Find the columns that stand for the role's `names`, and give them those names."""
        own = names if self.has(names) else self.own_names(role)
        self._refuse_rival(role, own)
        problem = (
            f"{self.file} cannot be joined to the other files: it has its {role} in {listed(own)},"
            f" and they have theirs in {listed(names)}"
        )
        advice = "Give the columns the same names in all files."
        if len(own) != len(names):
            raise ChisimError(f"{problem}, which is another number of columns. {advice}")
        if role == "label" and len(names) > 1 and own != names:
            raise ChisimError(f"{problem}, and the names of 0/1 columns are the labels. {advice}")
        keys = list(map(name_key, self.header))
        for old, new in zip(own, names, strict=True):
            if self.names_of_roles.setdefault(keys.index(name_key(old)), new) != new:
                raise ChisimError(f"{problem}, but {old} is also read as its text. {advice}")
        if len(set(map(name_key, self.joined_header))) < len(keys):
            raise ChisimError(f"{problem}, but it uses such a name for another column. {advice}")

    def _refuse_rival(self, role: str, names: list[str]) -> None:
        """Refuse a file that has the other files' column, but alone would choose another."""
        if any(map(str.isdecimal, self.columns.given(role))):
            return  # a number gives way to the name
        chosen = [self.header[at] for at in self.columns.matches(role, self.header)]
        if chosen and set(map(name_key, chosen)).isdisjoint(map(name_key, names)):
            raise _ambiguous(self.file, role, chosen, names)

    def renaming_notes(self) -> Iterator[str]:
        for own, joined in zip(self.header, self.joined_header, strict=True):
            if name_key(own) != name_key(joined):
                yield f"{self.file.name}: its column {own} is read as {joined}"

    def rows_under(self, keys: list[str], rows: Iterable[Row]) -> Iterable[Row]:
        """Arrange the file's rows under the joined header, whose names are `keys`."""
        own = list(map(name_key, self.joined_header))
        if own == keys and not self.partitions:
            return rows
        width = len(self.sheet.header)
        # After a row's own cells come the partitions, and then one for the columns that it lacks.
        more = [*self.partitions.values(), None]
        sources = [own.index(key) if key in own else len(own) for key in keys]
        extended = (padded(row[:width], width) + more for row in rows)
        return ([row[at] for at in sources] for row in extended)


def _match_texts(parts: list[_Part]) -> list[str]:
    """Return the names of the text columns, which are those of the first file."""
    names = parts[0].own_names("text")
    for part in parts:
        part.match("text", names)
    return names


def _match_labels(parts: list[_Part], notes: list[str]) -> list[str]:
    """Return the names of the label columns, which are those of the first file that has any.

    A file without them is unlabelled. Where labels are needed, it may then have no column that
    the labelled file lacks, since its labels might be in that one.
    """
    labelled = next(filter(_has_label_column, parts), None)
    if labelled is None:
        return []
    names = labelled.own_names("label")
    for part in parts:
        if part.has(names) or _has_label_column(part):
            part.match("label", names)
            continue
        guesses = part.columns.guess_positions(part.header)
        others = [name for at, name in enumerate(part.joined_header) if at not in guesses]
        unknown = [name for name in others if not labelled.has([name])]
        if unknown and part.columns.labelled:
            raise ChisimError(
                f"{part.file} has no label column, but has {listed(unknown)}, which"
                f" {labelled.file} lacks. If its labels are there, name that column"
                f" {listed(names)}. If it has no labels, add an empty column of that name."
            )
        notes.append(f"{part.file.name}: it has no label column, so its rows have no labels")
    return names


def _has_label_column(part: _Part) -> bool:
    try:
        return bool(part.own_names("label"))
    except MissingColumnError:
        if part.columns.matches("label", part.header):  # it has several, or only some
            raise
        return False


def _refuse_answers_among_labels(parts: list[_Part]) -> None:
    answers = [part for part in parts if answer_positions(part.header)]
    others = [part for part in parts if not answer_positions(part.header)]
    if answers and others:
        raise ChisimError(
            f"{answers[0].file} was written by `chisim predict`, and {others[0].file} was not."
            " Joining them would mix the model's answers with people's labels: give them apart."
        )


def _require_read_as_matched(
    joined: Sheet, columns: Columns, role: str, names: list[str], parts: list[_Part]
) -> None:
    """Refuse a later file's column that would take the role from the matched ones in all rows."""
    if not names:
        return
    for at in columns.positions(role, joined.header, parts[0].file):
        name = joined.header[at]
        if name_key(name) not in map(name_key, names):
            file = next(part.file for part in parts if part.has([name]))
            raise _ambiguous(file, role, [name], names)


def _ambiguous(file: Path, role: str, own: list[str], names: list[str]) -> ChisimError:
    return ChisimError(
        f"{file} could have its {role} in {listed(own)}, but another file has it in"
        f" {listed(names)}. Name the column with --{role}-column."
    )


def _partitions(name: Path) -> dict[str, str | None]:
    """Return the columns and cells that a path such as `year=2024/part.csv` names."""
    pairs = (part.split("=", 1) for part in name.parts[:-1] if "=" in part)
    return {key: None if value == _NO_PARTITION else unquote(value) for key, value in pairs}
