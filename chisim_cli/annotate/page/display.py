"""What the page is told of a session, as values for JSON."""

from collections import Counter
from itertools import islice
from typing import Any

from chisim_cli.annotate.session import Session
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.reasons import top_words
from chisim_cli.features.batch import TextBatch
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.strings import shortened, squeeze

_LONGEST_TEXT = 50_000  # characters shown
_EXCERPT = 120
_LISTED = 30  # documents
_REASONS = 8


def status(session: Session) -> dict[str, Any]:
    progress = session.progress
    training = progress.training_labels()
    checks = progress.check_labels()
    sizes = Counter(label for own in (training | checks).values() for label in own)
    return {
        "revision": session.revision,
        "classes": [
            {"name": name, "description": progress.classes[name], "documents": sizes[name]}
            for name in sorted(progress.classes, key=str.casefold)
        ],
        "multilabel": session.collection.multilabel,
        "texts": len(session.collection.rows),
        "training": len(training),
        "checks": len(checks),
        "checkEvery": session.check_every,
        "skipped": sum(_is_skipped(session, row) for row in progress.asked),
        "skippedChecks": len(progress.checks) - len(checks),
        "curve": [point._asdict() for point in session.learner.curve(checks)],
        "recent": [_entry(session, row) for row in islice(reversed(progress.asked), _LISTED)],
        "strays": [stray._asdict() for stray in session.strays.unsettled(progress)],
        "notices": session.ledger.notices,
        "canUndo": bool(progress.last_step),
        "isBusy": session.is_busy,
        "problems": session.problems,
    }


def question(session: Session, row: int | None) -> dict[str, Any] | None:
    """A document, with the model's suggestion unless it is a check."""
    if row is None or not session.has_text(row):
        return None
    collection = session.collection
    document = collection.documents[row]
    names = collection.layout.without_labels(collection.other_columns)
    cells = map(cell_text, collection.layout.without_labels(document.others))
    shown = {
        **_entry(session, row),
        "text": shortened(document.as_written, _LONGEST_TEXT),
        "columns": [[name, cell] for name, cell in zip(names, cells, strict=True) if cell],
        "isCheck": session.is_check(row),
        "likeliest": [],
        "words": [],
    }
    classifier = session.learner.classifier
    if classifier and not shown["isCheck"]:
        shown |= _suggestion(classifier.model_, document.text)
    return shown


def search(session: Session, query: str) -> list[dict[str, Any]]:
    """Documents that have all its words, the unlabelled first.

    Checks that are still to come are left out: found by their words, they would not be random.
    """
    parts = query.casefold().split()
    progress = session.progress
    hidden = set(filter(progress.is_open, session.held_out))
    found = []
    for row in sorted({*session.collection.rows.tolist(), *progress.corrected} - hidden):
        document = session.collection.documents[row]
        text = f"{document.name} {document.as_written}".casefold()
        if all(part in text for part in parts):
            found.append(row)
    found.sort(key=lambda row: not progress.is_open(row))
    return [_entry(session, row) for row in found[:_LISTED]]


def _entry(session: Session, row: int) -> dict[str, Any]:
    document = session.collection.documents[row]
    return {
        "row": row,
        "name": document.name,
        "excerpt": shortened(squeeze(document.as_written[: 4 * _EXCERPT]), _EXCERPT),
        "labels": sorted(session.progress.labels_of(row) or ()),
        "isSkipped": _is_skipped(session, row),
    }


def _is_skipped(session: Session, row: int) -> bool:
    return session.progress.labels_of(row) is None and not session.progress.is_open(row)


def _suggestion(model: TextModel, text: str) -> dict[str, Any]:
    scored = model.score(TextBatch.of([text]))
    order = (-scored.margins[0]).argsort(kind="stable")
    [words], _ = top_words(model, scored, order[:1], _REASONS)
    return {"likeliest": [model.classes[i] for i in order], "words": words}
