"""The documents that are being labelled, and the models that learn from any labels of them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from chisim_cli.analysis.choosing import Adviser, Guessed
from chisim_cli.annotate.grouping import UNGROUPED
from chisim_cli.annotate.identities import Identities
from chisim_cli.annotate.journal import Remark
from chisim_cli.base.arrays import Array, Rows, label_matrix
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.strings import squeeze
from chisim_cli.classifier.estimator import TextClassifier
from chisim_cli.classifier.examples import NO_LABEL
from chisim_cli.classifier.given_guesses import GivenGuesses, probabilities_from, standardised_ranks
from chisim_cli.features.archive import Archive
from chisim_cli.features.class_names import texts_of_classes
from chisim_cli.files.documents.columns import cell_text, is_blank
from chisim_cli.files.documents.dataset import require_few_classes
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.draws import CHANCE, DRAWN, RANDOM, is_representative
from chisim_cli.files.documents.guesses import (
    GuessMatcher,
    classes_of_guesses,
    confidences_of,
    has_several_guesses,
    with_matched_guesses,
)
from chisim_cli.files.documents.labels import (
    FLAGS,
    NONE_APPLIES,
    label_form,
    merge_spellings,
    spelled_as,
)
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.writers.escaping import spreadsheet_text
from chisim_cli.jobs.reading import Reading, print_notes
from chisim_cli.jobs.settings import Learning, classifier_settings
from chisim_cli.jobs.subsets import By, Subsets, cells_of

LabelSet = frozenset[str] | None  # None is unlabelled, and an empty set says that none applies
LabelsByRow = Mapping[int, frozenset[str]]
Classes = Mapping[str, str]  # each class's description by its name

REMARK_COLUMNS = ("unsure", "unsure_note")

_NO_REMARK = Remark()

# This bounds the time of a refit: the quick model guesses the classes of so many unlabelled texts.
_MOST_GUESSED = 3000


class Collection:
    """The input of `label`, read once, with the settings of its models."""

    def __init__(
        self, path: Source, reading: Reading, learning: Learning, by: By = UNGROUPED
    ) -> None:
        self.path = path
        self.reading = reading
        self.learning = learning
        self._settings = classifier_settings(path, reading, learning)
        self.seed = self._settings.seed
        self.named = self._settings.classes  # by the classes file
        self.columns = replace(self._settings.dataset.columns(), labels_optional=True)
        file = DocumentFile(path, self.columns)
        documents, merges = merge_spellings(file.all())
        self.documents = spelled_as(documents, self.named) if self.named else documents
        self.layout = _without_own_drawn(file.layout, self.documents)
        self.is_folder = file.is_folder
        self.other_columns = file.other_columns
        print_notes(path, file.notes() + merges)

        archive = Archive([document.text for document in self.documents])
        self.archive = archive.for_learning(self._settings.keep_boilerplate)
        print_notes(path, self.archive.distinct.passages.notes())
        if not self.archive.distinct.words.ids.size:
            raise ChisimError(f"{path} has no document with any words")
        has_names = file.is_folder or file.layout.id is not None
        self.identities = Identities(self.documents, self.layout, has_names)
        self._file = file
        self.group(by)
        # The labels that the input itself has, by row.
        self.given = {row: x.labels for row, x in enumerate(self.documents) if x.is_labelled}

        self.input_classes = sorted(set().union(*self.given.values()))
        if self.has_flag_columns:
            self.input_classes = self.layout.names(self.layout.labels)
        require_few_classes(len(self.input_classes), self.documents, str(path))
        self.multilabel = (
            any(len(x.labels) > 1 or x.fits_no_label for x in self.documents)
            or bool(self.columns.label_separator)
            or self.has_flag_columns
            or (not self.given and has_several_guesses(self.documents, separator=None))
        )
        self._last_chosen = np.arange(0)
        if self.has_guesses:
            self._check_guesses()

    def group(self, by: By) -> None:
        """Find the tickets of each group of `--by`, in an order that no sorting changes."""
        positions = by.positions_in(self._file)
        subsets = Subsets.of([cells_of(x, positions) for x in self.documents], by)
        tickets = self.identities.tickets
        groups = subsets.rows.values() if by.columns else ()
        self.by = by
        self.groups = sorted(sorted(tickets[row] for row in rows) for rows in groups)

    def _check_guesses(self) -> None:
        """Say how many guesses name a class. If the input has too few classes, they add theirs."""
        separator = self.columns.label_separator
        classes = list(self.named or self.input_classes)
        guessed = classes_of_guesses(self.documents, separator) if len(classes) < 2 else []
        known = set(map(label_form, classes))
        if known <= set(map(label_form, guessed)):
            classes += [name for name in guessed if label_form(name) not in known]
            self.input_classes = sorted(classes)
        if not classes:
            raise ChisimError(
                f"{self.path}: the guesses make no class. Is that the right column? If so, give"
                " --classes FILE"
            )
        _, notes = with_matched_guesses(
            self.documents,
            classes,
            multilabel=self.multilabel,
            separator=separator,
            source=self.path,
        )
        print_notes(self.path, notes)

    @property
    def has_guesses(self) -> bool:
        return self.layout.guess is not None

    @property
    def guess_columns(self) -> list[str]:
        """The names of the columns that `guess_cells` reads."""
        return self.layout.names(self.layout.guess_positions)

    def guess_cells(self, row: int) -> list[Any]:
        """Return a row's guess and its confidence, as they were written."""
        cells = self.layout.row(self.documents[row])
        return [cells[position] for position in self.layout.guess_positions]

    @property
    def has_flag_columns(self) -> bool:
        """Whether each class is a 0/1 column."""
        return len(self.layout.labels) > 1

    @cached_property
    def rows(self) -> Rows:
        """The originals that have a text, in the order of their hashes: a random one."""
        originals = [
            row for row in set(self.identities.original) if self.documents[row].text.strip()
        ]
        return np.array(sorted(originals, key=lambda row: (self.identities.texts[row], row)))

    def remark_in_input(self, row: int) -> Remark:
        """Return the remark that the input has for a row, as it may if it is a labelled file."""
        if REMARK_COLUMNS[0] not in self.other_columns:
            return _NO_REMARK
        return remark_in(dict(zip(self.other_columns, self.documents[row].others, strict=True)))

    def class_name(self, typed: str, classes: Classes) -> str:
        """Return the class that was typed, in its own spelling, or else a valid new name."""
        name = squeeze(typed)
        for known in classes:
            if label_form(known) == label_form(name):
                return known
        columns = [x for i, x in enumerate(self.layout.header) if i not in self.layout.labels]
        is_taken = name.casefold() in (DRAWN, CHANCE, *map(str.casefold, columns))
        if self.has_flag_columns and is_taken:
            raise ChisimError(f"Each class is a column here, and '{name}' is taken.")
        separator = self.columns.label_separator
        if not name or name == NONE_APPLIES or (separator and separator in name):
            raise ChisimError(f"'{name}' would not be read back as one label: try another name.")
        return name

    @cached_property
    def _adviser(self) -> Adviser:
        return self._classifier(self.named).adviser(self.archive)

    def choose(
        self,
        count: int,
        candidates: Rows,
        labels: LabelsByRow,
        classes: Classes,
        typical: LabelsByRow,
    ) -> Rows:
        """Return `count` of the candidates, those that are most worth labelling first.

        Guesses are judged by the `typical` labels, since the chosen ones are where they fail.
        """
        # The model sees only words, so of the texts that have the same words it needs only one.
        distinct_row = self.archive.rows
        known = {distinct_row[row]: own for row, own in labels.items()}
        fresh, firsts = np.unique(distinct_row[candidates], return_index=True)
        is_useful = ~np.isin(fresh, list(known)) & (self.archive.distinct.words.lengths[fresh] > 0)
        chosen = fresh[is_useful]
        if len(chosen) > 1:
            chosen = self._adviser.choose(
                count,
                chosen,
                labelled=np.array(list(known), int),
                labels=label_matrix(list(known.values()), sorted(classes)),
                class_texts=self._class_texts(classes),
                guessed=self._guessed(
                    {distinct_row[x]: own for x, own in typical.items()}, sorted(classes)
                ),
                rng=np.random.default_rng([self._settings.seed, len(known)]),
            )
        best = candidates[firsts[np.searchsorted(fresh, chosen)]]
        self._last_chosen = np.append(best, candidates[~np.isin(candidates, best)])[:count]
        return self._last_chosen

    def _guessed(self, known: LabelsByRow, classes: list[str]) -> Guessed | None:
        """Return what the guesses say of each distinct text, in view of the `known` labels."""
        if not self.has_guesses or len(classes) < 2:
            return None
        _, firsts = np.unique(self.archive.rows, return_index=True)
        guesses = GivenGuesses(
            label_matrix(self._guesses(firsts, classes), classes),
            standardised_ranks(self._confidence[firsts]),
        )
        checked = [row for row in known if guesses.classes[row].any()]
        labels = label_matrix([known[row] for row in checked], classes)
        of_checked = guesses.select(np.array(checked, int))
        return Guessed(
            guesses.classes, probabilities_from(guesses, of_checked, labels, self.multilabel)
        )

    def _guesses(self, rows: Rows, classes: Iterable[str]) -> list[list[str]]:
        """Return the classes that those rows' guesses name. Classes change, so this is not kept."""
        match = GuessMatcher(list(classes), self.multilabel, self.columns.label_separator)
        return [sorted(match(self.documents[row].guess)) for row in rows.tolist()]

    @cached_property
    def _confidence(self) -> Array:
        return confidences_of(self.documents)

    def quick_model(
        self, labels: LabelsByRow, classes: Classes, rows: Rows, n_folds: int = 0
    ) -> TextClassifier | None:
        """Fit a model for suggestions to those rows. It is None until two classes are known.

        With folds, it can also answer its own texts as if it had not seen them.
        """
        class_texts = self._class_texts(classes)
        if class_texts or self.has_guesses:
            # Features are counted once for all texts, or each new label would have them recounted.
            distinct = self.archive.distinct
            distinct.views(np.arange(len(distinct)), class_texts)
            is_labelled = np.isin(rows, list(labels))
            unlabelled = rows[~is_labelled]
            if self.has_guesses:  # else it would suggest the very guesses that are in doubt
                unlabelled = np.setdiff1d(unlabelled, self._last_chosen)
            by_hash = unlabelled[np.argsort(self.archive.rows[unlabelled], kind="stable")]
            rows = np.union1d(rows[is_labelled], by_hash[:_MOST_GUESSED])
        classifier = self._classifier(classes).set_params(calibration_folds=n_folds)
        drawn = [RANDOM] * len(rows) if n_folds else None
        return self._fitted(classifier, labels, classes, rows, drawn)

    def full_model(
        self, labels: LabelsByRow, classes: Classes, drawn: Mapping[int, str]
    ) -> TextClassifier | None:
        """Fit the model that `train` would make of the labelled file."""
        rows = np.flatnonzero([bool(document.text) for document in self.documents])
        return self._fitted(
            self._classifier(classes), labels, classes, rows, list(map(drawn.get, rows.tolist()))
        )

    def _fitted(
        self,
        classifier: TextClassifier,
        labels: LabelsByRow,
        classes: Classes,
        rows: Rows,
        drawn: Any,
    ) -> TextClassifier | None:
        lists = [
            (sorted(labels[row]) or NO_LABEL) if row in labels else [] for row in rows.tolist()
        ]
        guesses = self._guesses(rows, classes) if self.has_guesses else []
        # A guess makes a class only where there are no labels at all.
        has_labels = any(row in labels for row in rows.tolist())
        known = classifier.classes or set().union(*(lists if has_labels else guesses))
        if not lists or len(known) < 2:
            return None

        def as_given(of_rows: list[Any]) -> list[Any]:
            return of_rows if self.multilabel else [own[0] if own else None for own in of_rows]

        return classifier.fit(
            self.archive[rows],
            as_given(lists),
            drawn=drawn,
            guesses=as_given(guesses) if guesses else None,
            guess_confidence=self._confidence[rows] if guesses else None,
        )

    def _class_texts(self, classes: Classes) -> list[str]:
        """Return each class's name with its description, if there is a classes file."""
        has_names = bool(self.named) and len(classes) > 1
        texts = texts_of_classes(classes)
        return [texts[name] for name in sorted(classes)] if has_names else []

    def _classifier(self, classes: Classes) -> TextClassifier:
        classifier = TextClassifier(**self._settings.parameters)
        if self.named:
            classifier.set_params(classes=dict(sorted(classes.items())))
        return classifier


def representative(labels: LabelsByRow, drawn: Mapping[int, str]) -> LabelsByRow:
    """Return those of the labels that can stand for the archive, by how each row was drawn."""
    return dict(compress(labels.items(), is_representative([drawn[row] for row in labels])))


def remark_in(cells: Mapping[str, Any]) -> Remark:
    """Read the remark in a row's cells, which are given by the names of their columns."""
    unsure, note = (cell_text(cells.get(name)) for name in REMARK_COLUMNS)
    is_guarded = note.startswith("'") and spreadsheet_text(note[1:]) == note
    return Remark(
        is_unsure=FLAGS.get(unsure.casefold(), True), note=note[1:] if is_guarded else note
    )


def _without_own_drawn(layout: Layout, documents: list[Document]) -> Layout:
    """Leave a column `drawn` alone if it has other values than ours: it is the user's own."""
    if layout.drawn is None:
        return layout
    at = layout.other_positions.index(layout.drawn)
    is_ours = all(document.drawn or is_blank(document.others[at]) for document in documents)
    return layout if is_ours else replace(layout, drawn=None, chance=None)
