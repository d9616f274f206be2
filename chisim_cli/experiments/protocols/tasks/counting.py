"""The task of estimating the classes' shares, with intervals."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from chisim_cli.analysis.design_based import Sample, ShareEstimate, weight_for_shares
from chisim_cli.analysis.intervals import Shares, Z
from chisim_cli.base.arrays import Array, Labels, Rows, one_hot
from chisim_cli.classifier.cross_fitting import dependence_in
from chisim_cli.classifier.model import Decisions, TextModel
from chisim_cli.experiments.protocols.fitting import (
    Trial,
    timed,
)
from chisim_cli.experiments.protocols.replay import Replay
from chisim_cli.experiments.protocols.splits import hold_out_once
from chisim_cli.experiments.protocols.tasks.classification import Classification
from chisim_cli.experiments.protocols.tasks.task import Design, Outcome, Variants
from chisim_cli.experiments.registry import method_of
from chisim_cli.experiments.results.record import Settings
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, RANDOM_EVERY

# Each run counts this many batches of new documents, of at most this size.
_BATCHES = 4
_BATCH_SIZE = 500


class Counting(Classification):
    """Measures how often the intervals of `count` and `train` hold the truth.

    The training part stands for a user's archive. `protocol.labels` of its documents get a label,
    drawn as `chisim label` would draw them, with `--choose` or without.
    """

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
        # The model knows only the classes that got a label.
        columns = [split.classes.index(name) for name in model.classes]
        archive = Archive.of(known.documents[np.arange(len(split.train))])
        truth = split.train_labels[:, columns]
        scores = archive_scores(model, archive, truth, asked[:n_random], unlabelled)
        new = model.decisions(trial.documents[split.test])
        rng = np.random.default_rng(split.random_state)
        true_classes = split.test_labels.argmax(axis=1)
        scores |= batch_scores(model, new, split.test_labels[:, columns], true_classes, rng)
        given = one_hot(np.array(columns)[new.predicted.argmax(axis=1)], len(split.classes))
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


def archive_scores(
    model: TextModel, texts: Archive, truth: Labels, at_random: Rows, unlabelled: Rows
) -> dict[str, float]:
    """Score the shares and confidence that a model gives for the archive it learned from.

    `truth` is documents × the model's classes. `at_random` holds the rows that were labelled at
    random, and `unlabelled` those that got no label.
    """
    unseen, confidence, given = [], [], []
    for scored in model.score_batches(texts):
        unseen.append(model.calibration.probabilities(model.unseen_margins(scored)))
        decisions = model.decide(scored)
        confidence.append(decisions.probabilities.max(axis=1))
        given.append(decisions.predicted)
    probabilities = np.vstack(unseen)
    accuracy = (np.vstack(given) & truth)[unlabelled].any(axis=1).mean()

    chances = np.full(len(at_random), len(at_random) / len(texts))
    dependence = dependence_in(model, texts[at_random].texts, truth[at_random])
    sample = Sample(truth[at_random], probabilities[at_random], chances, dependence)
    ours, alone = (
        ShareEstimate(sample, probabilities.mean(axis=0), weight).shares()
        for weight in (weight_for_shares(sample), 0.0)
    )
    return {
        "archive_coverage": _coverage(ours, truth.mean(axis=0)),
        "relative_width": (ours.high - ours.low).sum() / (alone.high - alone.low).sum(),
        "overconfidence": np.concatenate(confidence)[unlabelled].mean() - accuracy,
    }


def batch_scores(
    model: TextModel, new: Decisions, truth: Labels, true_classes: Array, rng: Generator
) -> dict[str, float]:
    """Score the shares that a model gives for batches of new documents, and its stated accuracy.

    The first batch keeps the archive's mix of classes. The others weigh the classes at random.
    """
    quantifier = model.quantifier()
    if quantifier is None or model.provenance.score is None:
        raise ValueError("counting needs 30 labels or more, and calibration folds")
    found = []
    for number in range(_BATCHES):
        class_weights = rng.exponential(size=true_classes.max() + 1)
        weights = class_weights[true_classes] if number > 0 else np.ones(len(true_classes))
        size = min(_BATCH_SIZE, len(truth) // 2)
        rows = rng.choice(len(truth), size, replace=False, p=weights / weights.sum())
        real, counted = truth[rows].mean(axis=0), new.predicted[rows].mean(axis=0)
        shares = quantifier.shares(size, new.probabilities[rows].mean(axis=0), counted)
        errors = np.abs([shares.share - real, counted - real]).mean(axis=1)
        found.append([_coverage(shares, real), (shares.high - shares.low).mean(), *errors])
    names = ("batch_coverage", "batch_width", "batch_error", "counting_error")
    promised = model.provenance.score
    accuracy = (new.predicted & truth).any(axis=1).mean()
    # The new documents are only a sample too, so their accuracy has an error of its own.
    own_error = Z * np.sqrt(accuracy * (1 - accuracy) / len(truth))
    end = promised.high if accuracy > promised.value else promised.low
    is_held = abs(accuracy - promised.value) <= np.hypot(end - promised.value, own_error)
    means = dict(zip(names, np.mean(found, axis=0), strict=True))
    return means | {"accuracy_coverage": float(is_held)}


def _coverage(shares: Shares, real: Array) -> float:
    """Return the share of the classes whose interval holds the real value."""
    return float(((shares.low <= real) & (real <= shares.high)).mean())
