"""The model's answers for all documents, beside the user's own."""

from collections.abc import Iterator
from pathlib import Path

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.progress import Progress
from chisim_cli.apply.answers import answer_documents
from chisim_cli.apply.labelling import AnswerOptions, ModelLabeller
from chisim_cli.corpora.sheet import Row, Sheet
from chisim_cli.models.classifier.model import TextModel
from chisim_cli.report.answers import write_file


def write_predictions(
    path: Path, model: TextModel, collection: Collection, progress: Progress
) -> None:
    """Where the model contradicts the user, the user's label stands, with a flag."""
    labeller = ModelLabeller(model, AnswerOptions())
    sheet = answer_documents(collection.documents, collection.other_columns, labeller)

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
