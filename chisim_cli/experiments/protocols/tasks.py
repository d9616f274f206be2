"""One object per task. It knows its defaults, splits and scores, and how tables speak of them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.multiclass import OneVsRestClassifier

from chisim_cli.analysis.scores import (
    RANKED,
    RANKING_METRICS,
    clustering_scores,
    label_scores,
    partition_scores,
    ranking_scores,
)
from chisim_cli.arrays import Array, Labels, Rows, dense
from chisim_cli.experiments.config.schema import TaskRules
from chisim_cli.experiments.protocols.coverage import archive_scores, batch_scores
from chisim_cli.experiments.protocols.fitting import (
    TUNING_FOLDS,
    Setting,
    Trial,
    best_setting,
    fit,
    timed,
)
from chisim_cli.experiments.protocols.pipelines import Pipeline
from chisim_cli.experiments.protocols.replay import Replay
from chisim_cli.experiments.protocols.splits import Divider, hold_out, hold_out_once, keep_together
from chisim_cli.experiments.registry import METHODS, MethodSpec, method_of
from chisim_cli.experiments.results.schema import DataFacts, Settings
from chisim_cli.experiments.runner.provenance import hardware
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, RANDOM_EVERY
from chisim_cli.label_matrices import best_first, one_hot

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
class Trained:
    pipeline: Pipeline
    chosen: Setting  # by tuning
    seconds: float  # for tuning and fitting


class Design(NamedTuple):
    """What a table's legend says of an experiment."""

    varied: str  # what differs between the runs
    test: str  # the significance test that suits that
    stronger: str  # a design that could show smaller differences
    warnings: list[str]


@dataclass(frozen=True)
class Task(TaskRules):
    divide: Divider
    single_label: bool
    in_percent: bool

    has_best_method: ClassVar[bool] = True  # or else no score is one to maximise

    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        raise NotImplementedError

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        """Which of the recorded scores a table shows."""
        raise NotImplementedError

    def describe(self, data: DataFacts) -> str:
        raise NotImplementedError

    def design(self, config: Settings) -> Design:
        raise NotImplementedError


class Classification(Task):
    def train(self, trial: Trial) -> Trained:
        """Tune on folds of the training part, if the method asks for that, and fit to all of it."""
        split = trial.split

        def fitted(setting: Setting, rows: Rows) -> tuple[Pipeline, float]:
            pipeline = self.adapted(trial.build(setting))
            names = split.classes if trial.spec.get("classes") else None
            targets = self.targets(split.train_labels[rows], names)
            return pipeline, fit(trial, pipeline, rows, targets)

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
        trained = self.train(self._within_budget(trial))
        text, method = trained.pipeline
        sizes = split.train_labels.sum(axis=0) + split.test_labels.sum(axis=0)
        is_imbalanced = sizes.max() > _IMBALANCE * sizes.min()
        scored_classes = split.classes if is_imbalanced else []
        test = text.transform(trial.documents[split.test])
        for variant in variants:
            if variant:
                method.set_params(**variant)
            predicted, seconds = timed(method.predict, test)
            given = self.given(predicted, split.classes)
            scores = label_scores(split.test_labels, given, self.metrics, scored_classes)
            yield Outcome(
                scores=scores | self.ranking_scores(method, test, split.test_labels),
                seconds={"fit_seconds": trained.seconds, "predict_seconds": seconds},
                predicted=given,
                chosen=trained.chosen,
            )

    def ranking_scores(self, method: Any, test: Any, truth: Labels) -> dict[str, float]:
        """With one label a document, accuracy says it all."""
        return {}

    def _within_budget(self, trial: Trial) -> Trial:
        if trial.split.budget is None:
            return trial

        replay = Replay(trial, train=lambda so_far: self.train(so_far).pipeline)
        return replay.with_budget(trial.split.budget)

    def adapted(self, pipeline: Pipeline) -> Pipeline:
        """The pipeline, made to fit this task's targets."""
        return pipeline

    def targets(self, labels: Labels, names: list[str] | None) -> Array:
        """What an estimator is fitted to: the classes' `names`, or else their positions."""
        positions = labels.argmax(axis=1)
        return np.array(names)[positions] if names else positions

    def given(self, predicted: Any, classes: list[str]) -> Labels:
        """From what an estimator predicts: names or positions."""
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
    def adapted(self, pipeline: Pipeline) -> Pipeline:
        """A method that gives one label learns each class against the rest."""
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
        """By its margins, or else its probabilities, or else the labels that it gives."""
        steps = ("decision_function", "predict_proba", "predict")
        scores = next(getattr(method, step) for step in steps if hasattr(method, step))(test)
        if isinstance(scores, list):  # forests and neighbours give a table for each label
            pairs = zip(scores, method.classes_, strict=True)
            scores = np.column_stack([table @ classes for table, classes in pairs])
        return ranking_scores(truth, best_first(dense(scores).astype(float), RANKED))


