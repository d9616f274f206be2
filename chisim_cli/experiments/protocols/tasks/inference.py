"""The task of estimating shares and coefficients from a random sample, without a model."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from chisim_cli.analysis.design_based import (
    Sample,
    SeparationError,
    ShareEstimate,
    weight_for_shares,
    weights_for_terms,
)
from chisim_cli.analysis.intervals import Z
from chisim_cli.analysis.regression import FEWEST_LABELS, Coefficients, Regression
from chisim_cli.base.arrays import Array, Labels, Rows
from chisim_cli.classifier.cross_fitting import cross_fitted, encoder_for, kernel_of
from chisim_cli.classifier.given_guesses import GivenGuesses, standardised_ranks
from chisim_cli.experiments.protocols.datasets import Texts
from chisim_cli.experiments.protocols.fitting import Trial, timed
from chisim_cli.experiments.protocols.splits import keep_together
from chisim_cli.experiments.protocols.tasks.task import Design, Outcome, Task, Variants
from chisim_cli.experiments.registry import method_of
from chisim_cli.experiments.results.record import DataFacts, Settings
from chisim_cli.features.archive import Archive
from chisim_cli.features.encoders.choice import AUTO

_DRAWS = 100  # in each run
_MOST_DOCUMENTS = 10_000  # the similarities of all pairs are kept in memory
_RARE_SHARE = 0.07  # of the documents that have the rare trait, where it is made from their length
_MOST_REGRESSED = 3  # the largest classes
_MEASURES = ("share", "difference", "log_odds", "slope", "rare")


class _Corpus(NamedTuple):
    """All the documents, from which each draw resamples an archive."""

    similarities: Array  # of the distinct texts
    text_of: Rows
    labels: Labels
    guesses: GivenGuesses | None
    columns: dict[str, Array]  # what each measure regresses on


class _Interval(NamedTuple):
    holds: bool  # the truth
    variance: float
    plain_variance: float  # that of a simple random sample of the same size, with no predictions


class Inference(Task):
    """Measures how often the intervals of `count DOCS` and `regress` hold, and how narrow they are.

    A coefficient is about the process behind an archive, for which the corpus stands. So each draw
    first resamples an archive from the corpus, and then draws its labels from that archive.
    """

    has_best_method = False

    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        split = trial.split
        if split.budget is None or not method_of(trial.spec).reads_archive:
            raise ValueError("inference needs protocol.labels, and the algorithm chisim_text")
        if not split.budget < len(split.train) <= _MOST_DOCUMENTS:
            raise ValueError(f"inference needs more documents than labels, up to {_MOST_DOCUMENTS}")
        scores, seconds = timed(_scores, trial.with_own_guesses(), split.budget)
        yield Outcome(scores, {"fit_seconds": seconds}, np.zeros((len(split.train), 0), bool))

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        return [name for name in self.metrics if name in recorded]

    def describe(self, data: DataFacts) -> str:
        return f"{data.train:,} documents in {len(data.classes)} classes; scores in percent."

    def design(self, config: Settings) -> Design:
        notes = [
            f"Each run has {_DRAWS} draws. A draw resamples an archive from the corpus, and labels"
            " a random sample of it. Coverage is the share of 95% intervals that hold the truth."
            " Worth is the variance of a plain random sample's estimate over the squared standard"
            " error, so at 150, two labels do the work of three. Shares are of all classes, and"
            f" the rest of the {_MOST_REGRESSED} largest. The difference and the log-odds are by a"
            " common trait, the slope is by the logarithm of the length, and `rare` is the"
            " difference by a trait that 7% of the documents have. In the politeness corpus the"
            " traits are hedging and the first person plural. Elsewhere they are being among the"
            " longest half and the longest 7% of the texts. A draw in which `regress` would give no"
            " coefficient, for too few labels or for separation, is left out of that measure."
        ]
        return Design("runs", "paired t-test", "More runs would do better.", notes)


INFERENCE = Inference(
    name="inference",
    family="classification",
    comparison="text",
    metrics=tuple(f"{name}_{what}" for what in ("coverage", "worth") for name in _MEASURES),
    preprocessing={},
    splits=("random",),
    divide=keep_together,
    single_label=True,
    in_percent=True,
)


def _scores(trial: Trial, n_labels: int) -> dict[str, float]:
    corpus = _corpus_of(trial)
    rng = np.random.default_rng(trial.split.random_state)
    truths = _true_coefficients(corpus)
    by_groups = trial.spec.get("labelling") == "groups"
    found = defaultdict(list)
    for _ in range(_DRAWS):
        for name, interval in _one_draw(corpus, truths, n_labels, by_groups, rng):
            found[name].append(interval)
    scores: dict[str, float] = {}
    for name, intervals in found.items():
        coverage, variance, plain_variance = np.mean(intervals, axis=0)
        scores |= {f"{name}_coverage": coverage, f"{name}_worth": plain_variance / variance}
    return scores


def _corpus_of(trial: Trial) -> _Corpus:
    assert isinstance(trial.documents, Texts)
    rows = trial.split.train
    texts = tuple(trial.documents[rows])
    encoder, keep_boilerplate = trial.spec.get("encoder", AUTO), trial.spec.get("keep_boilerplate")
    similarities, text_of = _similarities(texts, encoder, bool(keep_boilerplate))
    lengths = np.log([len(text) for text in texts])
    common, rare = (lengths > np.quantile(lengths, x) for x in (0.5, 1 - _RARE_SHARE))
    if trial.documents.traits is not None:
        common, rare = trial.documents.traits[rows].T
    guesses = None
    if trial.guesses:
        guessed, confidence = trial.guesses.select(rows)
        guesses = GivenGuesses(guessed, standardised_ranks(confidence))
    columns = {"difference": common, "log_odds": common, "slope": lengths, "rare": rare}
    return _Corpus(similarities, text_of, trial.split.train_labels, guesses, columns)


@lru_cache(maxsize=1)
def _similarities(
    texts: tuple[str, ...], encoder: str | None, keep_boilerplate: bool
) -> tuple[Array, Rows]:
    archive = Archive(texts).for_learning(keep_boilerplate)
    kernel = kernel_of(archive.distinct, encoder_for(archive.distinct, encoder))
    everything = np.arange(len(archive.distinct))
    return np.ascontiguousarray(kernel(everything, everything)), archive.rows


def _true_coefficients(corpus: _Corpus) -> dict[tuple[str, int], Coefficients]:
    """Return what all the labels give, for each measure and each of the largest classes."""
    n_documents, n_classes = corpus.labels.shape
    largest = np.argsort(-corpus.labels.sum(axis=0), kind="stable")
    everything = np.arange(n_documents)
    truths = {}
    for name, values in corpus.columns.items():
        regression = _regression(name, values, np.ones(n_documents), everything)
        for column in largest[: min(n_classes - 1, _MOST_REGRESSED)].tolist():
            labels = corpus.labels[:, column]
            with suppress(SeparationError):
                truths[name, column] = regression.coefficients(labels, labels, np.zeros(2))
    return truths


def _one_draw(
    corpus: _Corpus,
    truths: dict[tuple[str, int], Coefficients],
    n_labels: int,
    by_groups: bool,
    rng: Generator,
) -> Iterator[tuple[str, _Interval]]:
    """Yield each interval that the commands would give, with the name of its measure."""
    size = len(corpus.labels)
    archive = rng.integers(size, size=size)
    labels = corpus.labels[archive]
    is_in_group = corpus.columns["rare"][archive] & by_groups
    drawn, chances = _draw_equally(is_in_group, n_labels, rng)
    predictions, dependence = cross_fitted(
        lambda rows, others: corpus.similarities[others].T[rows],
        corpus.text_of[archive],
        drawn,
        labels[drawn],
        corpus.guesses.select(archive) if corpus.guesses else None,
        multilabel=False,
    )
    sample = Sample(labels[drawn], predictions[drawn], chances[drawn], dependence)

    unevenness = chances.mean() * (1 / chances).mean()
    shares = ShareEstimate(sample, predictions.mean(axis=0), weight_for_shares(sample), unevenness)
    for truth, _, low, high in zip(labels.mean(axis=0), *shares.shares(), strict=True):
        plain = truth * (1 - truth) * (1 / n_labels - 1 / size)
        yield "share", _Interval(low <= truth <= high, ((high - low) / 2 / Z) ** 2, plain)

    for (name, column), of_all in truths.items():
        values = corpus.columns[name][archive]
        if values.dtype == bool and np.bincount(values[drawn], minlength=2).min() < FEWEST_LABELS:
            continue
        regression = replace(_regression(name, values, chances, drawn), dependence=dependence)
        weights = weights_for_terms(sample, regression.terms[drawn])
        with suppress(SeparationError):
            found = regression.coefficients(labels[:, column], predictions[:, column], weights)
            holds = found.low[1] <= of_all.estimate[1] <= found.high[1]
            yield name, _Interval(holds, found.se[1] ** 2, of_all.se[1] ** 2 * size / n_labels)


def _draw_equally(is_in_group: Array, n_labels: int, rng: Generator) -> tuple[Rows, Array]:
    """Draw half of the sample from the group, if it is that large, as `label --by` does.

    Return the drawn rows, and every row's chance.
    """
    n_from_group = min(n_labels // 2, is_in_group.sum())
    chances = np.empty(len(is_in_group))
    drawn = []
    for is_member, count in ((is_in_group, n_from_group), (~is_in_group, n_labels - n_from_group)):
        drawn.append(rng.choice(np.flatnonzero(is_member), count, replace=False))
        chances[is_member] = count / max(is_member.sum(), 1)
    return np.concatenate(drawn), chances


def _regression(name: str, values: Array, chances: Array, drawn: Rows) -> Regression:
    return Regression(
        terms=np.column_stack([np.ones(len(values)), values]),
        chances=chances,
        answered=drawn,
        unanswered=drawn[:0],
        logistic=name == "log_odds",
    )
