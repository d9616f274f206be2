"""Predict every document of an archive without its own label, for `count` and `regress`.

Such predictions only narrow the intervals of an estimate. They cannot bias it, so they need not be
as good as a trained model's, and no setting has to be chosen. They are made in two steps:

1. A Gaussian process scores each text by the labels of the texts that are like it. It can leave
   each text's own label out exactly, at no cost.
2. A logistic regression turns those scores, and any guesses, into probabilities. It is fitted in
   folds, so it is never fitted to a document that it predicts.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from chisim_cli.analysis.gaussian_process import LeavingOut
from chisim_cli.base.arrays import Array, Labels, Rows, best_first, evenly_spaced, sigmoid, softmax
from chisim_cli.classifier.given_guesses import GivenGuesses
from chisim_cli.classifier.model import TextModel
from chisim_cli.features.archive import Archive, DistinctTexts, TextBatch
from chisim_cli.features.encoders.choice import chosen_encoder
from chisim_cli.features.encoders.encoder import MOST_WORDS, Encoder
from chisim_cli.features.vectors.text_space import Points, SpaceSettings, similarities_of

# A function that returns the similarities of some of the distinct texts × some others.
Kernel = Callable[[Rows, Rows], Array]

_MOST_LEARNED = 3000  # bounds the labelled texts of step 1, whose time grows with their cube
_MOST_ENCODED_WORDS = 700_000  # take a minute on two cores; `auto` uses no encoder for more
_BLOCK = 10_000  # texts that are scored at a time, which bounds the memory
# Step 1 is done with little noise in the labels, as suits subjects, and with much, as suits
# judgements such as politeness. Step 2 weighs the two.
_NOISES = (0.1, 2.0)
_FOLDS = 5
_PARTNERS = 5  # the nearest labelled texts, beyond which a pair's help for each other is slight
# The variance of the prior on the coefficients that all classes share, which leaves them free.
# Those of a single class have a variance of 1, since they may rest on very few labels.
_WIDE = 100.0


def encoder_for(texts: DistinctTexts, name: str | None) -> Encoder | None:
    """Return the encoder that `--encoder` names. It will have to read every text."""
    is_large = texts.words.lengths.clip(max=MOST_WORDS).sum() > _MOST_ENCODED_WORDS
    return chosen_encoder(name, texts, [], why_none="the archive is large" if is_large else None)


def kernel_of(texts: DistinctTexts, encoder: Encoder | None) -> Kernel:
    """Return the similarities of an archive's texts. They are learned without any labels."""
    space = texts.space(np.arange(0), SpaceSettings(with_chisim=True, encoder=encoder, seed=0))

    def points(rows: Rows) -> Points:
        words = texts.words.select(rows).without_unused_spellings()
        return space.place(words, [texts.texts[row] for row in rows])

    return lambda rows, others: similarities_of(points(rows), points(others))


class CrossFitted(NamedTuple):
    probabilities: Array  # documents × classes
    dependence: float  # of the labelled documents' residuals on each other; see `Sample`


def cross_fitted(
    kernel: Kernel,
    text_of: Rows,
    labelled: Rows,
    labels: Labels,
    guesses: GivenGuesses | None,
    multilabel: bool,
) -> CrossFitted:
    """Predict every document from the labels of the other texts.

    `text_of` has each document's row among the distinct texts, so that copies are left out
    together. The documents `labelled` have the `labels`. `guesses` has a row for each document.
    """
    learned, targets = _one_for_each_text(text_of, labelled, labels)
    texts = text_of[learned]
    similarities = kernel(texts, texts)
    processes = [LeavingOut(similarities, targets, noise) for noise in _NOISES]
    scores = _scores_of_texts(kernel, text_of.max() + 1, texts, processes)[:, text_of]

    fold_of = text_of % _FOLDS  # the texts are in the order of their hashes
    fits = []
    for fold in range(_FOLDS):
        is_other = fold_of[labelled] != fold
        evidence = _evidence(scores[:, labelled[is_other]], guesses, labelled[is_other])
        fits.append(_fit(evidence, labels[is_other], multilabel))

    def predict(documents: Rows, scores: Array) -> Array:
        found = np.empty(scores.shape[1:], np.float32)
        for fold, coefficients in enumerate(fits):
            own = fold_of[documents] == fold
            logits = _logits(coefficients, _evidence(scores[:, own], guesses, documents[own]))
            found[own] = sigmoid(logits) if multilabel else softmax(logits)
        return found

    probabilities = predict(np.arange(len(text_of)), scores)

    def help_from(others: Rows, to: Rows) -> Array:
        """Return how far the label of each of the other learned texts moves a prediction."""
        without = np.array([process.without_both(to, others) for process in processes])
        return probabilities[learned[to]] - predict(learned[to], without)

    # Two texts that predict each other both have small residuals, although the archive's texts
    # without such a partner in the sample do not. The covariance of the pair's errors is the
    # product of the help that they give each other.
    first, second = _similar_pairs(similarities)
    covariance = 2 * (help_from(first, second) * help_from(second, first)).sum()
    variance = ((targets - probabilities[learned]) ** 2).sum()
    return CrossFitted(probabilities, max(float(covariance / variance), 0.0))


