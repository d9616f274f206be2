"""One sitting at the page: which document comes next, and what each answer sets going."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from chisim_cli.annotate.background import Background
from chisim_cli.annotate.collection import Collection, representative
from chisim_cli.annotate.filled_in import copies_alike
from chisim_cli.annotate.journal import (
    Answers,
    ClassEdit,
    Export,
    Mark,
    Note,
    Remark,
    RowSigns,
    Undo,
)
from chisim_cli.annotate.labelled_file import how_drawn
from chisim_cli.annotate.learner import Learner
from chisim_cli.annotate.ledger import Ledger
from chisim_cli.annotate.predictions import write_predictions
from chisim_cli.annotate.progress import Progress, Step
from chisim_cli.annotate.sample import set_aside
from chisim_cli.annotate.strays import Strays
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.strings import squeeze
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.draws import RANDOM_EVERY, SampleRecord
from chisim_cli.files.storage import file_digest
from chisim_cli.jobs.cross_validation import with_sample_score

_MOST_PREDICTED = 2500  # of the draws to come, which each model answers before their turn
_QUEUE = 25  # documents chosen in advance, so that none has to be waited for


class StaleError(ChisimError):
    """A change was made in view of a state that has changed since."""


class Session:
    """The state behind the page.

    Each change takes the `revision` that the page was showing, and is refused if another tab has
    moved on since. It returns the step that it made, or None if it changed nothing.
    """

    def __init__(self, collection: Collection, out: Path, choose: bool) -> None:
        self.collection = collection
        self.ledger = Ledger(collection, out)
        self.strays = Strays(collection, self.progress)
        self.check_every = RANDOM_EVERY if choose else 1
        self._exporting = threading.Lock()
        self._plan_draws()

        progress = self.progress
        # If all are checks, they may be the whole archive, and a model needs unlabelled texts too.
        texts = self._choosable if choose else collection.rows
        held_out = [*progress.checks, *self._to_come[:_MOST_PREDICTED]]
        self.learner = Learner(collection, np.array(held_out, int), texts)
        self._queue: list[int] = []
        self._choose()
        self.learner.learn(progress, should_stop=lambda: True)
        self._chooser = Background(self._choose, rest=0)
        self._learning = Background(self._learn, rest=0.5)
        # It tries again, since a spreadsheet may lock the file.
        self._writer = Background(self.ledger.write, rest=5, retries=True)
        self._learning.wake()

    @property
    def progress(self) -> Progress:
        return self.ledger.progress

    @property
    def is_busy(self) -> bool:
        return self._learning.is_busy or self._chooser.is_busy

    @property
    def problems(self) -> list[str]:
        workers = self._chooser, self._learning, self._writer
        return [worker.problem for worker in workers if worker.problem]

    def has_text(self, row: int | None) -> bool:
        documents = self.collection.documents
        return row is not None and 0 <= row < len(documents) and bool(documents[row].text.strip())

    def is_check(self, row: int) -> bool:
        """Say whether the row counts as drawn at random. It does only when its turn has come."""
        original = self.collection.identities.original[row]
        return original in self.progress.checks or original == self._next_draw()

    def is_planned(self, row: int) -> bool:
        """Say whether the row was drawn at random, or the draws are planned to reach it."""
        original = self.collection.identities.original[row]
        return original in self.progress.checks or original in self._planned

    def next_row(self) -> int | None:
        """Return the row to ask about, if any is left."""
        progress = self.progress
        # A row that was drawn before comes first, if it has no answer or has lost it.
        check = min(filter(progress.is_open, progress.checks), default=self._next_draw())
        n_checks = len(progress.checks & progress.asked.keys())
        is_due = n_checks < (len(progress.asked) + 1) // self.check_every
        if check is not None and (is_due or self.check_every == 1):
            return check
        # The rest, if answers outran the queue; and copies whose label was removed.
        rows = chain(self._queue, self._choosable.tolist(), progress.reopened)
        return next((row for row in rows if progress.is_open(row) and self.has_text(row)), check)

    def answer(self, revision: int, row: int, labels: Sequence[str] | None) -> Step | None:
        """Label a row and its copies, and make a class of any new label.

        With None, the row is skipped. An empty list says that no label applies.
        """
        with self._changing(revision, row):
            progress = self.progress
            names = {self.collection.class_name(name, progress.classes) for name in labels or ()}
            if labels is not None and len(names) != 1 and not self.collection.multilabel:
                raise ChisimError("A document has one label here.")
            present = progress.labels_of(row)
            if present is not None and (labels is None or names == present):
                return None  # moving on from a label leaves it as it is
            signs = self._signs_of_copies(row)
            mark = Mark(
                action="skip" if labels is None else "label", rows=signs, labels=sorted(names)
            )
            return self._step(Answers(marks=[mark], drawn=self._drawn_with(row)))

    def unlabel(self, revision: int, row: int) -> Step | None:
        with self._changing(revision, row):
            if self.progress.labels_of(row) is None:
                return None
            mark = Mark(action="unlabel", rows=self._signs_of_copies(row))
            return self._step(Answers(marks=[mark]))

    def decide(self, revision: int, row: int, takes_the_files: bool) -> Step | None:
        """Settle a conflict between the labelled file and the page."""
        with self._changing(revision, row):
            labels = self.progress.conflicts.get(row)
            if labels is None:
                return None
            signs = self.collection.identities.signs_of([row])
            mark = Mark(
                action="label" if takes_the_files else "decline", rows=signs, labels=sorted(labels)
            )
            return self._step(Answers(marks=[mark]))

    def remark(self, row: int, remark: Remark) -> None:
        """Save a remark. It is no step, so it needs no revision, and Undo leaves it alone."""
        remark = Remark(is_unsure=remark.is_unsure, note=squeeze(remark.note))
        with self.ledger.lock, self._changing(self.ledger.revision, row):
            if remark != self.progress.remark_of(row):
                self.ledger.record(Note(rows=self._signs_of_copies(row), remark=remark))

    def name_class(
        self, revision: int, name: str, description: str, old_name: str | None
    ) -> Step | None:
        """Add a class, or give the class `old_name` that name and description."""
        with self._changing(revision):
            classes = self.progress.classes
            self._require_classes(*filter(None, [old_name]))
            existing = self.collection.class_name(name, classes)
            if existing in classes and existing != old_name:
                raise ChisimError(
                    f"There is a class '{existing}' already. To join two, merge them."
                )
            description = squeeze(description)
            return self._step(
                ClassEdit(name=squeeze(name), description=description, old_name=old_name)
            )

    def merge_class(self, revision: int, name: str, into: str) -> Step | None:
        with self._changing(revision):
            self._require_classes(name, into)
            if name == into:
                raise ChisimError("Choose another class to merge it into.")
            description = self.progress.classes[into] or self.progress.classes[name]
            return self._step(
                ClassEdit(name=into, description=description, old_name=name, how="merge")
            )

    def delete_class(self, revision: int, name: str) -> Step | None:
        with self._changing(revision):
            self._require_classes(name)
            return self._step(ClassEdit(name=name, how="delete"))

    def undo(self, revision: int, position: int | None) -> Step:
        """Take back the last step, if it is at the `position` that the page knows of."""
        with self._changing(revision):
            step = self.progress.last_step
            if not step:
                raise ChisimError("There is nothing to undo.")
            if position not in (None, step.position):
                raise StaleError(
                    f"Nothing was undone: {self.ledger.labelled} was just edited."
                    " Press Undo again to take those edits back."
                )
            self._step(Undo(position=step.position))
            if isinstance(step.event, Answers) and step.position < self._n_events_planned:
                self._plan_draws()  # it may have given draws back that the plan took as made
        return step

    def look_for_edits(self) -> None:
        if self.ledger.take_edits():
            self._wake_workers()

    def write_model(self) -> tuple[Path, Path]:
        """Write the model of all answers so far, and its answers for all documents."""
        with self._exporting:
            self.look_for_edits()
            progress = self.progress
            classifier = self.learner.final_model(progress)
            if classifier is None:
                raise ChisimError("A model needs labelled documents of two classes.")
            classifier.model_ = with_sample_score(classifier.model_, *self._sample(progress))
            model, predictions = self._export_names()
            classifier.save(model, self.collection.columns.text_column)
            self.ledger.record(Export(sha256=file_digest(model)))
            write_predictions(predictions, classifier.model_, self.collection, progress)
            self.ledger.record(Export(sha256=file_digest(predictions)))
        return model, predictions

    def close(self) -> None:
        try:
            self._writer.stop()
            self.ledger.close()
        finally:
            self._chooser.stop()
            self._learning.stop()

    @contextmanager
    def _changing(self, revision: int, row: int | None = None) -> Iterator[None]:
        if row is not None and not self.has_text(row):
            raise ChisimError("There is no such document.")
        with self.ledger.lock:
            if revision != self.ledger.revision:
                raise StaleError("Not saved: another tab has made changes, which are now shown.")
            self.look_for_edits()  # first, as they were made first
            yield
        self._wake_workers()

    def _step(self, event: Answers | ClassEdit | Undo) -> Step | None:
        self.ledger.record(event)
        self.ledger.revision += 1
        return self.progress.last_step

    def _wake_workers(self) -> None:
        for worker in (self._chooser, self._learning, self._writer):
            worker.wake()

    def _require_classes(self, *names: str) -> None:
        for name in names:
            if name not in self.progress.classes:
                raise ChisimError(f"There is no class '{name}'.")

    def _signs_of_copies(self, row: int) -> RowSigns:
        rows = copies_alike(row, self.collection, self.progress)
        return self.collection.identities.signs_of(rows)

    def _plan_draws(self) -> None:
        """Line up the documents to draw at random, which are the page's checks on its model."""
        collection, progress = self.collection, self.progress
        self._n_events_planned = progress.n_events
        self._order = self.ledger.frame.order(progress.sample, collection.seed)
        in_turn = list(dict.fromkeys(collection.identities.original[x] for x in self._order))
        self._to_come = in_turn
        if self.check_every > 1:
            self._to_come = set_aside(list(filter(progress.is_open, in_turn)))
        # The draws also take in the rows on their way that have an answer already.
        n_planned = in_turn.index(self._to_come[-1]) + 1 if self._to_come else 0
        self._planned = set(in_turn[:n_planned])
        is_held_out = np.isin(collection.rows, [*progress.checks, *self._to_come])
        self._choosable = collection.rows[~is_held_out]

    def _next_draw(self) -> int | None:
        """Return the row whose turn has come. What happens to the earlier draws has no say."""
        progress = self.progress
        undrawn = (row for row in self._to_come if row not in progress.checks)
        return next(filter(progress.is_open, undrawn), None)

    def _drawn_with(self, row: int) -> list[str]:
        """Return the tickets that an answer to this row draws: none, unless it is its turn."""
        if self.collection.identities.original[row] != self._next_draw():
            return []
        undrawn = (x for x in self._order if x not in self.progress.sample.rows)
        return self.ledger.frame.tickets_through(list(undrawn), [row])

    def _sample(self, progress: Progress) -> tuple[list[Document], SampleRecord]:
        """Return the labelled documents and their record, as `train` reads them from the file."""
        labelled, record = [], SampleRecord()
        for row, how in how_drawn(self.collection, progress).items():
            labels = progress.labels_of(row)
            document = replace(
                self.collection.documents[row],
                labels=labels or frozenset(),
                fits_no_label=labels == frozenset(),
                drawn=how,
                chance=self.ledger.frame.chance(progress.sample, row) or 0.0,
            )
            record.add(document)
            if document.is_labelled:
                labelled.append(document)
        return labelled, record

    def _export_names(self) -> tuple[Path, Path]:
        """Return the first names that are free, or whose files an earlier export wrote."""
        labelled, exported = self.ledger.labelled, self.ledger.exported

        def is_ours(path: Path) -> bool:
            return not path.exists() or (path.is_file() and file_digest(path) in exported)

        stems = (labelled.stem + (f"-{n}" if n > 1 else "") for n in count(1))
        names = (
            (labelled.with_name(f"{x}.chisim"), labelled.with_stem(f"{x}-predictions"))
            for x in stems
        )
        return next(pair for pair in names if all(map(is_ours, pair)))

    def _choose(self) -> None:
        if self.check_every == 1:
            return
        progress = self.progress
        labels = progress.labels_of_originals(are_checks=False)
        skipped = filter(progress.is_skipped, progress.asked)
        candidates = self._choosable[~np.isin(self._choosable, [*labels, *skipped])]
        typical = representative(progress.all_labels(), how_drawn(self.collection, progress))
        chosen = self.collection.choose(_QUEUE, candidates, labels, progress.classes, typical)
        self._queue = chosen.tolist()

    def _learn(self) -> None:
        self.learner.learn(self.progress, should_stop=lambda: self._learning.is_interrupted)
