"""What the page is told of a session, as values for JSON."""

from collections import Counter, defaultdict
from itertools import islice
from typing import Any

from chisim_cli.annotate.page.digit_keys import digit_keys
from chisim_cli.annotate.session import Session
from chisim_cli.base.strings import shortened, squeeze
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.reasons import top_words
from chisim_cli.features.archive import TextBatch
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.pages.html_file import dimmed_spans
from chisim_cli.pages.search import matcher

_LONGEST_TEXT = 50_000  # characters shown
_EXCERPT = 120  # characters of a text in a list
_LISTED = 30  # of the latest answers
_MOST_FOUND = 300  # documents in a list
_REASONS = 8  # words that are marked in the text
_EXAMPLES = 3  # for each class


def status(session: Session) -> dict[str, Any]:
    progress = session.progress
    training = progress.labels_of_originals(are_checks=False)
    checks = progress.labels_of_originals(are_checks=True)
    sizes = Counter(label for own in (training | checks).values() for label in own)
    examples = _examples(session)
    return {
        "revision": session.ledger.revision,
        "classes": [
            {"name": x, "description": text, "documents": sizes[x], "examples": examples[x]}
            for x, text in progress.classes.items()
        ],
        "digits": digit_keys(session.ledger),
        "multilabel": session.collection.multilabel,
        "texts": len(session.collection.rows),
        "rows": len(session.collection.documents),
        "training": len(training),
        "checks": len(checks),
        "checkEvery": session.check_every,
        "skipped": sum(map(progress.is_skipped, progress.asked)),
        "skippedChecks": len(progress.checks) - len(checks),
        "curve": [
            point._asdict() for point in session.learner.curve(progress, session.ledger.frame)
        ],
        "recent": [_entry(session, row) for row in islice(reversed(progress.asked), _LISTED)],
        "strays": [stray._asdict() for stray in session.strays.unsettled(progress)],
        "newSinceDraw": session.ledger.frame.count_without_chance(progress.sample),
        "unlisted": sorted(progress.unlisted),
        "conflicts": [
            {**_entry(session, row), "ofFile": sorted(labels)}
            for row, labels in islice(progress.conflicts.items(), _MOST_FOUND)
        ],
        "notices": session.ledger.notices,
        "lastStep": progress.last_step and progress.last_step.position,
        "isBusy": session.is_busy,
        "problems": session.problems,
    }


def _examples(session: Session) -> defaultdict[str, list[dict[str, Any]]]:
    """Return for each class its latest documents, but none that was marked as unsure."""
    progress = session.progress
    examples: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    original = session.collection.identities.original
    answers = {original[row]: labels for row, labels in progress.all_labels().items()}
    for row, labels in reversed(answers.items()):
        is_unsure = progress.remark_of(row).is_unsure
        for label in labels:
            if len(examples[label]) < _EXAMPLES and not is_unsure:
                examples[label].append({"row": row, "excerpt": _excerpt(session, row)})
    return examples


def question(session: Session, row: int | None) -> dict[str, Any] | None:
    """Return a document to show.

    If its label may count as a random one, it has no guess or suggestion, which might sway that.
    """
    if row is None or not session.has_text(row):
        return None
    collection = session.collection
    document = collection.documents[row]
    is_planned = session.is_planned(row)
    names = [*collection.layout.without_labels(collection.other_columns)]
    cells = [*collection.layout.without_labels(document.others)]
    if not is_planned:
        names += collection.guess_columns
        cells += collection.guess_cells(row)
    text = shortened(document.as_shown, _LONGEST_TEXT)
    shown = {
        **_entry(session, row),
        "text": text,
        "dimmed": dimmed_spans(collection.archive.distinct.passages, [text])[0],
        "columns": [
            [name, cell] for name, cell in zip(names, map(cell_text, cells), strict=True) if cell
        ],
        "isCheck": session.is_check(row),
        "isPlanned": is_planned,
        "likeliest": [],
        "words": [],
    }
    classifier = session.learner.classifier
    if classifier and not is_planned:
        shown |= _suggestion(classifier.model_, document.text)
    return shown


def search(session: Session, query: str) -> dict[str, Any]:
    """Return the documents that have all words of the query, the unlabelled ones first."""
    has_all_words = matcher(query)
    progress = session.progress
    documents = session.collection.documents
    found = []
    for row in sorted({*session.collection.rows.tolist(), *progress.reopened}):
        if has_all_words(documents[row].as_shown, documents[row].name):
            found.append(row)
    found.sort(key=lambda row: not progress.is_open(row))
    listed = [
        _entry(session, row) | {"text": shortened(documents[row].as_shown, _LONGEST_TEXT)}
        for row in found[:_MOST_FOUND]
    ]
    return {"found": listed, "count": len(found)}


def skipped(session: Session) -> list[dict[str, Any]]:
    """Return the documents that were skipped, the earliest first."""
    progress = session.progress
    return [_entry(session, row) for row in progress.asked if progress.is_skipped(row)]


def entries(session: Session, rows: list[int]) -> list[dict[str, Any]]:
    """Return documents for a list, with the answers that they have now."""
    return [_entry(session, row) for row in rows[:_MOST_FOUND] if session.has_text(row)]


def _entry(session: Session, row: int) -> dict[str, Any]:
    progress = session.progress
    labels = progress.labels_of(row)
    return {
        "row": row,
        "name": session.collection.documents[row].name,
        "excerpt": _excerpt(session, row),
        "labels": sorted(labels or ()),
        "fitsNone": labels == frozenset(),
        "isSkipped": progress.is_skipped(row),
        "remark": progress.remark_of(row).model_dump(),
    }


def _excerpt(session: Session, row: int) -> str:
    """Return the start of a text, which leaves out its repeated passages if it has more to say."""
    archive = session.collection.archive
    own = archive.distinct.texts[archive.rows[row]] if archive.distinct.passages else ""
    text = own or session.collection.documents[row].as_shown
    return shortened(squeeze(text[: 4 * _EXCERPT]), _EXCERPT)


def _suggestion(model: TextModel, text: str) -> dict[str, Any]:
    scored = model.score(TextBatch.of([text]))
    order = (-scored.margins[0]).argsort(kind="stable")
    [words], _ = top_words(model, scored, order[:1], _REASONS)
    return {"likeliest": [model.classes[i] for i in order], "words": words}
