"""A saved model, applied to a file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from chisim_cli.apply import grouping, labelling
from chisim_cli.apply.answers import Rows, answer_all
from chisim_cli.apply.model_file.store import Saved
from chisim_cli.corpora.columns import Columns
from chisim_cli.corpora.user_files import DocumentFile
from chisim_cli.errors import ChisimError

_THREADS = 2  # more would only wait for the interpreter, and take memory


def open_for(saved: Saved, path: Path, columns: Columns) -> DocumentFile:
    """By default, its text is in the columns that the model learned from."""
    return DocumentFile(path, replace(columns, usual_text=tuple(saved.text_columns)))


def predict(saved: Saved, new: DocumentFile, min_confidence: float) -> Rows:
    if saved.kind == "clusterer":
        if min_confidence:
            raise ChisimError("--min-confidence is for labels, and this is a model of topics")
        return answer_all(new, grouping.COLUMNS, partial(grouping.place, saved.model), _THREADS)
    label = partial(labelling.label, saved.model, min_confidence)
    return answer_all(new, labelling.COLUMNS, label, _THREADS)
