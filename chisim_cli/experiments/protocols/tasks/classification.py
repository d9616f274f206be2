"""The tasks of giving documents one label, or several."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.multiclass import OneVsRestClassifier

from chisim_cli.analysis.scores import (
    RANKED,
    RANKING_METRICS,
    label_scores,
    ranking_scores,
)
from chisim_cli.base.arrays import Array, Labels, Rows, best_first, dense, one_hot
from chisim_cli.experiments.protocols.fitting import (
    TUNING_FOLDS,
    Pipeline,
    Setting,
    Trial,
    best_setting,
    fit,
    timed,
)
from chisim_cli.experiments.protocols.replay import Replay
from chisim_cli.experiments.protocols.splits import hold_out
from chisim_cli.experiments.protocols.tasks.task import Design, Outcome, Task, Variants
from chisim_cli.experiments.registry import METHODS, MethodSpec
from chisim_cli.experiments.results.record import DataFacts, Settings

# Data is imbalanced when its largest class is more than this many times its smallest. Each class's
# precision and recall are then recorded too.
_IMBALANCE = 1.5


@dataclass(frozen=True)
class Trained:
    pipeline: Pipeline
    chosen: Setting  # the parameters that tuning chose
    seconds: float  # for tuning and fitting


class Classification(Task):
    """The task of giving each document exactly one label."""

    def train(self, trial: Trial) -> Trained:
        """Tune on folds of the training part, if the method asks for that, and fit to all of it."""
        split = trial.split

        def fitted(setting: Setting, rows: Rows) -> tuple[Pipeline, float]:
            pipeline = self.adapted(trial.build(setting))
            names = split.classes if trial.spec.get("classes") else None
            return pipeline, fit(trial, pipeline, rows, partial(self.targets, names=names))

        def score(setting: Setting, fitting: Rows, held_out: Rows) -> float:
            pipeline, _ = fitted(setting, fitting)
            predicted = pipeline.predict(trial.documents[split.train[held_out]])
            given = self.given(predicted, split.classes)
            return label_scores(split.train_labels[held_out], given, [trial.metric])[trial.metric]

        chosen, tuning_seconds = timed(best_setting, trial, score)
        pipeline, seconds = fitted(chosen, np.arange(len(split.train)))
        return Trained(pipeline, chosen, tuning_seconds + seconds)

    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        split = trial.split
        trial = trial.with_own_guesses()
        replay, labelled = None, trial
        if split.budget is not None:
            replay = Replay(trial, train=lambda so_far: self.train(so_far).pipeline)
            labelled = replay.with_budget(split.budget)
        trained = self.train(labelled)
        of_labels = _scores_of_labels(trial, labelled.split.train)
        text, method = trained.pipeline
        sizes = split.train_labels.sum(axis=0) + split.test_labels.sum(axis=0)
        is_imbalanced = sizes.max() > _IMBALANCE * sizes.min()
        scored_classes = split.classes if is_imbalanced else []
        test = text.transform(trial.documents[split.test])
        if replay and self.single_label and hasattr(method, "predict_proba"):
            # A class of which the method has had no label gets the probability 0.
            probabilities = method.predict_proba(test) @ self.given(method.classes_, split.classes)
            of_labels["label_worth"] = replay.label_worth(len(labelled.split.train), probabilities)
        elif trial.metric == "label_worth":
            raise ValueError("label_worth needs one label a document, and a predict_proba")
        for variant in variants:
            if variant:
                method.set_params(**variant)
            predicted, seconds = timed(method.predict, test)
            given = self.given(predicted, split.classes)
            scores = label_scores(split.test_labels, given, self.metrics, scored_classes)
            yield Outcome(
                scores=scores | self.ranking_scores(method, test, split.test_labels) | of_labels,
                seconds={"fit_seconds": trained.seconds, "predict_seconds": seconds},
                predicted=given,
                chosen=trained.chosen,
            )

    def ranking_scores(self, method: Any, test: Any, truth: Labels) -> dict[str, float]:
        """Score the order in which the method ranks the labels. One label needs no such score."""
        return {}

    def adapted(self, pipeline: Pipeline) -> Pipeline:
        """Return the pipeline, changed if need be so that it can learn this task's targets."""
        return pipeline

    def targets(self, labels: Labels, names: list[str] | None) -> Array:
        """Return what an estimator is fitted to: the classes' `names`, or else their positions."""
        positions = labels.argmax(axis=1)
        return np.array(names)[positions] if names else positions

    def given(self, predicted: Any, classes: list[str]) -> Labels:
        """Convert predicted names or positions to a Boolean array of documents × classes."""
        predicted = np.ravel(predicted)
        if len(predicted) and isinstance(predicted[0], str):
            return predicted[:, None] == np.array(classes)
        return one_hot(predicted, len(classes))

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        shown = [self.metrics[0]]
        if any(name.startswith("recall:") for name in recorded):  # only for imbalanced classes
            shown.append("macro_f1")
        return list(dict.fromkeys([*shown, metric]))

    def describe(self, data: DataFacts) -> str:
        sizes = f"{data.train:,} training and {data.test:,} test documents"
        return f"{sizes} in {len(data.classes)} classes; scores in percent."

    def design(self, config: Settings) -> Design:
        protocol = config.protocol
        varied = {
            "random": "random splits",
            "standard": "runs on the standard split",
            "kfold": f"folds of {protocol.get('folds')}-fold cross-validation",
        }[protocol["split"]]
        group_column = config.dataset.get("group_column")
        if group_column and protocol["split"] != "standard":
            varied += f", each {group_column} on one side"
        notes = []
        tuned = [id for id, spec in config.methods.items() if "tune" in spec]
        if tuned:
            notes += [f"Tuned by {TUNING_FOLDS} folds of each training part: {', '.join(tuned)}."]
        helped = [id for id, spec in config.methods.items() if _reads_unlabelled(spec)]
        if protocol.get("labels"):
            notes += ["Each method asks for its `labels` among the training documents, in batches."]
        if helped and protocol["train_per_class"] == 0:
            notes += ["With no labels, a method has the class names and the training texts."]
        elif helped and (protocol["train_per_class"] is not None or protocol.get("labels")):
            notes += [f"The other training documents go, without labels, to: {', '.join(helped)}."]
        stronger = {
            "random": "Repeated ten-fold cross-validation would do better (protocol: {split: kfold,"
            " folds: 10, runs: 5}); more random splits would help little.",
            "standard": "More test documents would do better, or more runs if those differ.",
            "kfold": "More documents would do better, and so would more folds and repeats.",
        }[protocol["split"]]
        return Design(varied, "Nadeau and Bengio's corrected t-test", stronger, notes)