class Counting(Classification):
    """The training part is an archive, of which `protocol.labels` get labels as `label` asks."""

    has_best_method = False

    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        split = trial.split
        if split.budget is None or not method_of(trial.spec).reads_archive:
            raise ValueError("counting needs protocol.labels, and the algorithm chisim_text")
        is_chosen = trial.spec.get("labelling", "random") != "random"
        n_random = split.budget // RANDOM_EVERY if is_chosen else split.budget
        replay = Replay(trial, train=lambda so_far: self.train(so_far).pipeline)
        known = replay.with_budget(split.budget, n_random)
        asked, unlabelled = known.split.train, known.split.spare
        targets = np.array(split.classes)[known.split.train_labels.argmax(axis=1)]
        drawn = np.where(np.arange(len(asked)) < n_random, RANDOM, CHOSEN)
        learn = partial(
            known.build({}).method.fit, unlabelled=known.documents[unlabelled], drawn=drawn
        )
        classifier, seconds = timed(learn, known.documents[asked], targets)

        model = classifier.model_
        columns = [split.classes.index(name) for name in model.classes]  # those that it has met
        archive = Archive.of(known.documents[np.arange(len(split.train))])
        truth = split.train_labels[:, columns]
        scores = archive_scores(model, archive, truth, asked[:n_random], unlabelled)
        new = model.decisions(trial.documents[split.test])
        rng = np.random.default_rng(split.random_state)
        true_classes = split.test_labels.argmax(axis=1)
        scores |= batch_scores(model, new, split.test_labels[:, columns], true_classes, rng)
        given = one_hot(np.array(columns)[new.chosen.argmax(axis=1)], len(split.classes))
        yield Outcome(scores, {"fit_seconds": seconds}, given)

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        return list(self.metrics)

    def design(self, config: Settings) -> Design:
        notes = [
            "Each trial draws its labels anew from one archive, and fits a model; with a strategy,"
            f" one label in {RANDOM_EVERY} is still random. Coverage is the share of 95% intervals"
            " that hold the truth, over the classes that have labels. relative_width is against"
            " the random labels' own interval. overconfidence is the mean confidence less the"
            " accuracy, on the archive's unlabelled rows. A trial has four new batches of 500,"
            " three of them with the classes' shares shifted at random; their errors are means"
            " over the classes, and counting_error is that of counting the model's labels."
        ]
        return Design("trials", "paired t-test", "More runs would do better.", notes)


def takes_several_labels(model: Any) -> bool:
    tags = model.__sklearn_tags__().classifier_tags if hasattr(model, "__sklearn_tags__") else None
    return bool(tags and tags.multi_label)


class Clustering(Task):
    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        pipeline = trial.build({})
        split = trial.split
        features = pipeline.text.fit_transform(trial.documents[split.train], split.train_labels)
        found, seconds = timed(pipeline.method.fit_predict, features)
        found = as_memberships(found)
        labels = split.train_labels
        scores = clustering_scores(labels, found)
        if (labels.sum(axis=1) == 1).all():
            # A document in several clusters counts for its strongest, or else its first.
            strengths = getattr(pipeline.method, "strengths_", found)
            clusters = np.where(found.any(axis=1), strengths.argmax(axis=1), -1)
            scores |= partition_scores(labels.argmax(axis=1), clusters)
        yield Outcome(scores, {"fit_seconds": seconds}, found)

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        shown = ["precision", "recall", "f_measure", "omega", "bcubed_f", "clusters_per_document"]
        return [name for name in (*shown, "micro_precision", "accuracy", "nmi") if name in recorded]

    def describe(self, data: DataFacts) -> str:
        return f"{data.train:,} documents in {len(data.classes)} classes."

    def design(self, config: Settings) -> Design:
        dataset = config.dataset
        notes = []
        blind = [id for id, spec in config.methods.items() if not _selects_by_label(config, spec)]
        if len(blind) < len(config.methods):
            but = f" (not for {', '.join(blind)})" if blind else ""
            notes += [f"Words were selected with the labels{but}, which leak into the clustering."]
        if dataset["documents"]:
            notes += ["The documents are a seeded stand-in, not the paper's."]
        is_sampled = (dataset["per_class"] or dataset["fraction"]) and dataset["seed"] is None
        varied = "samples" if is_sampled else "random starts on the same documents"
        return Design(varied, "paired t-test", "More runs would do better.", notes)


def _reads_unlabelled(spec: MethodSpec) -> bool:
    entry = METHODS.get(spec["algorithm"])
    return entry is not None and entry.reads_unlabelled


def _selects_by_label(config: Settings, spec: MethodSpec) -> bool:
    select = (config.preprocessing | spec.get("preprocessing", {}))["select"]
    entry = METHODS.get(spec["algorithm"])
    reads_matrix = entry is None or entry.reads(spec) == "matrix"
    return reads_matrix and bool(select) and select["by"] != "frequency"


def as_memberships(found: Any) -> Array:
    """Documents × clusters, from overlapping and ordinary clusterers alike."""
    found = np.asarray(found)
    return one_hot(found, max(found.max(), 0) + 1) if found.ndim == 1 else found.astype(bool)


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
    metrics=(
        "f_measure",
        "precision",
        "recall",
        "omega",
        "bcubed_f",
        "micro_precision",
        "accuracy",
        "nmi",
    ),
    # Selection by information gain would show the labels to the clustering.
    preprocessing={"weighting": "tfidf", "select": None},
    splits=("random",),
    divide=keep_together,
    single_label=False,
    in_percent=False,
)
COUNTING = Counting(
    name="counting",
    family="classification",
    comparison="text",
    metrics=(
        *("archive_coverage", "relative_width", "accuracy_coverage", "overconfidence"),
        *("batch_coverage", "batch_width", "batch_error", "counting_error"),
    ),
    preprocessing={},
    splits=("random",),
    divide=hold_out_once,
    single_label=True,
    in_percent=True,
)
TASKS: Mapping[str, Task] = {
    task.name: task for task in (CLASSIFICATION, MULTILABEL, CLUSTERING, COUNTING)
}
