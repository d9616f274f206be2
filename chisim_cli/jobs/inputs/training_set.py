"""A user's labelled documents, and the method that is to learn from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.arrays import Array, Labels, Rows
from chisim_cli.experiments.config.schema import Config, Dataset
from chisim_cli.experiments.protocols.choosing import choose_documents, read_files
from chisim_cli.experiments.protocols.datasets import Texts, group_numbers
from chisim_cli.experiments.protocols.fitting import Trial
from chisim_cli.experiments.protocols.pipelines import Pipeline, build_vectorizer, descriptions_of
from chisim_cli.experiments.protocols.splits import Split, require_classes
from chisim_cli.experiments.protocols.tasks import CLASSIFICATION, MULTILABEL, Classification
from chisim_cli.experiments.registry import MethodSpec, method_of
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.labels import spelled_as
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.model_file.store import Saved
from chisim_cli.jobs.answers.rows import read_texts, tell
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.settings import method_config, refuse_dataset_keys, require_model
from chisim_cli.jobs.inputs.training_documents import as_given, conflict_notes, sampled_and_merged
from chisim_cli.label_matrices import alphabetical, label_matrix


def training_config(data: Path, options: Options, unlabelled: Sequence[Path]) -> Config:
    config = method_config(data, [CLASSIFICATION, MULTILABEL], options)
    refuse_dataset_keys(options, ["headers"], "it is for the 20 Newsgroups corpus")
    refuse_dataset_keys(options, ["keep_repeats"], "a repeated text is learned from once")
    if unlabelled:
        require_model(config, "learns nothing from unlabelled texts")
    return config


@dataclass(frozen=True, kw_only=True)
class Training:
    config: Config
    task: Classification
    layout: Layout  # of the file
    documents: list[Document]  # the labelled ones
    classes: list[str]
    descriptions: dict[str, str]  # by class, if the classes were named
    labels: Labels
    groups: Array | None  # by `dataset.group_column`
    test_rows: Rows  # of a split that was named; they are never learned from
    texts: Texts  # of those documents, and the unlabelled ones

    @classmethod
    def read(cls, config: Config, options: Options, unlabelled: Sequence[Path]) -> "Training":
        dataset = config.dataset
        reads_archive = method_of(config.only_method[1]).reads_archive
        descriptions = config.only_method[1].get("classes") or {}
        found = read_files(dataset, labels_optional=bool(descriptions))
        respelled = spelled_as(found.documents, descriptions) if descriptions else found.documents
        documents, multilabel, notes = _choose(respelled, config, options)
        documents = sampled_and_merged(documents, dataset, config.protocol.seed)
        tell(Path(dataset.source), found.notes + notes)
        classes = alphabetical(label for document in documents for label in document.labels)
        if descriptions:
            descriptions_of(classes, descriptions)
            classes = alphabetical(descriptions)
        require_classes(classes, dataset.source)

        strings = [document.text for document in documents]
        strings += [
            d.text for d in found.documents if not d.is_labelled and not _is_test(d, dataset)
        ]
        for path in unlabelled:
            strings += read_texts(path, dataset.columns(labelled=False))
        texts = Texts(Archive(strings) if reads_archive else strings, len(documents))
        if isinstance(texts.strings, Archive):
            classes.sort()  # as Python users' labels are, so that they get the same model
            if not multilabel:
                numbers = texts.strings.rows[: len(documents)]
                tell(Path(dataset.source), conflict_notes(documents, numbers))
        return cls(
            config=config,
            task=MULTILABEL if multilabel else CLASSIFICATION,
            layout=found.layout,
            documents=documents,
            classes=classes,
            descriptions=descriptions,
            labels=label_matrix([document.labels for document in documents], classes),
            groups=group_numbers(documents) if dataset.group_column else None,
            test_rows=np.flatnonzero([_is_test(document, dataset) for document in documents]),
            texts=texts,
        )

    @property
    def train_rows(self) -> Rows:
        return np.setdiff1d(np.arange(len(self.documents)), self.test_rows)

    def fit(self, rows: Rows | None = None, spec: MethodSpec | None = None) -> Pipeline:
        """The method, or another, fitted to those rows as an experiment would fit it."""
        if rows is None:
            rows = self.train_rows
        spec = spec or self.config.only_method[1]
        split = Split(
            classes=self.classes,
            train=rows,
            test=rows[:0],
            spare=rows[:0],
            train_labels=self.labels[rows],
            test_labels=self.labels[:0],
            train_groups=None if self.groups is None else self.groups[rows],
            random_state=self.config.protocol.seed,
        )
        words = None
        if method_of(spec).reads(spec) != "text":
            words = build_vectorizer(self.config.preprocessing_of(spec))
        trial = Trial(spec, words, self.texts, split, metric=self.task.metrics[0])
        return self.task.train(trial).pipeline

    def positions_of(self, fitted_classes: list[Any]) -> list[int]:
        """In `classes`, of those of a fitted method, which are names or positions already."""
        position = {name: i for i, name in enumerate(self.classes)}
        return [position.get(x, x) for x in fitted_classes]

    @cached_property
    def saved(self) -> Saved:
        """The model learned from all training rows. It answers with the classes' names."""
        estimator = self.fit().method
        names = [self.classes[i] for i in self.positions_of(estimator.model_.classes)]
        model = replace(estimator.model_, classes=names, labels_as_matrix=False)
        return Saved(model, estimator.get_params(), list(self.config.dataset.columns().text_column))


def _choose(
    found: list[Document], config: Config, options: Options
) -> tuple[list[Document], bool, list[str]]:
    """The labelled documents, whether they have several labels, and notes on what was left out."""
    dataset = config.dataset
    multilabel = config.task == MULTILABEL.name and not dataset.single_label
    if dataset.split_column:
        found = [document for document in found if document.part != "unused"]
    if not method_of(config.only_method[1]).reads_archive:
        documents, notes = choose_documents(found, dataset, single_label=not multilabel)
        return documents, multilabel, notes
    is_settled = dataset.single_label or "task" in options.overrides().changed_keys
    return as_given(found, dataset, multilabel if is_settled else None)


def _is_test(document: Document, dataset: Dataset) -> bool:
    """Only where a key names the split. Folders called train/ and test/ are both learned from."""
    is_named = bool(dataset.test_path or dataset.split_column) and dataset.part is None
    return is_named and document.part == "test"
