"""Read what a command is given: a user's documents, and saved models."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.classifier.model_file import CLASSIFIER_FORMAT
from chisim_cli.files.documents.columns import Columns, quote_of, separator_of
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.model_file import Saved, load_model
from chisim_cli.files.readers.frames import Source
from chisim_cli.topics.model_file import CLUSTERER_FORMAT


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The flags that say how to read a file, each under its own name."""

    text_column: tuple[str, ...] = ()
    label_column: tuple[str, ...] = ()
    label_separator: str | None = None
    guess_column: str | None = None
    guess_confidence: str | None = None
    no_header: bool = False
    separator: str | None = None
    quote: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    def columns(self, labelled: bool = False) -> Columns:
        try:
            separator = separator_of(self.separator) if self.separator else None
            quote = quote_of(self.quote) if self.quote else None
        except ValueError as error:
            raise ChisimError(f"--separator or --quote: {error}") from error
        return Columns(
            text_column=self.text_column,
            label_column=self.label_column,
            label_separator=self.label_separator,
            guess_column=(str(self.guess_column),) if self.guess_column else (),
            guess_confidence=(str(self.guess_confidence),) if self.guess_confidence else (),
            no_header=self.no_header,
            separator=separator,
            quote=quote,
            encoding=self.encoding,
            sheet=None if self.sheet is None else str(self.sheet),
            labelled=labelled,
        )


def read_documents(source: Source, columns: Columns) -> list[Document]:
    file = DocumentFile(source, columns)
    documents = file.all()
    print_notes(source, file.notes())
    return documents


def read_texts(source: Source, columns: Columns) -> list[str]:
    return [document.text for document in read_documents(source, columns)]


def print_notes(source: Source, notes: Iterable[str]) -> None:
    """Print notes about a file on standard error, each after the file's name."""
    for line in notes:
        note(f"{source.name}: {line}")


def load_any_model(path: Path) -> Saved:
    """Load a classifier or a model of topics."""
    return load_model(path, CLASSIFIER_FORMAT, CLUSTERER_FORMAT)


def load_classifier(path: Path) -> Saved:
    saved = load_any_model(path)
    if saved.kind != "classifier":
        raise ChisimError(f"{path} is a model of topics, and has no labels to score")
    return saved


def open_for(saved: Saved, source: Source, columns: Columns) -> DocumentFile:
    """Open documents as a stream. Their text is looked for in the columns that the model read."""
    usual_text = tuple(saved.text_columns)
    return DocumentFile(source, replace(columns, usual_text=usual_text, is_streamed=True))
