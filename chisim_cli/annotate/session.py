"""One sitting at the page: which document comes next, and what each answer sets going."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np

from chisim_cli.annotate.background import Background
from chisim_cli.annotate.class_names import class_name
from chisim_cli.annotate.journal.events import Answer, ClassEdit, Export
from chisim_cli.annotate.journal.ledger import Ledger
from chisim_cli.annotate.journal.progress import Progress
from chisim_cli.annotate.journal.resuming import resumed
from chisim_cli.annotate.journal.strays import Strays
from chisim_cli.annotate.learner import Learner
from chisim_cli.annotate.outputs import Outputs
from chisim_cli.annotate.predictions import write_predictions
from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.draws import RANDOM_EVERY
from chisim_cli.files.storage import file_digest
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.strings import squeeze

_MOST_TO_COME = 2500  # random draws in one sitting; they give any share to within 2 points
_QUEUE = 25  # documents chosen in advance, so that none has to be waited for


class StaleError(ChisimError):
    """A change was made in view of a state that another tab has changed since."""


class Session:
    def __init__(self, docs: Path, out: Path, options: Options, only_random: bool) -> None:
        self.outputs = Outputs(out)
        self.collection = collection = resumed(docs, self.outputs, options)
        self.ledger = Ledger(collection, self.outputs)
        self.strays = Strays(collection, self.progress)
        self.check_every = 1 if only_random else RANDOM_EVERY
        self._exporting = threading.Lock()

        # Random answers are the page's checks: its own model learns from none of them.
        progress = self.progress
        draws = collection.draws.in_order if only_random else collection.draws.set_aside
        self.held_out = [*filter(progress.is_open, draws)][:_MOST_TO_COME] + sorted(progress.checks)
        self._choosable = collection.rows[~np.isin(collection.rows, self.held_out)]

        self.learner = Learner(collection, np.array(self.held_out, int))
        self._queue: list[int] = []
        self._choose()
        self._learn_present(should_stop=lambda: True)
        self._chooser = Background(self._choose, rest=0)
        self._learning = Background(self._learn, rest=0.5)
        self._writer = Background(self.ledger.write, rest=5)
        self._learning.wake()

    @property
    def progress(self) -> Progress:
        return self.ledger.progress

    @property
    def revision(self) -> int:
        return self.ledger.revision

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
        original = self.collection.identities.original[row]
        is_to_come = original in self.held_out and self.progress.is_open(original)
        return is_to_come or original in self.progress.checks

    def next_row(self) -> int | None:
        """Of the text to ask about, if any is left."""
        progress = self.progress
        check = next(filter(progress.is_open, self.held_out), None)
        if (
            check is not None
            and len(progress.checks) < (len(progress.asked) + 1) // self.check_every
        ):
            return check
        # The rest, if answers outran the queue; and copies whose label was removed.
        rows = chain(self._queue, self._choosable.tolist(), progress.corrected)
        return next((row for row in rows if progress.is_open(row) and self.has_text(row)), check)

    def answer(self, revision: int, row: int, labels: Sequence[str]) -> None:
        """With no labels, skip the text. A label that is no class yet becomes one."""
        if not self.has_text(row):
            raise ChisimError("There is no such document.")
        with self._changing(revision):
            names = sorted({self._class_name(label) for label in labels})
            if len(names) > 1 and not self.collection.multilabel:
                raise ChisimError("A document has one label here.")
            if not names and self.progress.labels_of(row) is not None:
                return  # moving on from a label leaves it as it is
            about = self.ledger.about_copies(row)
            self.ledger.record(Answer(**about, labels=names, is_check=self.is_check(row)))

    def edit_class(self, revision: int, name: str, description: str, old_name: str | None) -> None:
        """Add a class; or give the class `old_name` that name and description."""
        with self._changing(revision):
            if old_name is not None and old_name not in self.progress.classes:
                raise ChisimError(f"There is no class '{old_name}'.")
            existing = self._class_name(name)
            if existing in self.progress.classes and existing != old_name:
                raise ChisimError(f"There is a class '{existing}' already.")
            edit = ClassEdit(
                name=squeeze(name), description=squeeze(description), old_name=old_name
            )
            self.ledger.record(edit)

    def undo(self, revision: int) -> int | None:
        """Take back the last answer or edit. Returns the row of the text, if it was an answer."""
        with self._changing(revision):
            if not self.progress.last_step:
                raise ChisimError("There is nothing to undo.")
            undo, rows = self.progress.last_step
            self.ledger.record(undo)
        return rows[0] if rows else None

    def write_model(self) -> tuple[Path, Path]:
        """The model of all answers so far, and its answers for all documents."""
        with self._exporting:
            self.ledger.take_edits()
            classifier = self.learner.final_model(self.progress)
            if classifier is None:
                raise ChisimError("A model needs labelled documents of two classes.")
            model, predictions = self.outputs.model_and_predictions(self.ledger.exported)
            classifier.save(model, self.collection.columns.text_column)
            self.ledger.record(Export(sha256=file_digest(model)))
            write_predictions(predictions, classifier.model_, self.collection, self.progress)
            self.ledger.record(Export(sha256=file_digest(predictions)))
        return model, predictions

    def close(self) -> None:
        try:
            self._writer.stop()
            self.ledger.close()
        finally:
            self._chooser.stop()
            self._learning.stop()

    def _class_name(self, typed: str) -> str:
        return class_name(typed, self.progress.classes, self.collection)

    @contextmanager
    def _changing(self, revision: int) -> Iterator[None]:
        with self.ledger.lock:
            if revision != self.revision:
                raise StaleError("Not saved: another tab has made changes, which are now shown.")
            self.ledger.take_edits()  # first, as they were made first
            yield
        for worker in (self._chooser, self._learning, self._writer):
            worker.wake()

    def _choose(self) -> None:
        progress = self.progress
        labels = progress.training_labels()
        candidates = self._choosable[~np.isin(self._choosable, [*labels, *progress.asked])]
        self._queue = self.collection.choose(_QUEUE, candidates, labels, progress.classes).tolist()

    def _learn(self) -> None:
        self._learn_present(should_stop=lambda: self._learning.is_interrupted)

    def _learn_present(self, should_stop: Callable[[], bool]) -> None:
        progress = self.progress
        self.learner.learn(progress.training_labels(), progress.classes, should_stop)
