"""A method fitted to a user's labelled documents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from chisim_cli.apply.answers import tell
from chisim_cli.apply.model_file.store import Saved
from chisim_cli.config.schema import Config
from chisim_cli.corpora.documents import Document
from chisim_cli.corpora.user_files import DocumentFile
from chisim_cli.experiment.choosing import choose_documents, of_classes, read_files
from chisim_cli.experiment.datasets import Texts, label_matrix
from chisim_cli.experiment.fitting import Trial
from chisim_cli.experiment.pipelines import build_pipeline, build_vectorizer
from chisim_cli.experiment.splits import Split, require_classes
from chisim_cli.experiment.tasks import CLASSIFICATION, MULTILABEL, Classification
from chisim_cli.methods.linalg import Array
from chisim_cli.registry import MethodSpec, method_of
from chisim_cli.terminal import note

# Fewer repeated texts with different labels than this share are slips, not several labels each.
_MEANT_AS_SEVERAL = 0.1


@dataclass(frozen=True)
class Training:
    config: Config
    task: Classification
    documents: list[Document]
    classes: list[str]
    labels: Array  # documents × classes
    texts: Texts

    @classmethod
    def read(cls, config: Config, unlabelled: Sequence[Path], task_is_given: bool) -> "Training":
        dataset, [spec] = config.dataset, config.methods.values()
        method, (found, notes) = method_of(spec), read_files(dataset)
        several = config.task == MULTILABEL.name
        if method.keeps_model:  # it deals with repeated texts itself
            documents = of_classes(found, dataset)
            if not task_is_given and (several := _has_several_labels(documents)):
                notes.append("some documents have several labels, so new ones may get several")
            if not several and (dropped := sum(len(d.labels) > 1 for d in documents)):
                documents = [document for document in documents if len(document.labels) == 1]
                notes.append(f"left out {dropped:,} with several labels")
        else:
            documents, more = choose_documents(found, dataset, not several)
            notes += more
        for message in notes:
            note(f"{Path(dataset.source).name}: {message}")
        extra = [document.text for document in found if not document.labels]
        for path in unlabelled:
            file = DocumentFile(path, dataset.columns(labelled=False))
            extra += [document.text for document in file.all()]
            tell(file)
        # In the order that Python users' labels get, so that they get the same model.
        classes, labels = label_matrix(documents, ignore_case=not method.keeps_model)
        require_classes(classes, dataset.source)
        texts = Texts([document.text for document in documents], extra)
        return cls(
            config, MULTILABEL if several else CLASSIFICATION, documents, classes, labels, texts
        )

    @property
    def spec(self) -> MethodSpec:
        return next(iter(self.config.methods.values()))

    def fit(self, rows: Array | None = None, spec: MethodSpec | None = None) -> Pipeline:
        """As an experiment fits it to a training part."""
        rows, spec = np.arange(len(self.labels)) if rows is None else rows, spec or self.spec
        seed, words = (
            self.config.protocol.seed,
            build_vectorizer(self.config.preprocessing_of(spec)),
        )
        split = Split(
            self.classes, rows, rows[:0], rows[:0], self.labels[rows], self.labels[:0], None, seed
        )

        def build(setting: dict[str, Any]) -> Pipeline:
            return build_pipeline(spec | setting, words, self.classes, seed)

        return self.task.train(
            Trial(build, self.texts, split, self.task.metrics[0], spec.get("tune", {}))
        )[0]

    def saved(self) -> Saved:
        estimator = self.fit()["method"]
        model = replace(estimator.model_, classes=self.classes, as_indicator=False)
        return Saved(model, estimator.get_params(), list(self.config.dataset.columns().text_column))


def _has_several_labels(documents: list[Document]) -> bool:
    if any(len(document.labels) > 1 for document in documents):
        return True
    counts = Counter(text for text, _ in {(d.text, d.labels) for d in documents})
    several = sum(count > 1 for count in counts.values())
    return several > 2 and several >= _MEANT_AS_SEVERAL * len(counts)
