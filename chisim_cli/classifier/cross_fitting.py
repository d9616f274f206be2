"""Predict every document of an archive without its own label, for `count` and `regress`.

Such predictions only narrow the intervals of an estimate. They cannot bias it, so they need not be
as good as a trained model's, and no setting has to be chosen. They are made in two steps:

1. A Gaussian process scores each text by the labels of the texts that are like it. It can leave
   each text's own label out exactly, at no cost.
2. A logistic regression turns those scores, and any guesses, into probabilities. It is fitted in
   folds, so it is never fitted to a document that it predicts.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import Bounds, minimize

from chisim_cli.analysis.gaussian_process import left_out_and_weights
from chisim_cli.base.arrays import Array, Labels, Rows, evenly_spaced, sigmoid, softmax
from chisim_cli.classifier.given_guesses import GivenGuesses
from chisim_cli.features.archive import DistinctTexts
from chisim_cli.features.encoders.choice import chosen_encoder
from chisim_cli.features.encoders.encoder import MOST_WORDS, Encoder
from chisim_cli.features.vectors.text_space import Points, SpaceSettings, similarities

# A function that returns the similarities of some of the distinct texts × some others.
Kernel = Callable[[Rows, Rows], Array]

_MOST_LEARNED = 3000  # bounds the labelled texts of step 1, whose time grows with their cube
_MOST_ENCODED_WORDS = 700_000  # take a minute on two cores; `auto` uses no encoder for more
_BLOCK = 10_000  # texts that are scored at a time, which bounds the memory
# Step 1 is done with little noise in the labels, as suits subjects, and with much, as suits
# judgements such as politeness. Step 2 weighs the two.
_NOISES = (0.1, 2.0)
_FOLDS = 5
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

    return lambda rows, others: similarities(points(rows), points(others))


def cross_fitted(
    kernel: Kernel,
    text_of: Rows,
    labelled: Rows,
    labels: Labels,
    guesses: GivenGuesses | None,
    multilabel: bool,
) -> Array:
    """Return documents × classes: probabilities that owe nothing to a document's own label.

    `text_of` has each document's row among the distinct texts, so that copies are left out
    together. The documents `labelled` have the `labels`. `guesses` has a row for each document.
    """
    scores = _text_scores(kernel, text_of.max() + 1, text_of[labelled], labels)[:, text_of]
    probabilities = np.empty(scores.shape[1:], np.float32)
    fold_of = text_of % _FOLDS  # the texts are in the order of their hashes
    for fold in range(_FOLDS):
        is_other = fold_of[labelled] != fold
        learned = _evidence(scores, guesses, labelled[is_other])
        coefficients = _fit(learned, labels[is_other], multilabel)
        rows = np.flatnonzero(fold_of == fold)
        logits = _logits(coefficients, _evidence(scores, guesses, rows))
        probabilities[rows] = sigmoid(logits) if multilabel else softmax(logits)
    return probabilities


def _text_scores(kernel: Kernel, n_texts: int, labelled_texts: Rows, labels: Labels) -> Array:
    """Return noises × texts × classes: how far the other texts' labels speak for each class."""
    texts, text_of_label, copies = np.unique(
        labelled_texts, return_inverse=True, return_counts=True
    )
    votes = np.zeros((len(texts), labels.shape[1]))
    np.add.at(votes, text_of_label, labels)
    kept = evenly_spaced(len(texts), at_most=_MOST_LEARNED)
    learned, targets = texts[kept], (votes / copies[:, None])[kept]

    among_learned = kernel(learned, learned)
    fits = (left_out_and_weights(among_learned, targets, noise) for noise in _NOISES)
    left_out, weights = map(np.array, zip(*fits, strict=True))
    blocks = np.array_split(np.arange(n_texts), -(-n_texts // _BLOCK))
    scores = np.hstack([kernel(block, learned) @ weights for block in blocks])
    scores[:, learned] = left_out
    return scores


def _evidence(scores: Array, guesses: GivenGuesses | None, rows: Rows) -> list[Array]:
    """Return the inputs of the logistic regression. Each is those documents × classes."""
    inputs = [*scores[:, rows], np.ones_like(scores[0, rows])]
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
