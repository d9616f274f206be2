"""The model's answers for all documents, beside the user's own."""

from collections.abc import Iterator
from pathlib import Path

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.progress import Progress
from chisim_cli.classifier.model import TextModel
from chisim_cli.files.documents.document_file import document_batches
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.writers.rows import write_file
from chisim_cli.jobs.answers import answer_batches
from chisim_cli.jobs.predict import AnswerOptions, ModelLabeller


def write_predictions(
    path: Path, model: TextModel, collection: Collection, progress: Progress
) -> None:
    """Write what `predict` would. Where the user says otherwise, that stands with a flag."""
    labeller = ModelLabeller(model, AnswerOptions())
    batches = document_batches(collection.documents, labeller.row_size)
    sheet = answer_batches(batches, collection.other_columns, labeller)

    def rows() -> Iterator[Row]:
        for row, cells in enumerate(sheet.rows):
            answer = dict(zip(sheet.header, cells, strict=True))
            labels = progress.labels_of(row)
            if labels is not None and (own := ";".join(sorted(labels))) != answer["label"]:
                flag = f"your label; the model says {answer['label'] or 'none'}"
                answer |= {
                    "label": own,
                    "flag": flag,
                    "score": None,
                    "confidence": None,
                    "because": "",
                }
            yield list(answer.values())

    write_file(Sheet(sheet.header, rows()), path, form=None, title="Predictions")
