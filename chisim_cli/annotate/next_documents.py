"""`label --next`: a list of the documents to label next, for a spreadsheet or another tool."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from chisim_cli.annotate.collection import REMARK_COLUMNS, Classes, Collection, representative
from chisim_cli.annotate.entries import Entry, read_list
from chisim_cli.annotate.filled_in import SEED
from chisim_cli.annotate.grouping import DRAWN_BY, UNGROUPED, grouping_as_cell
from chisim_cli.annotate.hints import labels_needed
from chisim_cli.annotate.ledger import OF_THE_MODEL, remembered_grouping, with_remembered
from chisim_cli.annotate.sample import SamplingFrame, set_aside
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.terminal import note
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.documents.columns import is_blank
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.draws import CHANCE, CHOSEN, DRAWN, RANDOM, RANDOM_EVERY
from chisim_cli.files.documents.labels import as_classes, label_form
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.writers.outputs import journal_of
from chisim_cli.jobs.answers import Answers, header_of, rows_of
from chisim_cli.jobs.predict import AnswerOptions, ModelLabeller
from chisim_cli.jobs.reading import Reading, print_notes
from chisim_cli.jobs.settings import Learning
from chisim_cli.jobs.subsets import By

_COLUMNS = ("document", "suggested", "confidence", "text", DRAWN, CHANCE, "label")


def next_documents(
    path: Source,
    count: int,
    reading: Reading,
    learning: Learning,
    choose: bool,
    by: By | None = None,
    replaced: Path | None = None,
) -> Sheet:
    """List documents drawn at random or, with `choose`, the most useful with some among them.

    Without `by`, a labelled file's groups stay as they were. `replaced` is the file that the list
    is to be written to.
    """
    journal = journal_of(path) if isinstance(path, Path) and path.name else None
    is_labelled_file = journal is not None and journal.exists()
    if journal and is_labelled_file:
        reading, learning = with_remembered(reading, learning, journal, OF_THE_MODEL)
        by = by or remembered_grouping(journal)
    collection = Collection(path, reading, learning, by or UNGROUPED)
    layout = collection.layout
    # These are needed to take the list in, and whoever does that may not know them.
    design = {SEED: collection.seed, DRAWN_BY: grouping_as_cell(collection.by)}
    columns = (*_COLUMNS, *(name for name, cell in design.items() if cell))
    others = [*layout.without_labels(collection.other_columns), *collection.guess_columns]
    if replaced and replaced.is_file() and replaced.stat().st_size:
        _require_taken_in(replaced, collection, header_of((*_COLUMNS, *design), others))
    if collection.named and not is_labelled_file:  # on the page, classes can be added
        descriptions_of(collection.input_classes, collection.named)
    classes = dict.fromkeys(collection.input_classes, "") | collection.named

    frame = SamplingFrame(collection)
    drawn_before = frame.sample()
    note(labels_needed(frame, drawn_before, choose))
    order = frame.order(drawn_before, collection.seed)
    every = RANDOM_EVERY if choose else 1
    drawn = _drawn_rows(collection, classes, [*drawn_before.rows], order, count, every)
    if len(drawn) < count:
        print_notes(path, [f"only {len(drawn):,} distinct text(s) have no label"])
    at_random = (
        row for row, how in drawn.items() if how == RANDOM and row not in drawn_before.rows
    )
    sample = frame.sample((0, ticket) for ticket in frame.tickets_through(order, at_random))

    answers = _suggestions(collection, classes, drawn)
    answers |= {
        DRAWN: list(drawn.values()),
        CHANCE: [frame.chance(sample, row) for row in drawn],
        "label": [""] * len(drawn),
        **{name: [cell] * len(drawn) for name, cell in design.items()},
    }
    documents = [_as_listed(collection, row, how) for row, how in drawn.items()]
    return Sheet(header_of(columns, others), list(rows_of(documents, columns, answers)))


def _as_listed(collection: Collection, row: int, how_drawn: str) -> Document:
    """Return a document with the cells that the list shows. A random one's guess is hidden."""
    document = collection.documents[row]
    guess = collection.guess_cells(row)
    if how_drawn == RANDOM:
        guess = [None] * len(guess)
    return replace(document, others=(*collection.layout.without_labels(document.others), *guess))


def _drawn_rows(
    collection: Collection,
    classes: Classes,
    drawn_before: list[int],
    order: list[int],
    count: int,
    every: int,
) -> dict[int, str]:
    """Pick the rows of the list, and say how each was drawn. One in `every` is drawn at random.

    The random ones begin with those that were drawn before, but got no answer.
    """
    given = collection.given
    originals = dict.fromkeys(collection.identities.original[x] for x in [*drawn_before, *order])
    at_random = [row for row in originals if row not in given]
    n_asked = len(originals) - len(at_random)
    is_random = (n_asked + 1 + np.arange(min(count, len(at_random)))) % every == 0

    reserved = [*given, *set_aside(at_random), *at_random[: is_random.sum()]]
    candidates = collection.rows[~np.isin(collection.rows, reserved)]
    chosen = []
    if n_chosen := int((~is_random).sum()):
        # Choosing must not steer clear of the random rows, or they would be harder than others.
        how = {row: collection.documents[row].drawn for row in given}
        known = {row: own for row, own in given.items() if how[row] != RANDOM}
        typical = representative(given, how)
        chosen = collection.choose(n_chosen, candidates, known, classes, typical).tolist()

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
    """Suggest a label for each chosen row. One for a random row might sway its labeller."""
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


def _has_news(entry: Entry, collection: Collection) -> bool:
    """Say whether a row of a list has a label or a note that the documents lack."""
    if entry.row is None:
        return entry.document.is_labelled
    given = collection.given.get(entry.row)
    if entry.remark.note not in collection.remark_in_input(entry.row).note:
        return True
    if given is None:
        return entry.document.is_labelled
    separator = collection.columns.label_separator or ";"
    typed = as_classes(entry.document.labels, given, separator)
    return entry.document.is_labelled and set(map(label_form, typed)) != set(map(label_form, given))


def _require_taken_in(path: Path, collection: Collection, header: list[str]) -> None:
    """Refuse to write over a file, unless it is a list in which nobody's work would be lost."""
    try:
        entries = read_list(path, collection)
    except ChisimError as error:
        raise ChisimError(
            f"--out {path} may hold someone's answers, so it is not replaced: name another file."
            f"\n{error}"
        ) from error
    ours = {name.casefold() for name in header}
    filled = (name for x in entries for name, cell in x.cells.items() if not is_blank(cell))
    if added := sorted(set(filled) - ours - set(REMARK_COLUMNS)):
        raise ChisimError(
            f"--out {path} has a column that a list does not have, {listed(map(repr, added), 3)},"
            " so it is not replaced: name another file"
        )
    if n_new := sum(_has_news(entry, collection) for entry in entries):
        raise ChisimError(
            f"{path} has {n_new:,} label(s) that {collection.path} lacks. Take them in with"
            " --answers and ask the labelled file for the next list, or name another file"
        )
