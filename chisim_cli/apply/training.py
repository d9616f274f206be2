"""A user's labelled documents, and the method that is to learn from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.pipeline import Pipeline

from chisim_cli.apply.answers import read_texts, tell
from chisim_cli.apply.model_file.store import Saved
from chisim_cli.apply.settings import method_config, require_model
from chisim_cli.arrays import Labels, Rows
from chisim_cli.config.options import Options
from chisim_cli.config.schema import Config
from chisim_cli.corpora.documents import Document
from chisim_cli.experiment.choosing import choose_documents, of_classes, read_files
from chisim_cli.experiment.datasets import Texts
from chisim_cli.experiment.fitting import Trial
from chisim_cli.experiment.pipelines import build_vectorizer
from chisim_cli.experiment.splits import Split, require_classes
from chisim_cli.experiment.tasks import CLASSIFICATION, MULTILABEL, Classification
from chisim_cli.label_matrices import alphabetical, label_matrix
from chisim_cli.models.reading.archive import Archive
from chisim_cli.registry import MethodSpec, method_of

# Fewer repeated texts with different labels than this share are slips, not several labels each.
_MEANT_AS_SEVERAL = 0.1


def training_config(data: Path, options: Options, unlabelled: Sequence[Path]) -> Config:
    config = method_config(data, [CLASSIFICATION, MULTILABEL], options)
    if unlabelled:
        require_model(config, "learns nothing from unlabelled texts")
    return config


@dataclass(frozen=True, kw_only=True)
class Training:
    config: Config
    task: Classification
    documents: list[Document]  # the labelled ones
    classes: list[str]
    labels: Labels
    texts: Texts  # of those documents, and the unlabelled ones

    @classmethod
    def read(cls, config: Config, options: Options, unlabelled: Sequence[Path]) -> "Training":
        dataset = config.dataset
        entry = method_of(config.only_method[1])
        found, notes = read_files(dataset)
        multilabel = config.task == MULTILABEL.name
        if entry.reads_archive:  # it deals with repeated texts itself
            documents = of_classes(found, dataset)
            task_is_given = "task" in options.overrides().changed_keys
            if not task_is_given and _has_several_labels(documents):
                multilabel = True
                notes.append("some documents have several labels, so new ones may get several")
            if not multilabel:
                documents = _with_one_label(documents, notes)
        else:
            documents, more_notes = choose_documents(found, dataset, single_label=not multilabel)
            notes += more_notes
        tell(Path(dataset.source), notes)

        strings = [document.text for document in documents]
        strings += [document.text for document in found if not document.labels]
        for path in unlabelled:
            strings += read_texts(path, dataset.columns(labelled=False))
        classes = alphabetical(label for document in documents for label in document.labels)
        require_classes(classes, dataset.source)
        if entry.reads_archive:
            classes.sort()  # as Python users' labels are, so that they get the same model
        return cls(
            config=config,
            task=MULTILABEL if multilabel else CLASSIFICATION,
            documents=documents,
            classes=classes,
            labels=label_matrix([document.labels for document in documents], classes),
            texts=Texts(Archive(strings) if entry.reads_archive else strings, len(documents)),
        )

    def fit(self, rows: Rows | None = None, spec: MethodSpec | None = None) -> Pipeline:
        """The method, or another, fitted to those rows as an experiment would fit it."""
        if rows is None:
            rows = np.arange(len(self.labels))
        spec = spec or self.config.only_method[1]
        split = Split(
            classes=self.classes,
            train=rows,
            test=rows[:0],
            spare=rows[:0],
            train_labels=self.labels[rows],
            test_labels=self.labels[:0],
            train_groups=None,
            random_state=self.config.protocol.seed,
        )
        words = build_vectorizer(self.config.preprocessing_of(spec))
        trial = Trial(spec, words, self.texts, split, metric=self.task.metrics[0])
        return self.task.train(trial).pipeline

    def saved(self) -> Saved:
        """The model learned from all rows. It answers with the classes' names."""
        estimator = self.fit()["method"]
        model = replace(estimator.model_, classes=self.classes, labels_as_matrix=False)
        return Saved(model, estimator.get_params(), list(self.config.dataset.columns().text_column))


def _has_several_labels(documents: list[Document]) -> bool:
    """In one row, or by way of many texts that are repeated under different labels."""
    if any(len(document.labels) > 1 for document in documents):
        return True
    labelled_texts = {(document.text, document.labels) for document in documents}
    labels_per_text = Counter(text for text, _ in labelled_texts)
    with_several = sum(count > 1 for count in labels_per_text.values())
    return with_several > 2 and with_several >= _MEANT_AS_SEVERAL * len(labels_per_text)


def _with_one_label(documents: list[Document], notes: list[str]) -> list[Document]:
    kept = [document for document in documents if len(document.labels) == 1]
    if len(kept) < len(documents):
        notes.append(f"left out {len(documents) - len(kept):,} with several labels")
    return kept
