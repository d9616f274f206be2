"""The classes and answers that a journal's events add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from chisim_cli.annotate.journal import Answer, ClassEdit, Event, Undo


@dataclass
class Progress:
    """Texts are known by their rows. It is built anew after each event, and then only read."""

    classes: dict[str, str]  # each one's description
    renamed: dict[str, str]  # the present name of each class that the file or --classes has
    answers: dict[int, frozenset[str]] = field(default_factory=dict)  # the latest last
    checks: set[int] = field(default_factory=set)  # those of them that were drawn at random
    standing: list[Answer | ClassEdit] = field(default_factory=list)  # the events not undone

    @classmethod
    def of(
        cls, events: Sequence[Event], classes: Mapping[str, str], row_of: Mapping[str, int]
    ) -> "Progress":
        """`row_of` has each text's row by its hash. Answers for other texts are passed over."""
        progress = cls(dict(classes), {name: name for name in classes})
        for event in events:
            if isinstance(event, Undo):
                del progress.standing[-1:]
            else:
                progress.standing.append(event)
        for event in progress.standing:
            if isinstance(event, ClassEdit):
                progress._edit_class(event)
            elif event.text in row_of:
                progress._answer(row_of[event.text], event)
        return progress

    def _answer(self, row: int, answer: Answer) -> None:
        self.answers.pop(row, None)
        self.answers[row] = frozenset(answer.labels)
        if answer.is_check:
            self.checks.add(row)
        for label in answer.labels:
            self.classes.setdefault(label, "")

    def _edit_class(self, edit: ClassEdit) -> None:
        def new_name(name: str) -> str:
            return edit.name if name == edit.old_name else name

        self.classes = {new_name(name): text for name, text in self.classes.items()}
        self.classes[edit.name] = edit.description
        if edit.old_name:
            self.renamed = {first: new_name(name) for first, name in self.renamed.items()}
            self.answers = {row: frozenset(map(new_name, own)) for row, own in self.answers.items()}

    def training_labels(self, given: Mapping[int, frozenset[str]]) -> dict[int, frozenset[str]]:
        """The file's own, and then the answers that are no checks."""
        labels = {row: frozenset(self.renamed[x] for x in own) for row, own in given.items()}
        labels |= {row: own for row, own in self.answers.items() if own}
        return {row: own for row, own in labels.items() if row not in self.checks}

    def check_labels(self) -> dict[int, frozenset[str]]:
        return {row: self.answers[row] for row in sorted(self.checks) if self.answers[row]}
