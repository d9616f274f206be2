"""`label --next`: the documents most worth labelling, for a spreadsheet or another tool."""

import numpy as np

from chisim_cli.annotate.collection import Collection
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.labels import AnswerOptions, ModelLabeller
from chisim_cli.jobs.answers.rows import Answers, header_of, rows_of, tell
from chisim_cli.jobs.inputs.options import Options

_COLUMNS = ("document", "suggested", "confidence", "text")


def next_documents(path: Source, count: int, options: Options) -> Sheet:
    """The best first. There is no suggestion until two classes are known."""
    collection = Collection(path, options)
    if collection.named:
        descriptions_of(collection.input_classes, collection.named)
    classes = dict.fromkeys(collection.input_classes, "") | collection.named
    unlabelled = collection.rows[~np.isin(collection.rows, list(collection.given))]
    if len(unlabelled) < count:
        tell(path, [f"only {len(unlabelled):,} distinct text(s) have no label"])
    chosen = collection.choose(count, unlabelled, collection.given, classes)
    documents = [collection.documents[row] for row in chosen.tolist()]

    answers: Answers = {"suggested": [""] * len(documents), "confidence": [None] * len(documents)}
    classifier = collection.fit(collection.given, classes, collection.rows)
    if classifier and documents:
        labeller = ModelLabeller(classifier.model_, AnswerOptions(no_reasons=True))
        found = labeller.answer([document.text for document in documents])
        answers = {"suggested": found["label"], "confidence": found["confidence"]}
    header = header_of(_COLUMNS, collection.other_columns)
    return Sheet(header, list(rows_of(documents, _COLUMNS, answers)))
