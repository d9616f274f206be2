"""Which digit key gives each class. A key never passes from one class to another."""

from collections.abc import Iterable

from chisim_cli.annotate.journal import Answers, ClassEdit
from chisim_cli.annotate.ledger import Ledger
from chisim_cli.files.documents.labels import label_form


def digit_keys(ledger: Ledger) -> dict[str, str | None]:
    """Return the class of each digit that was given out, or None if that class is gone.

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
    keys.add(progress.classes)
    name_of_form = {label_form(name): name for name in progress.classes}
    return {
        digit: name_of_form.get(form) if form else None
        for digit, form in zip("1234567890", keys.forms, strict=False)
    }


class _Keys:
    """The `label_form` of each class, in the order of the digits.

    A class that goes leaves a gap, since the fingers still know its digit.
    """

    def __init__(self) -> None:
        self.forms: list[str | None] = []

    def add(self, names: Iterable[str]) -> None:
        self.forms += [x for x in dict.fromkeys(map(label_form, names)) if x not in self.forms]

    def edit(self, edit: ClassEdit) -> None:
        old = label_form(edit.old_name or edit.name)
        new = label_form(edit.name)
        if old in self.forms and (old != new or edit.how == "delete"):
            self.forms[self.forms.index(old)] = None if new in self.forms else new
        if edit.how != "delete":
            self.add([edit.name])
