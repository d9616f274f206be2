"""Choosing the texts whose labels would teach a classifier most.

A Gaussian process, which is quick to fit, says how doubtful each text's class is. The chosen texts
are those that resemble many doubtful ones, as in uncertainty herding (Bae, Oliveira and Sutherland,
2025). With few labels every text is doubtful, so a typical text of each region is chosen, which
finds the rare classes. With many labels, the choices lie along the borders between classes.

Two things change that. Where the texts came with guesses, a text is doubtful if its guess is likely
to be wrong. And where one class dominates, some choices go to the likeliest members of the others.
"""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from chisim_cli.analysis.gaussian_process import corrected
from chisim_cli.base.arrays import Array, Labels, Rows, evenly_spaced, leads
from chisim_cli.features.vectors.text_space import TextSpace

# Herding compares every pair of texts, so it gets only this many, drawn in proportion to doubt.
_SHORTLIST = 1000
# A text's doubt falls to 1/e at this margin. With equal doubt for all, a classifier of 200 or 600
# chosen labels is 1.1 ± 0.3 points less accurate, on held-out parts of the training sets of R8,
# BANKING77, TREC and the emotions.
_DOUBT_SCALE = 0.1
# The Gaussian process learns from at most this many labels, since its time grows with their cube.
_MOST_LABELLED = 3000
# Rare classes are sought if one class seems to have this many times the texts of all others. To
# seek them beside any class that is this much larger costs BANKING77 2 to 4 points of accuracy.
_DOMINANCE = 5
# One choice in so many seeks them. For three classes of R8, each against the rest, 200 choices find
# 84% of the class with one in four, 89% with one in two, and 64% with none.
_RARE_EVERY = 3


class Guessed(NamedTuple):
    """The guesses that came with the texts, as the archive's distinct texts × classes."""

    classes: Labels  # a text without a guess has none
    probabilities: Array  # of each class, given the text's guess alone


class Adviser:
    """Chooses what to label next in one archive. Texts go by their rows in `archive.distinct`."""

    def __init__(self, space: TextSpace, guess: Callable[[Sequence[str]], Array]) -> None:
        """`guess` takes the classes' names, and returns scores of the space's texts × classes."""
        self._space = space
        self._guess_from_names = guess
        self._kernel_columns: dict[int, Array] = {}  # by a labelled text's position in the space
        self._guesses: dict[tuple[str, ...], Array] = {}  # the last guess, by its class texts

    def choose(
        self,
        count: int,
        candidates: Rows,
        *,
        labelled: Rows,
        labels: Labels,
        class_texts: Sequence[str] = (),
        guessed: Guessed | None = None,
        rng: Generator,
    ) -> Rows:
        """Return up to `count` of the `candidates`, the most useful first.

        `labels` is `labelled` × classes. `class_texts` has each class's name or description, if
        the classes were named.
        """
        rows = self._space.rows
        in_space = np.flatnonzero(np.isin(labelled, rows))
        known = in_space[evenly_spaced(len(in_space), at_most=_MOST_LABELLED)]
        positions = np.searchsorted(rows, labelled[known])
        kernel = self._kernel(positions)
        guess = self._guess(class_texts, labels.shape[1])
        given = np.zeros(guess.shape, bool) if guessed is None else guessed.classes[rows]
        has_guess: Array = np.any(given, axis=1)
        if guessed is not None:
            guess = self._with_given(guess, has_guess, guessed.probabilities[rows])
        scores = corrected(guess, kernel, positions, labels[known])
        multilabel = any((x.sum(axis=1) > 1).any() for x in (labels, given))
        margins = _margins(scores, multilabel)
        if has_guess.any():
            margins[has_guess] = _margins_of_guesses(
                scores[has_guess], given[has_guess], multilabel
            )
        log_doubt = -margins / _DOUBT_SCALE

        eligible = np.flatnonzero(np.isin(rows, candidates))
        # With Gumbel noise, the largest few are a sample in proportion to the doubt.
        priority = log_doubt[eligible] + rng.gumbel(size=len(eligible))
        by_priority = eligible[np.argsort(-priority)]
        shortlist = by_priority[:_SHORTLIST]
        # The weights are the root of the doubt. On the corpora of `_DOUBT_SCALE`, the doubt
        # itself loses 0.6 ± 0.3 points. Equal weights do as well in archives of a few thousand
        # texts, but lose 0.7 ± 0.4 points where the whole archive fits on the shortlist.
        picked = herd(
            self._space.kernel(shortlist, among=shortlist),
            weights=np.exp(log_doubt[shortlist] / 2),
            covered=kernel[shortlist].max(axis=1, initial=0),
            count=min(count, len(shortlist)),
        )
        # The space holds only a sample of a large archive. The other texts come last.
        beyond_space = rng.permutation(np.setdiff1d(candidates, rows))
        ranked = [rows[shortlist[picked]], rows[by_priority[_SHORTLIST:]], beyond_space]
        chosen = np.concatenate(ranked)[:count]
        # Turns go by the number of labels, since the page takes only the first of each choice.
        turns = np.flatnonzero((len(labelled) + np.arange(len(chosen))) % _RARE_EVERY == 0)
        sought = rows[_likeliest_rare(scores, labels, eligible, len(turns))]
        others = chosen[~np.isin(chosen, sought)][: len(chosen) - len(sought)]
        return np.insert(others, turns[: len(sought)] - np.arange(len(sought)), sought)

    def _with_given(self, from_names: Array, has_guess: Array, probabilities: Array) -> Array:
        """Return the scores before any label: a text's guess, mixed with its neighbours' guesses.

        A guess that differs from its neighbours' is more often wrong. Where a tenth of R8's guesses
        are, the neighbours raise the wrong ones among the first 50 choices from 57% to 93%.
        """
        own = np.where(has_guess[:, None], probabilities, from_names)
        neighbours = self._space.neighbours
        return (own + neighbours @ own) / 2

    def _kernel(self, positions: Rows) -> Array:
        """Return the similarities of the space's texts × the texts at `positions`.

        Columns are kept between calls, so each new label costs only one new column.
        """
        kept = self._kernel_columns
        new = np.array([position for position in positions if position not in kept], int)
        kept.update(zip(new.tolist(), self._space.kernel(new).T.copy(), strict=True))
        self._kernel_columns = {position: kept[position] for position in positions.tolist()}
        columns = np.array(list(self._kernel_columns.values()), np.float32)
        return columns.reshape(len(positions), len(self._space)).T

    def _guess(self, class_texts: Sequence[str], n_classes: int) -> Array:
        """Return the scores of the space's texts × classes that the class texts alone suggest."""
        if not class_texts:
            return np.zeros((len(self._space), n_classes), np.float32)
        key = tuple(class_texts)
        if key not in self._guesses:
            self._guesses = {key: self._guess_from_names(class_texts)}
        return self._guesses[key]


