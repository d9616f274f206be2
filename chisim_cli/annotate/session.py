"""One sitting at the page: which document comes next, and what each answer sets going."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np

from chisim_cli.annotate.background import Background
from chisim_cli.annotate.class_names import class_name
from chisim_cli.annotate.collection import Classes
from chisim_cli.annotate.journal.events import Answer, ClassEdit, Export, Remark
from chisim_cli.annotate.journal.ledger import Ledger
from chisim_cli.annotate.journal.progress import Progress, Step
from chisim_cli.annotate.journal.resuming import resumed
from chisim_cli.annotate.journal.strays import Strays
from chisim_cli.annotate.learner import Learner
from chisim_cli.annotate.outputs import Outputs
from chisim_cli.annotate.predictions import write_predictions
from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.draws import RANDOM_EVERY
from chisim_cli.files.storage import file_digest
from chisim_cli.jobs.inputs.options import Options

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
        self._writer = Background(
            self.ledger.write, rest=5, retries=True
        )  # a spreadsheet may lock it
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
        """Only in its turn is a text drawn at random. One that a search has found is chosen."""
        original = self.collection.identities.original[row]
        return original == self._next_check() or original in self.progress.checks

    def _next_check(self) -> int | None:
        return next(filter(self.progress.is_open, self.held_out), None)

    def next_row(self) -> int | None:
        """Of the text to ask about, if any is left."""
        progress = self.progress
        check = self._next_check()
        if (
            check is not None
            and len(progress.checks) < (len(progress.asked) + 1) // self.check_every
        ):
            return check
        # The rest, if answers outran the queue; and copies whose label was removed.
        rows = chain(self._queue, self._choosable.tolist(), progress.corrected)
        return next((row for row in rows if progress.is_open(row) and self.has_text(row)), check)

    def answer(
        self, revision: int, row: int, labels: Sequence[str] | None, remark: Remark | None = None
    ) -> Step | None:
        """None skips the text, and no labels say that none applies. A new label becomes a class."""
        if not self.has_text(row):
            raise ChisimError("There is no such document.")
        with self._changing(revision):
            progress = self.progress
            if remark == progress.remarks.get(row, Remark()):
                remark = None
            if labels is None and (present := progress.labels_of(row)) is not None:
                if not remark:
                    return None  # moving on from a label leaves it as it is
                labels = sorted(present)
            names = {class_name(x, progress.classes, self.collection) for x in labels or ()}
            if labels is not None and len(names) != 1 and not self.collection.multilabel:
                raise ChisimError("A document has one label here.")
            answer = Answer(
                **self.ledger.about_copies(row),
                labels=sorted(names),
                fits_none=labels is not None and not names,
                is_check=self.is_check(row),
                remark=remark,
            )
            self.ledger.record(answer)
            return self.progress.last_step

    def edit_classes(self, revision: int, edit_of: Callable[[Classes], ClassEdit]) -> Step | None:
        with self._changing(revision):
            self.ledger.record(edit_of(self.progress.classes))
            return self.progress.last_step

    def undo(self, revision: int) -> Step:
        """Take back the last answer or edit, and return it."""
        with self._changing(revision):
            step = self.progress.last_step
            if not step:
                raise ChisimError("There is nothing to undo.")
            self.ledger.record(step.undo)
        return step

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
        skipped = filter(progress.is_skipped, progress.asked)
        candidates = self._choosable[~np.isin(self._choosable, [*labels, *skipped])]
        self._queue = self.collection.choose(_QUEUE, candidates, labels, progress.classes).tolist()

    def _learn(self) -> None:
        self._learn_present(should_stop=lambda: self._learning.is_interrupted)

    def _learn_present(self, should_stop: Callable[[], bool]) -> None:
        progress = self.progress
        self.learner.learn(progress.training_labels(), progress.classes, should_stop)
