"""`label --answers`: a filled-in list goes into the journal, as the page's answers do."""

from collections.abc import Iterator
from pathlib import Path

from chisim_cli.annotate.class_names import class_name
from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.journal.events import Answer
from chisim_cli.annotate.journal.ledger import Ledger
from chisim_cli.annotate.lists.filled_list import Entry, read_list
from chisim_cli.errors import ChisimError, listed, nearest_name
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.files.documents.labels import as_classes, parse_labels
from chisim_cli.files.storage import digest
from chisim_cli.strings import excerpt

_MOST_CONFLICTS = 50  # that are shown


class AnswerList:
    """It is known by its documents, so it stays the same list while it is filled in."""

    def __init__(self, path: Path, collection: Collection) -> None:
        self._path = path
        entries = read_list(path, collection)
        answered = [entry for entry in entries if entry.document.is_labelled]
        if not answered:
            raise ChisimError(f"{path}: the column `label` is empty: fill it in first")
        self._answered = [(entry.row, entry) for entry in answered if entry.row is not None]
        if not self._answered:
            raise ChisimError(f"{path} is about other documents than {collection.path}")
        self._lost = [entry.name for entry in answered if entry.row is None]
        spellings = collection.identities.spellings
        self._key = digest(sorted({spellings[x.row] for x in entries if x.row is not None}))[:16]
        self._n_blank = len(entries) - len(answered)

    def take_into(self, ledger: Ledger) -> list[str]:
        """All of it or nothing. Returns notes on what it did."""
        progress = ledger.progress
        original = ledger.collection.identities.original
        answers = []
        conflicts = []
        n_known = 0
        for row, entry, labels in self._labelled(ledger):
            present = progress.labels_of(row)
            taken = progress.listed.get((self._key, original[row]))
            is_repeat = taken is not None and set(map(progress.present_name, taken)) == labels
            if present is not None and present != labels:
                conflicts.append(_conflict(entry, labels, present, is_repeat))
            is_check = entry.document.drawn == RANDOM
            is_known = present == labels and (not is_check or original[row] in progress.checks)
            if is_repeat or is_known:
                n_known += 1
                continue
            about = ledger.about_copies(row)
            about |= {"labels": sorted(labels), "fits_none": not labels}
            answers.append(Answer(**about, is_check=is_check, list_key=self._key))
        ledger.record(*answers)
        new_classes = ledger.progress.classes.keys() - progress.classes.keys()
        return list(self._notes(len(answers), n_known, sorted(new_classes), conflicts))

    def _labelled(self, ledger: Ledger) -> list[tuple[int, Entry, frozenset[str]]]:
        """Rows with their classes, one of each set of copies."""
        classes = dict(ledger.progress.classes)
        by_original: dict[int, tuple[int, Entry, frozenset[str]]] = {}
        for row, entry in self._answered:
            try:
                labels = _classes_of(entry.document.labels, classes, ledger)
            except ChisimError as error:
                raise ChisimError(f"{self._path}, document {entry.name}: {error}") from error
            classes |= dict.fromkeys(labels - classes.keys(), "")
            original = ledger.collection.identities.original[row]
            _, first, earlier = by_original.setdefault(original, (row, entry, labels))
            if earlier != labels:
                raise ChisimError(
                    f"{self._path}: documents {first.name} and {entry.name} have the same text,"
                    " but different labels: keep one of them"
                )
        return list(by_original.values())

    def _notes(
        self, n_taken: int, n_known: int, new_classes: list[str], conflicts: list[str]
    ) -> Iterator[str]:
        counts = {"taken in before": n_known, "without a label": self._n_blank}
        others = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        yield f"{n_taken:,} answer(s) taken in{others}"
        if new_classes:
            yield f"new classes: {listed(map(repr, new_classes))}"
        if self._lost:
            yield f"Warning: not in the input, so left out: document {listed(self._lost, 10)}"
        yield from conflicts[:_MOST_CONFLICTS]
        if len(conflicts) > _MOST_CONFLICTS:
            yield f"{len(conflicts) - _MOST_CONFLICTS:,} more conflicts"


def _classes_of(cells: frozenset[str], classes: dict[str, str], ledger: Ledger) -> frozenset[str]:
    collection = ledger.collection
    typed = parse_labels(list(as_classes(cells, classes)), collection.columns.label_separator)
    present = map(ledger.progress.present_name, typed)
    labels = frozenset(class_name(name, classes, collection) for name in present)
    if len(labels) != 1 and not collection.multilabel:
        raise ChisimError("it has several labels, or none: give --label-separator ';'")
    # Nothing in a spreadsheet shows that a slip of the finger has made a class.
    for name in labels - classes.keys() if collection.named else ():
        raise ChisimError(f"the classes file has no '{name}'; {nearest_name(name, classes)}")
    return labels


def _conflict(
    entry: Entry, labels: frozenset[str], present: frozenset[str], is_repeat: bool
) -> str:
    of_list, of_journal = (repr(";".join(sorted(own))) for own in (labels, present))
    outcome = f"{of_list} replaces the earlier answer {of_journal}"
    if is_repeat:
        outcome = f"the later answer {of_journal} stays, not {of_list}"
    return f"conflict in document {entry.name}: {outcome}: {excerpt(entry.document.text, 50)!r}"
