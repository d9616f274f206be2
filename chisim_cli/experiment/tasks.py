"""One object per task. It knows its defaults, splits and scores, and how tables speak of them."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from chisim_cli.config.schema import TaskRules
from chisim_cli.experiment.datasets import Documents
from chisim_cli.experiment.provenance import hardware
from chisim_cli.experiment.scores import clustering_scores, label_scores
from chisim_cli.experiment.splits import Divider, Split, hold_out, keep_together
from chisim_cli.methods.linalg import Array
from chisim_cli.registry import MethodSpec
from chisim_cli.results.schema import DataFacts, Settings

Variants = list[dict[str, Any]]  # parameters to set after the fit; each gives an outcome

# Data is imbalanced when its largest class is more than this many times its smallest.
_IMBALANCE = 1.5


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, float]
    seconds: dict[str, float]
    predicted: Array  # documents × classes or clusters, bool
    hardware: str = field(default_factory=hardware)  # where the seconds were measured


@dataclass(frozen=True)
class Task(TaskRules):
    divide: Divider
    single_label: bool
    in_percent: bool

    def evaluate(
        self, pipeline: Pipeline, documents: Documents, split: Split, variants: Variants
    ) -> Iterator[Outcome]:
        raise NotImplementedError

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        """Which of the recorded scores a table shows."""
        raise NotImplementedError

    def describe(self, data: DataFacts) -> str:
        raise NotImplementedError

    def design(self, config: Settings) -> tuple[str, str, list[str]]:
        """What varies between the runs, the test that suits it, and warnings for readers."""
        raise NotImplementedError


class Classification(Task):
    def evaluate(
        self, pipeline: Pipeline, documents: Documents, split: Split, variants: Variants
    ) -> Iterator[Outcome]:
        text, model, codes = pipeline["text"], pipeline["method"], split.train_labels.argmax(axis=1)
        sizes = split.train_labels.sum(axis=0) + split.test_labels.sum(axis=0)
        named_classes = split.classes if sizes.max() > _IMBALANCE * sizes.min() else []
        _, fit_seconds = _timed(model.fit, text.fit_transform(documents[split.train], codes), codes)
        test = text.transform(documents[split.test])
        for variant in variants:
            predicted, predict_seconds = _timed(model.set_params(**variant).predict, test)
            given = np.eye(len(sizes), dtype=bool)[np.ravel(predicted)]
            scores = label_scores(split.test_labels, given, self.metrics, named_classes)
            seconds = {"fit_seconds": fit_seconds, "predict_seconds": predict_seconds}
            yield Outcome(scores, seconds, given)

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        is_imbalanced = any(":" in name for name in recorded)
        return list(dict.fromkeys(["accuracy", *["macro_f1"] * is_imbalanced, metric]))

    def describe(self, data: DataFacts) -> str:
        sizes = f"{data.train:,} training and {data.test:,} test documents"
        return f"{sizes} in {len(data.classes)} classes; scores in percent."

    def design(self, config: Settings) -> tuple[str, str, list[str]]:
        is_random = config.protocol["split"] == "random"
        varied = "random splits" if is_random else "runs on the standard split"
        return varied, "Nadeau and Bengio's corrected t-test", []


class Clustering(Task):
    def evaluate(
        self, pipeline: Pipeline, documents: Documents, split: Split, variants: Variants
    ) -> Iterator[Outcome]:
        features = pipeline["text"].fit_transform(documents[split.train], split.train_labels)
        found, seconds = _timed(pipeline["method"].fit_predict, features)
        found = as_memberships(found)
        yield Outcome(clustering_scores(split.train_labels, found), {"fit_seconds": seconds}, found)

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        shown = ["precision", "recall", "f_measure", "omega", "bcubed_f", "clusters_per_document"]
        return shown + ["micro_precision"] * ("micro_precision" in recorded)

    def describe(self, data: DataFacts) -> str:
        return f"{data.train:,} documents in {len(data.classes)} classes."

    def design(self, config: Settings) -> tuple[str, str, list[str]]:
        dataset, notes = config.dataset, []
        blind = [id for id, spec in config.methods.items() if not _selects_by_label(config, spec)]
        if len(blind) < len(config.methods):
            but = f" (not for {', '.join(blind)})" * bool(blind)
            notes += [f"Words were selected with the labels{but}, which leak into the clustering."]
        if dataset["documents"]:
            notes += ["The documents are a seeded stand-in, not the paper's."]
        is_sampled = (dataset["per_class"] or dataset["fraction"]) and dataset["seed"] is None
        varied = "samples" if is_sampled else "random starts on the same documents"
        return varied, "paired t-test", notes


def _selects_by_label(config: Settings, spec: MethodSpec) -> bool:
    select = (config.preprocessing | spec.get("preprocessing", {}))["select"]
    return bool(select) and select["by"] != "frequency"


def as_memberships(found: Any) -> Array:
    """Documents × clusters, from overlapping and ordinary clusterers alike."""
    found = np.asarray(found)
    return found[:, None] == np.arange(found.max() + 1) if found.ndim == 1 else found.astype(bool)


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


CLASSIFICATION = Classification(
    name="classification",
    comparison="classifiers",
    metrics=("accuracy", "macro_f1", "micro_f1", "balanced_accuracy"),
    preprocessing={},
    splits=("random", "standard"),
    divide=hold_out,
    single_label=True,
    in_percent=True,
)
CLUSTERING = Clustering(
    name="clustering",
    comparison="overlap",
    metrics=("f_measure", "precision", "recall", "omega", "bcubed_f", "micro_precision"),
    # Selection by information gain would show the labels to the clustering.
    preprocessing={"weighting": "tfidf", "select": None},
    splits=("random",),
    divide=keep_together,
    single_label=False,
    in_percent=False,
)
TASKS: Mapping[str, Task] = {task.name: task for task in (CLASSIFICATION, CLUSTERING)}
