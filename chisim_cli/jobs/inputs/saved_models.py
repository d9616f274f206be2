"""A model file of either kind, and the documents that it is to read."""

from dataclasses import replace
from pathlib import Path

from chisim_cli.classifier.model_file.conversion import CLASSIFIER_FORMAT
from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.model_file.store import Saved, load_model
from chisim_cli.files.readers.frames import Source
from chisim_cli.topics.model_file import CLUSTERER_FORMAT


def load_any_model(path: Path) -> Saved:
    return load_model(path, CLASSIFIER_FORMAT, CLUSTERER_FORMAT)


def load_classifier(path: Path) -> Saved:
    saved = load_any_model(path)
    if saved.kind != "classifier":
        raise ChisimError(f"{path} is a model of topics, and has no labels to score")
    return saved


def open_for(saved: Saved, source: Source, columns: Columns) -> DocumentFile:
    """By default, the text is in the columns that the model learned from."""
    return DocumentFile(
        source, replace(columns, usual_text=tuple(saved.text_columns), is_streamed=True)
    )