def dependence_in(model: TextModel, texts: list[str], labels: Labels) -> float:
    """Return the dependence of a model's held-out residuals, for texts that it learned from.

    The model cannot be fitted again without each pair of texts. So the dependence is measured on
    cross-fitted predictions from the same labels, which lean on the same neighbours.
    """
    kept = evenly_spaced(len(texts), at_most=_MOST_LEARNED)
    archive = Archive(TextBatch.of(texts[row] for row in kept).without(model.passages).texts)
    labels = labels[kept]
    if len(archive.distinct) < 2 or (labels == labels[0]).all():
        return 0.0
    kernel = kernel_of(archive.distinct, model.embedding.encoder)
    multilabel = bool((labels.sum(axis=1) != 1).any())
    everything = np.arange(len(archive))
    return cross_fitted(kernel, archive.rows, everything, labels, None, multilabel).dependence


def _one_for_each_text(text_of: Rows, labelled: Rows, labels: Labels) -> tuple[Rows, Array]:
    """Return one labelled document for each text to learn from, and its copies' mean labels."""
    _, firsts, text_of_label, copies = np.unique(
        text_of[labelled], return_index=True, return_inverse=True, return_counts=True
    )
    votes = np.zeros((len(firsts), labels.shape[1]))
    np.add.at(votes, text_of_label, labels)
    kept = evenly_spaced(len(firsts), at_most=_MOST_LEARNED)
    return labelled[firsts[kept]], (votes / copies[:, None])[kept]


def _scores_of_texts(
    kernel: Kernel, n_texts: int, learned: Rows, processes: list[LeavingOut]
) -> Array:
    """Return processes × texts × classes: how far the other texts' labels speak for each class."""
    weights = np.array([process.weights for process in processes], np.float32)
    blocks = np.array_split(np.arange(n_texts), -(-n_texts // _BLOCK))
    scores = np.hstack([kernel(block, learned) @ weights for block in blocks])
    scores[:, learned] = [process.without_own() for process in processes]
    return scores


def _similar_pairs(similarities: Array) -> tuple[Rows, Rows]:
    """Return each pair of texts in which one is among the other's nearest, once."""
    nearest = best_first(similarities, min(_PARTNERS + 1, len(similarities)))
    is_near = np.zeros(similarities.shape, bool)
    np.put_along_axis(is_near, nearest, True, axis=1)
    first, second = np.triu(is_near | is_near.T, k=1).nonzero()
    return first, second


def _evidence(scores: Array, guesses: GivenGuesses | None, rows: Rows) -> list[Array]:
    """Return the inputs of the logistic regression. Each is those documents × classes."""
    inputs = [*scores, np.ones_like(scores[0])]
    if guesses is None:
        return inputs
    guessed, confidence = guesses.select(rows)
    # A stated confidence need not rise evenly with the truth, so it gets a curve.
    return inputs + [guessed * confidence[:, None] ** power for power in range(3)]


def _logits(coefficients: Array, evidence: list[Array]) -> Array:
    """Each input has a row of coefficients: one for all classes, and then one for each."""
    by_class = coefficients[:, :1] + coefficients[:, 1:]
    return np.sum([own * values for own, values in zip(by_class, evidence, strict=True)], axis=0)


def _fit(evidence: list[Array], labels: Labels, multilabel: bool) -> Array:
    """Return the coefficients of the logistic regression that are likeliest, given the labels."""
    variances = np.ones((len(evidence), 1 + labels.shape[1]))
    variances[:, 0] = _WIDE

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        coefficients = flat.reshape(variances.shape)
        logits = _logits(coefficients, evidence)
        fitted = sigmoid(logits) if multilabel else softmax(logits)
        likelihoods = np.where(labels, fitted, 1 - fitted) if multilabel else fitted[labels]
        by_class = np.array([((fitted - labels) * values).sum(axis=0) for values in evidence])
        pull = coefficients / variances
        loss = (pull * coefficients).sum() / 2 - np.log(likelihoods.clip(1e-12)).sum()
        return loss, (np.column_stack([by_class.sum(axis=1), by_class]) + pull).ravel()

    # Leaving out a label lowers its class's score a little. A negative coefficient of the scores
    # could read the label from that, so it is not allowed.
    lowest = np.full(variances.shape, -np.inf)
    lowest[: len(_NOISES), 0] = 0
    bounds = Bounds(lowest.ravel())
    start = np.zeros(variances.size)
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7)
    return best.x.reshape(variances.shape)
