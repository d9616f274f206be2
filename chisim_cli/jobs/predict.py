"""`predict`: a saved model, applied to a file."""

from dataclasses import replace
from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.model_file.store import Saved, load_model
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.groups import ModelGrouper
from chisim_cli.jobs.answers.labels import AnswerOptions, ModelLabeller
from chisim_cli.jobs.answers.rows import answer_all
from chisim_cli.jobs.inputs.options import Options


def predict(model: Path, new: Path, options: Options, asked: AnswerOptions) -> Sheet:
    """A row for each document of `new`: its labels, or with a model of topics its groups."""
    saved = load_model(model)
    file = open_for(saved, new, options.columns())
    if saved.kind == "classifier":
        return answer_all(file, ModelLabeller(saved.model, asked))
    for flag in asked.needing_confidence:
        raise ChisimError(f"{flag} is for labels, and this is a model of topics")
    return answer_all(file, ModelGrouper(saved.model))


def open_for(saved: Saved, path: Path, columns: Columns) -> DocumentFile:
    """By default, the file's text is in the columns that the model learned from."""
    return DocumentFile(path, replace(columns, usual_text=tuple(saved.text_columns)))