def herd(kernel: Array, *, weights: Array, covered: Array, count: int) -> Rows:
    """Pick `count` texts one at a time, and return their positions in `kernel`.

    Each pick is the text that most raises Σ weight · (a text's similarity to its nearest pick).
    `kernel` is texts × texts, and `covered` is each text's similarity to its nearest labelled one.
    """
    uncovered = np.maximum(kernel - covered[:, None], 0)
    gains = weights @ uncovered
    picked = []
    for _ in range(count):
        best = int(gains.argmax())
        picked.append(best)
        # Only the texts that this pick comes nearer to can change anyone's gain.
        nearer = np.flatnonzero(uncovered[:, best])
        taken = np.minimum(uncovered[nearer], uncovered[nearer, best][:, None])
        uncovered[nearer] -= taken
        gains -= weights[nearer] @ taken
        gains[best] = -np.inf
    return np.array(picked, int)


def _likeliest_rare(scores: Array, labels: Labels, eligible: Rows, count: int) -> Rows:
    """Return up to `count` eligible texts that are the likeliest to have a rare class.

    There are none unless one class dominates. The others then take turns, beginning with the one
    that has the fewest labels.
    """
    # The last column stands for no class, and wins only if some labels say that none applies.
    of_none = -np.inf if labels.any(axis=1).all() else 0.5
    best = np.pad(scores, [(0, 0), (0, 1)], constant_values=of_none).argmax(axis=1)
    sizes = np.bincount(best)
    if sizes.max() < _DOMINANCE * (len(best) - sizes.max()):
        return eligible[:0]
    rare = np.setdiff1d(np.flatnonzero(scores.any(axis=0)), sizes.argmax())
    fewest_first = rare[np.argsort(labels[:, rare].sum(axis=0), kind="stable")]
    open_scores = scores[eligible]
    picked = []
    for _, column in zip(range(min(count, len(eligible))), cycle(fewest_first), strict=False):
        picked.append(open_scores[:, column].argmax())
        open_scores[picked[-1]] = -np.inf
    return eligible[np.array(picked, int)]


def _margins_of_guesses(scores: Array, guessed: Labels, multilabel: bool) -> Array:
    """Return how far each text's scores bear out its guess. It is negative if they do not."""
    if multilabel:
        return 2 * np.where(guessed, scores - 0.5, 0.5 - scores).min(axis=1)
    return scores[guessed] - np.where(guessed, -np.inf, scores).max(axis=1)


def _margins(scores: Array, multilabel: bool) -> Array:
    """Return how far each text's scores are from giving it another answer.

    A class that applies scores about 1. With several labels, a class is given above 0.5, and a
    text to which no class seems to apply is doubtful too.
    """
    # Until two classes have been met, columns of 0 stand for the missing ones.
    padded = np.hstack([scores, np.zeros((len(scores), max(0, 2 - scores.shape[1])))])
    if multilabel:
        return np.minimum(padded.max(axis=1), 2 * np.abs(scores - 0.5).min(axis=1))
    return leads(padded)
