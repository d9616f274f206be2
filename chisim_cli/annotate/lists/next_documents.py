"""`label --next`: the documents to label next, for a spreadsheet or another tool."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from chisim_cli.annotate.collection import Classes, Collection
from chisim_cli.annotate.journal.resuming import OF_THE_MODEL, with_remembered
from chisim_cli.annotate.lists.filled_list import require_taken_in
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.documents.draws import CHOSEN, DRAWN, RANDOM, RANDOM_EVERY
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.writers.outputs import journal_of
from chisim_cli.jobs.answers.labels import AnswerOptions, ModelLabeller
from chisim_cli.jobs.answers.rows import Answers, header_of, rows_of, tell
from chisim_cli.jobs.inputs.options import Options

_COLUMNS = ("document", "suggested", "confidence", "text", DRAWN, "label")


def next_documents(
    path: Source, count: int, options: Options, only_random: bool, replaced: Path | None = None
) -> Sheet:
    """The most useful first, with the random draws among them.

    `replaced` is the file that the list is to be written to.
    """
    journal = journal_of(path) if isinstance(path, Path) and path.name else None
    is_labelled_file = journal is not None and journal.exists()
    if journal and is_labelled_file:
        options = with_remembered(options, journal, ["classes", *OF_THE_MODEL])
    collection = Collection(path, options)
    if replaced and replaced.is_file():
        require_taken_in(replaced, collection)
    if collection.named and not is_labelled_file:  # on the page, classes can be added
        descriptions_of(collection.input_classes, collection.named)
    classes = dict.fromkeys(collection.input_classes, "") | collection.named
    drawn = _drawn_rows(collection, classes, count, 1 if only_random else RANDOM_EVERY)
    if len(drawn) < count:
        tell(path, [f"only {len(drawn):,} distinct text(s) have no label"])

    answers = _suggestions(collection, classes, drawn)
    answers |= {DRAWN: list(drawn.values()), "label": [""] * len(drawn)}
    layout = collection.layout
    documents = [collection.documents[row] for row in drawn]
    documents = [replace(x, others=layout.without_labels(x.others)) for x in documents]
    header = header_of(_COLUMNS, layout.without_labels(collection.other_columns))
    return Sheet(header, list(rows_of(documents, _COLUMNS, answers)))


def _drawn_rows(collection: Collection, classes: Classes, count: int, every: int) -> dict[int, str]:
    """How each row of the list is drawn, in its order. One in `every` is drawn at random."""
    given = collection.given
    at_random = [row for row in collection.draws.in_order if row not in given]
    n_asked = len(collection.draws.in_order) - len(at_random)
    is_random = (n_asked + 1 + np.arange(min(count, len(at_random)))) % every == 0

    reserved = [*given, *collection.draws.set_aside, *at_random[: is_random.sum()]]
    candidates = collection.rows[~np.isin(collection.rows, reserved)]
    chosen = []
    if n_chosen := int((~is_random).sum()):
        # Choosing must not steer clear of the random rows, or they would be harder than others.
        known = {
            row: own for row, own in given.items() if collection.documents[row].drawn != RANDOM
        }
        chosen = collection.choose(n_chosen, candidates, known, classes).tolist()

    drawn: dict[int, str] = {}
    next_chosen = iter(chosen)
    next_random = (row for row in at_random if row not in drawn)
    for wants_random in is_random:
        row = None if wants_random else next(next_chosen, None)
        if row is None:
            drawn[next(next_random)] = RANDOM
        else:
            drawn[row] = CHOSEN
    return drawn


def _suggestions(collection: Collection, classes: Classes, drawn: dict[int, str]) -> Answers:
    """None until two classes are known. A random row gets none, which might sway its labeller."""
    chosen = [row for row, how in drawn.items() if how == CHOSEN]
    classifier = None
    if chosen:
        classifier = collection.quick_model(collection.given, classes, collection.rows)
    labels, confidence = {}, {}
    if classifier:
        labeller = ModelLabeller(classifier.model_, AnswerOptions(no_reasons=True))
        found = labeller.answer([collection.documents[row].text for row in chosen])
        labels = dict(zip(chosen, found["label"], strict=True))
        confidence = dict(zip(chosen, found["confidence"], strict=True))
    return {
        "suggested": [labels.get(row, "") for row in drawn],
        "confidence": [confidence.get(row) for row in drawn],
    }
