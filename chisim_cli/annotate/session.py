"""One sitting at the page: which document comes next, and what each answer sets going."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from chisim_cli.annotate.background import Background
from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.journal import Answer, ClassEdit, Event, Journal, Undo
from chisim_cli.annotate.learner import Learner
from chisim_cli.annotate.outputs import Outputs
from chisim_cli.annotate.progress import Progress
from chisim_cli.apply.answers import answer_documents
from chisim_cli.apply.labelling import AnswerOptions, ModelLabeller
from chisim_cli.apply.model_file.store import save_model
from chisim_cli.corpora.documents import squeeze, text_key
from chisim_cli.corpora.labels import label_form, parse_labels
from chisim_cli.errors import ChisimError
from chisim_cli.report.answers import write_file
from chisim_cli.report.escaping import spreadsheet_text

CHECK_EVERY = 5  # questions
_MOST_CHECKS = 1000
_QUEUE = 25  # documents chosen in advance, so that none has to be waited for


class StaleError(ChisimError):
    """A change was made in view of a state that another tab has changed since."""


class Session:
    def __init__(self, collection: Collection, outputs: Outputs) -> None:
        self.collection = collection
        self.outputs = outputs
        self._journal = Journal(outputs.journal)
        self._changing = threading.Lock()
        self._hash_of = {row: text_key(x).hex()[:32] for row, x in collection.first_of.items()}
        self._row_of = {text: row for row, text in self._hash_of.items()}
        self.progress = self._replayed()

        # Set aside before any choosing, or the checks would be the documents that it passed over.
        unlabelled = np.setdiff1d(collection.rows, list(collection.given))
        drawn = unlabelled[: min(len(unlabelled) // CHECK_EVERY, _MOST_CHECKS)].tolist()
        trained_on = self.progress.answers.keys() - self.progress.checks
        self.held_out = sorted(set(drawn) - trained_on | self.progress.checks)
        self._choosable = np.setdiff1d(unlabelled, self.held_out)

        self.learner = Learner(collection, np.array(self.held_out, int))
        self._queue: list[int] = []
        self._choose()
        self._learn_present(should_stop=lambda: True)
        self._write()
        self._chooser = Background(self._choose, rest=0)
        self._learning = Background(self._learn, rest=0.5)
        self._writer = Background(self._write, rest=5)
        self._learning.wake()

    @property
    def revision(self) -> int:
        return len(self._journal.events)

    @property
    def is_busy(self) -> bool:
        return self._learning.is_busy or self._chooser.is_busy

    @property
    def problems(self) -> list[str]:
        workers = self._chooser, self._learning, self._writer
        return [worker.problem for worker in workers if worker.problem]

    def next_row(self) -> int | None:
        """Of the text to ask about, if any is left."""
        answers = self.progress.answers
        check = next((row for row in self.held_out if row not in answers), None)
        if check is not None and len(self.progress.checks) < (len(answers) + 1) // CHECK_EVERY:
            return check
        chosen = [*self._queue, *self._choosable.tolist()]  # the rest if answers outran the queue
        return next((row for row in chosen if row not in answers), check)

    def answer(self, revision: int, row: int, labels: Sequence[str]) -> None:
        """With no labels, skip the text. A label that is no class yet becomes one."""
        if row not in self._hash_of:
            raise ChisimError("There is no such document.")
        names = sorted({self._class_name(label) for label in labels})
        if len(names) > 1 and not self.collection.multilabel:
            raise ChisimError("A document has one label here.")
        is_check = row in self.held_out
        self._record(revision, Answer(text=self._hash_of[row], labels=names, is_check=is_check))

    def edit_class(self, revision: int, name: str, description: str, old_name: str | None) -> None:
        """Add a class; or give the class `old_name` that name and description."""
        if old_name is not None and old_name not in self.progress.classes:
            raise ChisimError(f"There is no class '{old_name}'.")
        existing = self._class_name(name)
        if existing in self.progress.classes and existing != old_name:
            raise ChisimError(f"There is a class '{existing}' already.")
        edit = ClassEdit(name=squeeze(name), description=squeeze(description), old_name=old_name)
        self._record(revision, edit)

    def undo(self, revision: int) -> int | None:
        """Take back the last answer or edit. Returns the row of the text, if it was an answer."""
        if not self.progress.standing:
            raise ChisimError("There is nothing to undo.")
        last = self.progress.standing[-1]
        self._record(revision, Undo())
        return self._row_of.get(last.text) if isinstance(last, Answer) else None

    def write_model(self) -> None:
        """The model of all answers so far but the checks, and its answers for all documents."""
        self._learn_present(should_stop=lambda: True)
        saved = self.learner.saved(self.progress.check_labels())
        if saved is None:
            raise ChisimError("A model needs labelled documents of two classes.")
        save_model(self.outputs.model, saved)
        labeller = ModelLabeller(saved.model, AnswerOptions())
        collection = self.collection
        sheet = answer_documents(collection.documents, collection.other_columns, labeller)
        write_file(sheet, self.outputs.predictions, form=None, title="Predictions")

    def close(self) -> None:
        try:
            self._writer.stop()
            self._write()
        finally:
            self._chooser.stop()
            self._learning.stop()
            self._journal.close()

    def _class_name(self, typed: str) -> str:
        """In the spelling of the class that it names, if it names one."""
        name = squeeze(typed)
        for known in self.progress.classes:
            if label_form(known) == label_form(name):
                return known
        separator = self.collection.config.dataset.label_separator
        if len(self.collection.file_layout.labels) > 1:
            raise ChisimError("Here the classes are the file's 0/1 columns, and cannot change.")
        if parse_labels(name, separator) != {name} or spreadsheet_text(name) != name:
            raise ChisimError(f"'{name}' would not be read back as one label: try another name.")
        return name

    def _record(self, revision: int, event: Event) -> None:
        with self._changing:
            if revision != self.revision:
                raise StaleError("Not saved: another tab has made changes, which are now shown.")
            self._journal.append(event)
            self.progress = self._replayed()
        for worker in (self._chooser, self._learning, self._writer):
            worker.wake()

    def _replayed(self) -> Progress:
        return Progress.of(self._journal.events, self.collection.classes, self._row_of)

    def _choose(self) -> None:
        progress = self.progress
        candidates = np.setdiff1d(self._choosable, list(progress.answers))
        labels = progress.training_labels(self.collection.given)
        self._queue = self.collection.choose(_QUEUE, candidates, labels, progress.classes).tolist()

    def _learn(self) -> None:
        self._learn_present(should_stop=lambda: self._learning.is_interrupted)

    def _learn_present(self, should_stop: Callable[[], bool]) -> None:
        progress = self.progress
        labels = progress.training_labels(self.collection.given)
        self.learner.learn(labels, progress.classes, should_stop)

    def _write(self) -> None:
        progress = self.progress
        sheet = self.collection.labelled_sheet(progress.answers, progress.renamed)
        self.outputs.write_labelled(sheet)
