"""The documents that are being labelled, and the model that learns from any labels of them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from chisim_cli.apply.answers import tell
from chisim_cli.apply.settings import require_model
from chisim_cli.apply.training import training_config
from chisim_cli.arrays import Rows
from chisim_cli.config.options import Options
from chisim_cli.corpora.documents import Document
from chisim_cli.corpora.labels import merge_spellings, spelled_as
from chisim_cli.corpora.layout import Layout
from chisim_cli.corpora.sheet import Sheet
from chisim_cli.corpora.user_files import DocumentFile
from chisim_cli.errors import ChisimError
from chisim_cli.experiment.choosing import require_few_classes
from chisim_cli.experiment.pipelines import build_pipeline, descriptions_of
from chisim_cli.label_matrices import label_matrix
from chisim_cli.models.choosing.adviser import Adviser
from chisim_cli.models.classifier.class_names import class_text
from chisim_cli.models.classifier.estimator import TextClassifier
from chisim_cli.models.classifier.examples import NO_LABEL
from chisim_cli.models.reading.archive import Archive

LabelsByText = Mapping[int, frozenset[str]]  # by the text's row in `archive.distinct`
Classes = Mapping[str, str]  # each class's description by its name


class Collection:
    """Equal texts are one text, which is asked about once and has one set of labels."""

    def __init__(self, path: Path, options: Options) -> None:
        self.path = path
        self.config = training_config(path, options, unlabelled=())
        require_model(self.config, "cannot choose documents")
        self._spec = self.config.only_method[1]
        self.named: Classes = self._spec.get("classes") or {}
        file = DocumentFile(path, replace(self.config.dataset.columns(), labels_optional=True))
        documents, merges = merge_spellings(file.all())
        self.documents = spelled_as(documents, self.named) if self.named else documents
        self.file_layout = file.layout
        self._is_folder = file.is_folder
        self.other_columns = file.other_columns
        tell(path, file.notes() + merges)

        self.archive = Archive([document.text for document in self.documents])
        self.first_of: dict[int, Document] = {}  # of each text that has words
        self.given: dict[int, frozenset[str]] = {}  # the file's own labels
        lengths = self.archive.distinct.words.lengths
        for row, document in zip(self.archive.rows.tolist(), self.documents, strict=True):
            if lengths[row]:
                self.first_of.setdefault(row, document)
            if lengths[row] and document.is_labelled:
                self.given.setdefault(row, document.labels)
        if not self.first_of:
            raise ChisimError(f"{path} has no document with any words")

        found = sorted({label for document in self.documents for label in document.labels})
        require_few_classes(len(found), self.documents, str(path))
        if self.named:
            descriptions_of(found, dict(self.named))
        self.classes = dict.fromkeys(found, "") | dict(self.named)
        self.multilabel = (
            any(len(document.labels) > 1 for document in self.documents)
            or bool(self.config.dataset.label_separator)
            or len(file.layout.labels) > 1
        )

    @property
    def rows(self) -> Rows:
        """Of the texts that can be asked about, in the order of their hashes: a random one."""
        return np.array(sorted(self.first_of))

    @cached_property
    def _adviser(self) -> Adviser:
        return Adviser(self.archive, self._classifier(self.classes).space_settings())

    def choose(self, count: int, candidates: Rows, labels: LabelsByText, classes: Classes) -> Rows:
        """Those of the candidates that are most worth labelling, the best first."""
        if len(candidates) < 2:
            return candidates[:count]
        names = sorted(classes)
        has_names = bool(self.named) and len(names) > 1
        return self._adviser.choose(
            count,
            candidates,
            labelled=np.array(list(labels), int),
            labels=label_matrix(list(labels.values()), names),
            class_texts=[class_text(name, classes[name]) for name in names] if has_names else (),
            rng=np.random.default_rng([self.config.protocol.seed, len(labels)]),
        )

    def fit(self, labels: LabelsByText, classes: Classes, rows: Rows) -> TextClassifier | None:
        """To those texts, with or without labels. None while fewer than two classes are known."""
        known = classes if self.named else set().union(*labels.values())
        if len(known) < 2:
            return None
        lists = [
            (sorted(labels[row]) or NO_LABEL) if row in labels else [] for row in rows.tolist()
        ]
        y = lists if self.multilabel else [own[0] if own else None for own in lists]
        return self._classifier(classes).fit(self.texts(rows), y)

    def texts(self, rows: Rows) -> Archive:
        return self.archive[self._position_of_row[rows]]

    @cached_property
    def _position_of_row(self) -> Rows:
        return np.unique(self.archive.rows, return_index=True)[1]

    def _classifier(self, classes: Classes) -> TextClassifier:
        # Chosen documents are the hardest, so folds of them would say little of the others.
        spec = self._spec | {"calibration_folds": 0}
        if self.named:
            spec["classes"] = dict(classes)
        return build_pipeline(spec, None, sorted(classes), self.config.protocol.seed).method

    def labelled_sheet(self, answers: LabelsByText, renamed: Mapping[str, str]) -> Sheet:
        """The file's rows with the answers as labels. A row without an answer keeps its own."""
        layout = self._output_layout()
        rows = []
        for row, document in zip(self.archive.rows.tolist(), self.documents, strict=True):
            labels = answers.get(row) or {renamed.get(label, label) for label in document.labels}
            if self._is_folder:
                document = replace(document, others=(document.name,))
            if labels:
                rows.append(
                    layout.relabelled(document, labels, self.config.dataset.label_separator)
                )
            else:
                rows.append(layout.row(document))
        return Sheet(layout.header, rows)

    def _output_layout(self) -> Layout:
        layout = (
            Layout(["file", "text"], text=1, labels=[]) if self._is_folder else self.file_layout
        )
        if layout.labels:
            return layout
        layout = layout.with_column("label")
        return replace(layout, labels=[layout.header.index("label")])