class Multilabel(Classification):
    """The task of giving each document any number of labels."""

    def adapted(self, pipeline: Pipeline) -> Pipeline:
        """Make a method that gives only one label learn each class against the rest."""
        if takes_several_labels(pipeline.method):
            return pipeline

        return pipeline._replace(method=OneVsRestClassifier(pipeline.method))

    def targets(self, labels: Labels, names: list[str] | None) -> Array:
        return labels.astype(np.int8)

    def given(self, predicted: Any, classes: list[str]) -> Labels:
        return dense(predicted) > 0

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        return [*self.metrics, *(name for name in RANKING_METRICS if name in recorded)]

    def ranking_scores(self, method: Any, test: Any, truth: Labels) -> dict[str, float]:
        """Score the labels as ranked by margins, or else probabilities, or else predictions."""
        steps = ("decision_function", "predict_proba", "predict")
        scores = next(getattr(method, step) for step in steps if hasattr(method, step))(test)
        if isinstance(scores, list):  # forests and neighbours give a table for each label
            pairs = zip(scores, method.classes_, strict=True)
            scores = np.column_stack([table @ classes for table, classes in pairs])
        return ranking_scores(truth, best_first(dense(scores).astype(float), RANKED))


def _scores_of_labels(trial: Trial, asked: Rows) -> dict[str, float]:
    """Score what the method was given, and what the documents that it `asked` about brought.

    `guess_accuracy` is that of the guesses themselves, on the test part. The other two are shares
    of the training part's wrong guesses, and of the documents of its smallest class.
    """
    split = trial.split
    scores = {}
    if trial.guesses:
        guessed = trial.guesses.classes
        scores["guess_accuracy"] = (guessed[split.test] == split.test_labels).all(axis=1).mean()
    if split.budget is None:
        return scores
    if trial.guesses:
        is_wrong = (guessed[split.train] != split.train_labels).any(axis=1)
        scores["wrong_guesses_found"] = is_wrong[asked].sum() / max(is_wrong.sum(), 1)
    has_rare = split.train_labels[:, split.train_labels.sum(axis=0).argmin()]
    scores["rare_found"] = has_rare[asked].sum() / max(has_rare.sum(), 1)
    return scores


def takes_several_labels(model: Any) -> bool:
    tags = model.__sklearn_tags__().classifier_tags if hasattr(model, "__sklearn_tags__") else None
    return bool(tags and tags.multi_label)


def _reads_unlabelled(spec: MethodSpec) -> bool:
    entry = METHODS.get(spec["algorithm"])
    return entry is not None and entry.reads_unlabelled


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
