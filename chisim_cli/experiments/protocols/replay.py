"""Simulated labelling: a strategy asks for labels, and the corpus's own labels are the answers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from chisim_cli.analysis.choosing import Adviser, Guessed
from chisim_cli.base.arrays import Array, Rows, dense, leads
from chisim_cli.classifier.estimator import TextClassifier
from chisim_cli.classifier.given_guesses import GivenGuesses, probabilities_from, standardised_ranks
from chisim_cli.experiments.protocols.datasets import Texts
from chisim_cli.experiments.protocols.fitting import Pipeline, Trial
from chisim_cli.experiments.registry import method_of
from chisim_cli.features.archive import Archive
from chisim_cli.features.class_names import texts_of_classes
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, RANDOM_EVERY
from chisim_cli.files.storage import digest

Train = Callable[[Trial], Pipeline]

# Labels are asked for in batches, which bounds the number of fits. A batch grows as a share of the
# labels so far, since the more there are, the less one more changes the model.
_SMALLEST_BATCH = 25
_BATCH_SHARE = 0.125
# `unsure` draws the surest document with this share of the chance of the least sure one.
_LEAST_ACCEPTANCE = 0.2


@dataclass
class _Pool:
    """The texts that can be asked about, read once for all runs, methods and budgets."""

    archive: Archive
    # The documents asked about so far, so that a larger budget carries on from a smaller one. The
    # key is a digest of all that their order depends on.
    asked: dict[str, Rows] = field(default_factory=dict)
    # For each of those turns of `unsure`, the chance that it gave a document like each test one.
    rates: dict[str, list[Array]] = field(default_factory=dict)


@lru_cache(maxsize=1)
def _pool_of(texts: tuple[str, ...]) -> _Pool:
    return _Pool(Archive(texts))


class Replay:
    """The labelling of one method in one run. Rows are positions in the training part.

    Each strategy takes the rows asked about so far, and returns the next `size` rows to ask about.
    """

    def __init__(self, trial: Trial, train: Train) -> None:
        assert isinstance(trial.documents, Texts)
        self._trial = trial
        self._train = train
        self._n_documents = len(trial.split.train)
        others = np.append(trial.split.spare, trial.documents.unlabelled_rows)
        rows = np.append(trial.split.train, others)
        self._pool = _pool_of(tuple(trial.documents[rows]))
        self._guesses = trial.guesses.select(rows) if trial.guesses else None
        self._adviser: Adviser | None = None
        self._n_random = 0
        self._rates: list[Array] = []

    def with_budget(self, budget: int, n_random: int = 0) -> Trial:
        """Return the trial with only the first `budget` labels that its strategy asks for.

        The first `n_random` of them are drawn at random, and herding learns nothing from those.
        """
        split = self._trial.split
        strategy = self._trial.spec.get("labelling", "random")
        labels = np.flatnonzero(split.train_labels).tolist()
        key = digest(self._trial.spec, split.random_state, labels, self._preprocessing(), n_random)
        first = self.at_random(np.arange(0), n_random, np.random.default_rng(split.random_state))
        self._n_random = n_random
        self._rates = self._pool.rates.setdefault(key, [])
        asked = self._pool.asked.get(key, first)
        while len(asked) < min(budget, self._n_documents):
            size = max(_SMALLEST_BATCH, int(_BATCH_SHARE * len(asked)))
            rng = np.random.default_rng([split.random_state, len(asked)])
            batch = _STRATEGIES[strategy](self, asked, size, rng)
            asked = np.append(asked, self._with_checks(asked, batch, rng))
        self._pool.asked[key] = asked
        return self._with_labels_of(asked[:budget])

    def label_worth(self, n_labels: int, probabilities: Array) -> float:
        """Return how many plain random labels each label so far is worth, for counting shares.

        That is the ratio of two variances: that of a plain sample of as many labels, and that of
        correcting the method's `probabilities` with those that were drawn. The test documents stand
        for the archive, since the method has not seen them.
        """
        truth = self._trial.split.test_labels
        strategy = self._trial.spec.get("labelling", "random")
        n_random = n_labels if strategy == "random" else self._are_checks(n_labels).sum()
        chance = sum(self._rates[:n_labels]) + n_random / self._n_documents
        if not np.all(chance):
            return 0
        errors = ((truth - probabilities) ** 2).sum(axis=1)
        corrected = np.mean(errors * np.maximum(1 / chance - 1, 0))
        plain = truth.var(axis=0).sum() * (self._n_documents / n_labels - 1)
        return plain / corrected if plain and corrected else 1

    def at_random(self, asked: Rows, size: int, rng: Generator) -> Rows:
        return rng.permutation(self._unasked(asked))[:size]

    def by_margin(self, asked: Rows, size: int, rng: Generator) -> Rows:
        """Choose the documents that the method is least sure of, once two classes have labels."""
        if not self._can_learn(asked):
            return self.at_random(asked, size, rng)
        trial = self._with_labels_of(asked)
        unasked = self._unasked(asked)
        margins = self._margins(self._train(trial), trial.documents[unasked])
        return unasked[np.argsort(margins, kind="stable")[:size]]

    def by_unequal_chances(self, asked: Rows, size: int, rng: Generator) -> Rows:
        """Draw with a known chance, which is higher where the method is unsure.

        This is active inference (Zrnic and Candès, 2024), and every label of it counts.
        """
        unasked = self._unasked(asked)
        test = self._trial.split.test
        weights, of_test = np.ones(len(unasked)), np.ones(len(test))
        if self._can_learn(asked):
            trial = self._with_labels_of(asked)
            pipeline = self._train(trial)
            margins = self._margins(pipeline, trial.documents[unasked])
            weights = _acceptance(margins, among=margins)
            of_test = _acceptance(self._margins(pipeline, self._trial.documents[test]), margins)
        size = min(size, len(unasked))
        self._rates += [of_test / (weights.mean() * self._n_documents)] * size
        return rng.choice(unasked, size, replace=False, p=weights / weights.sum())

    def by_herding(self, asked: Rows, size: int, rng: Generator) -> Rows:
        """Choose documents as `chisim label --choose` does, by uncertainty herding.

        Unless the spec or the guesses name the classes, only those with a label so far are known.
        """
        trial = self._trial
        archive = self._archive_for_choosing
        if self._adviser is None:
            self._adviser = TextClassifier(
                encoder=trial.spec.get("encoder"), classes=trial.spec.get("classes")
            ).adviser(archive)
        is_random = self._are_checks(len(asked)) | (np.arange(len(asked)) < self._n_random)
        known = asked[~is_random]
        labels = trial.split.train_labels[known]
        class_texts = []
        if named := trial.spec.get("classes"):
            descriptions = descriptions_of(trial.split.classes, named)
            class_texts = list(texts_of_classes(descriptions).values())
        elif self._guesses is None:
            labels = labels[:, labels.any(axis=0)]
        rows, firsts = np.unique(archive.rows[: self._n_documents], return_index=True)
        is_new = ~np.isin(rows, archive.rows[asked])
        if not is_new.any():  # only repeats are left
            return self.at_random(asked, size, rng)
        chosen = self._adviser.choose(
            size,
            rows[is_new],
            labelled=archive.rows[known],
            labels=labels,
            class_texts=class_texts,
            guessed=self._guessed(asked[is_random]),
            rng=rng,
        )
        return firsts[np.searchsorted(rows, chosen)]

    def _are_checks(self, n_asked: int) -> Array:
        """Mark the turns that are drawn at random among the chosen ones, as in `label --choose`.

        Plain herding gets any only with guesses. It needs them to tell how good its guesses are.
        """
        strategy = self._trial.spec.get("labelling")
        has_checks = strategy == "choose" or (strategy == "herding" and bool(self._guesses))
        return has_checks & (np.arange(1, n_asked + 1) % RANDOM_EVERY == 0)

    def _with_checks(self, asked: Rows, batch: Rows, rng: Generator) -> Rows:
        """Return the next batch, with a random row in place of each whose turn is a check."""
        is_check = self._are_checks(len(asked) + len(batch))[len(asked) :]
        if not is_check.any():
            return batch
        checks = self.at_random(asked, int(is_check.sum()), rng)
        mixed = np.empty_like(batch)
        mixed[is_check] = checks
        mixed[~is_check] = batch[~np.isin(batch, checks)][: len(batch) - len(checks)]
        return mixed

    @cached_property
    def _archive_for_choosing(self) -> Archive:
        return self._pool.archive.for_learning(bool(self._trial.spec.get("keep_boilerplate")))

    def _guessed(self, at_random: Rows) -> Guessed | None:
        """Return what the guesses say of each distinct text, in view of the random labels."""
        if self._guesses is None:
            return None
        labels = self._trial.split.train_labels
        guesses = GivenGuesses(self._guesses.classes, standardised_ranks(self._guesses.confidence))
        checked = np.intersect1d(at_random, guesses.rows)
        _, firsts = np.unique(self._archive_for_choosing.rows, return_index=True)
        of_texts = guesses.select(firsts)
        multilabel = labels.sum(axis=1).max() > 1
        found = probabilities_from(of_texts, guesses.select(checked), labels[checked], multilabel)
        return Guessed(of_texts.classes, found)

    def _can_learn(self, asked: Rows) -> bool:
        return self._trial.split.train_labels[asked].any(axis=0).sum() > 1

    def _margins(self, pipeline: Pipeline, documents: Any) -> Array:
        multilabel = self._trial.split.train_labels.sum(axis=1).max() > 1
        text, method = pipeline
        return _margins(method, text.transform(documents), multilabel)

    def _unasked(self, asked: Rows) -> Rows:
        return np.setdiff1d(np.arange(self._n_documents), asked)

    def _preprocessing(self) -> dict[str, Any]:
        return self._trial.words.get_params()

    def _with_labels_of(self, asked: Rows) -> Trial:
        """Return the trial with labels for the `asked` documents only, and no test texts."""
        split = self._trial.split
        archive = self._pool.archive
        reads_archive = method_of(self._trial.spec).reads_archive
        known = replace(
            split,
            train=asked,
            spare=self._unasked(asked),
            train_labels=split.train_labels[asked],
            train_groups=None if split.train_groups is None else split.train_groups[asked],
        )
        texts = Texts(archive if reads_archive else archive.texts, self._n_documents, self._guesses)
        are_checks = self._are_checks(len(asked))
        drawn = np.where(are_checks, RANDOM, CHOSEN) if are_checks.any() else None
        return replace(self._trial, documents=texts, split=known, drawn=drawn)


_STRATEGIES = {
    "random": Replay.at_random,
    "margin": Replay.by_margin,
    "herding": Replay.by_herding,
    "choose": Replay.by_herding,
    "unsure": Replay.by_unequal_chances,
}


def _acceptance(margins: Array, among: Array) -> Array:
    """Return the documents' relative chances, by how many of the margins `among` are larger."""
    share_surer = 1 - np.searchsorted(np.sort(among), margins) / len(among)
    return _LEAST_ACCEPTANCE + (1 - _LEAST_ACCEPTANCE) * share_surer**2


def _margins(method: Any, features: Any, multilabel: bool) -> Array:
    """Return how sure the method is of each document.

    That is the gap between its two best classes. With several labels, it is the smallest distance
    of any class's score from the threshold.
    """
    if hasattr(method, "decision_function"):
        scores = dense(method.decision_function(features))
    elif hasattr(method, "predict_proba"):
        scores = np.asarray(method.predict_proba(features)) - 0.5
    else:
        raise ValueError("`labelling: margin` needs a decision_function or a predict_proba")
    if scores.ndim == 1 or multilabel:
        return np.abs(scores).reshape(len(scores), -1).min(axis=1)
    return leads(scores)
