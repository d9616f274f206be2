"""One object per task. It knows its defaults, splits and scores, and how tables speak of them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from chisim_cli.config.schema import TaskRules
from chisim_cli.experiment.fitting import TUNING_FOLDS, Setting, Trial, best_setting, fit, timed
from chisim_cli.experiment.provenance import hardware
from chisim_cli.experiment.scores import clustering_scores, label_scores
from chisim_cli.experiment.splits import Divider, hold_out, keep_together
from chisim_cli.methods.linalg import Array, dense
from chisim_cli.registry import METHODS, MethodSpec
from chisim_cli.results.schema import DataFacts, Settings

Variants = list[Setting]  # parameters to set after the fit; each gives an outcome

# Data is imbalanced when its largest class is more than this many times its smallest.
_IMBALANCE = 1.5


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, float]
    seconds: dict[str, float]
    predicted: Array  # documents × classes or clusters, bool
    chosen: Setting = field(default_factory=dict)  # by tuning
    hardware: str = field(default_factory=hardware)  # where the seconds were measured


@dataclass(frozen=True)
class Task(TaskRules):
    divide: Divider
    single_label: bool
    in_percent: bool

    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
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
    def train(self, trial: Trial) -> tuple[Pipeline, Setting, float]:
        """The fitted pipeline, what tuning chose, and the seconds that both took."""
        split, documents = trial.split, trial.documents

        def fitted(setting: Setting, at: Any) -> tuple[Pipeline, float]:
            pipeline = self.adapted(trial.build(setting))
            return pipeline, fit(
                trial, pipeline, split.train[at], self.targets(split.train_labels[at])
            )

        def score(setting: Setting, fitting: Array, held_out: Array) -> float:
            text, model = fitted(setting, fitting)[0]
            predicted = model.predict(text.transform(documents[split.train[held_out]]))
            given = self.given(predicted, len(split.classes))
            return label_scores(split.train_labels[held_out], given, [trial.metric])[trial.metric]

        chosen, tuning_seconds = timed(best_setting, trial, score)
        pipeline, seconds = fitted(chosen, slice(None))
        return pipeline, chosen, tuning_seconds + seconds

    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        split, documents = trial.split, trial.documents
        (text, model), chosen, fit_seconds = self.train(trial)
        sizes = split.train_labels.sum(axis=0) + split.test_labels.sum(axis=0)
        named_classes = split.classes if sizes.max() > _IMBALANCE * sizes.min() else []
        test = text.transform(documents[split.test])
        for variant in variants:
            predicted, seconds = timed(
                (model.set_params(**variant) if variant else model).predict, test
            )
            given = self.given(predicted, len(sizes))
            scores = label_scores(split.test_labels, given, self.metrics, named_classes)
            times = {"fit_seconds": fit_seconds, "predict_seconds": seconds}
            yield Outcome(scores, times, given, chosen)

    def adapted(self, pipeline: Pipeline) -> Pipeline:
        return pipeline

    def targets(self, labels: Array) -> Array:
        """What an estimator is fitted to, from documents × classes."""
        return labels.argmax(axis=1)

    def given(self, predicted: Any, n_classes: int) -> Array:
        """Documents × classes, from what an estimator predicts."""
        return np.ravel(predicted)[:, None] == np.arange(n_classes)

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        is_imbalanced = any(":" in name for name in recorded)
        return list(dict.fromkeys([self.metrics[0], *["macro_f1"] * is_imbalanced, metric]))

    def describe(self, data: DataFacts) -> str:
        sizes = f"{data.train:,} training and {data.test:,} test documents"
        return f"{sizes} in {len(data.classes)} classes; scores in percent."

    def design(self, config: Settings) -> tuple[str, str, list[str]]:
        protocol, notes = config.protocol, []
        varied = {
            "random": "random splits",
            "standard": "runs on the standard split",
            "kfold": f"folds of {protocol.get('folds')}-fold cross-validation",
        }[protocol["split"]]
        if column := config.dataset.get("group_column"):
            varied += f", each {column} on one side" * (protocol["split"] != "standard")
        if tuned := [id for id, spec in config.methods.items() if "tune" in spec]:
            notes += [f"Tuned by {TUNING_FOLDS} folds of each training part: {', '.join(tuned)}."]
        helped = [
            id
            for id, x in config.methods.items()
            if getattr(METHODS.get(x["algorithm"]), "reads_unlabelled", False)
        ]
        if helped and protocol["train_per_class"]:
            notes += [f"The other training documents go, without labels, to: {', '.join(helped)}."]
        return varied, "Nadeau and Bengio's corrected t-test", notes


class Multilabel(Classification):
    def adapted(self, pipeline: Pipeline) -> Pipeline:
        """A method that gives one label learns each class against the rest."""
        if takes_several_labels(pipeline["method"]):
            return pipeline
        return pipeline.set_params(method=OneVsRestClassifier(pipeline["method"]))

    def targets(self, labels: Array) -> Array:
        return labels.astype(np.int8)

    def given(self, predicted: Any, n_classes: int) -> Array:
        return dense(predicted) > 0

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        return list(self.metrics)


def takes_several_labels(model: Any) -> bool:
    tags = get_tags(model).classifier_tags if isinstance(model, BaseEstimator) else None
    return bool(tags and tags.multi_label)


class Clustering(Task):
    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        pipeline, split = trial.build({}), trial.split
        features = pipeline["text"].fit_transform(trial.documents[split.train], split.train_labels)
        found, seconds = timed(pipeline["method"].fit_predict, features)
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
    reads_words = (
        spec["algorithm"] not in METHODS or METHODS[spec["algorithm"]].reads(spec) == "matrix"
    )
    return reads_words and bool(select) and select["by"] != "frequency"


def as_memberships(found: Any) -> Array:
    """Documents × clusters, from overlapping and ordinary clusterers alike."""
    found = np.asarray(found)
    return found[:, None] == np.arange(found.max() + 1) if found.ndim == 1 else found.astype(bool)


CLASSIFICATION = Classification(
    name="classification",
    family="classification",
    comparison="documents",
    metrics=("accuracy", "macro_f1", "micro_f1", "balanced_accuracy"),
    preprocessing={},
    splits=("random", "standard", "kfold"),
    divide=hold_out,
    single_label=True,
    in_percent=True,
)
MULTILABEL = Multilabel(
    name="multilabel",
    family="classification",
    comparison="text",
    metrics=("micro_f1", "macro_f1"),
    preprocessing={},
    splits=CLASSIFICATION.splits,
    divide=hold_out,
    single_label=False,
    in_percent=True,
)
CLUSTERING = Clustering(
    name="clustering",
    family="clustering",
    comparison="overlap",
    metrics=("f_measure", "precision", "recall", "omega", "bcubed_f", "micro_precision"),
    # Selection by information gain would show the labels to the clustering.
    preprocessing={"weighting": "tfidf", "select": None},
    splits=("random",),
    divide=keep_together,
    single_label=False,
    in_percent=False,
)
TASKS: Mapping[str, Task] = {task.name: task for task in (CLASSIFICATION, MULTILABEL, CLUSTERING)}
