"""Which digit key gives each class. A class keeps its key, whatever happens to the others."""

from collections.abc import Iterable

from chisim_cli.annotate.journal import Answers, ClassEdit
from chisim_cli.annotate.ledger import Ledger
from chisim_cli.files.documents.labels import label_form


def digit_keys(ledger: Ledger) -> dict[str, str]:
    """Return the class of each digit that has one.

    The digits follow from the journal, so they are the same in every tab and every sitting.
    """
    progress, collection = ledger.progress, ledger.collection
    keys = _Keys()
    keys.add([*collection.named, *collection.input_classes])
    for position, event in enumerate(ledger.events):
        if position in progress.undone:
            continue
        if isinstance(event, ClassEdit):
            keys.edit(event)
        elif isinstance(event, Answers):
            keys.add(name for mark in event.marks if mark.action == "label" for name in mark.labels)
    keys.keep_only(progress.classes)  # the classes file may have changed too
    keys.add(progress.classes)
    return {digit: name for name in progress.classes if (digit := keys.digits[label_form(name)])}


class _Keys:
    def __init__(self) -> None:
        self.digits: dict[str, str | None] = {}  # by the `label_form` of the class's name
        # A digit that becomes free goes to the end, as the fingers still know it for its old class.
        self._free = list("1234567890")

    def add(self, names: Iterable[str]) -> None:
        for form in map(label_form, dict.fromkeys(names)):
            if form not in self.digits:
                self.digits[form] = self._free.pop(0) if self._free else None

    def edit(self, edit: ClassEdit) -> None:
        old = label_form(edit.old_name or edit.name)
        new = label_form(edit.name)
        if old in self.digits and new not in self.digits:
            self.digits[new] = self.digits.pop(old)
        elif old != new or edit.how == "delete":
            self._remove(old)
        if edit.how != "delete":
            self.add([edit.name])

    def keep_only(self, names: Iterable[str]) -> None:
        kept = set(map(label_form, names))
        for form in [form for form in self.digits if form not in kept]:
            self._remove(form)

    def _remove(self, form: str) -> None:
        """Forget a class. Its digit goes to a class that has none, or else becomes free."""
        if digit := self.digits.pop(form, None):
            if heir := next((other for other, own in self.digits.items() if own is None), None):
                self.digits[heir] = digit
            else:
                self._free.append(digit)
