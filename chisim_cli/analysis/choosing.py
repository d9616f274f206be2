"""A quick model of an archive's labels, and the texts whose labels would teach it most.

It picks texts that stand for many others of which it is unsure, as in uncertainty herding (Bae,
Oliveira and Sutherland, 2025). With few labels it is unsure of all, so it picks a typical text of
each region, which finds the rare classes. With many, it picks along the borders between classes.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from chisim_cli.analysis.gaussian_process import corrected
from chisim_cli.base.arrays import Array, Labels, Rows, evenly_spaced, leads
from chisim_cli.features.vectors.text_space import TextSpace

_SHORTLIST = 1000  # texts, drawn by doubt, among which a batch is picked
_DOUBT_SCALE = 0.1  # the margin at which the doubt has fallen to 1/e
_MOST_LABELLED = 3000  # that the quick model learns from


class Adviser:
    """Texts are known by their rows in `archive.distinct`."""

    def __init__(self, space: TextSpace, guess: Callable[[Sequence[str]], Array]) -> None:
        """`guess` gives the space's texts × classes, from the classes' names alone."""
        self._space = space
        self._guess_from_names = guess
        self._kernel_columns: dict[int, Array] = {}  # by labelled row
        self._guesses: dict[tuple[str, ...], Array] = {}  # by the classes' texts

    def choose(
        self,
        count: int,
        candidates: Rows,
        *,
        labelled: Rows,
        labels: Labels,
        class_texts: Sequence[str] = (),
        rng: Generator,
    ) -> Rows:
        """So many of the `candidates`, the best first. `labels` is `labelled` × classes."""
        rows = self._space.rows
        in_space = np.flatnonzero(np.isin(labelled, rows))
        known = in_space[evenly_spaced(len(in_space), at_most=_MOST_LABELLED)]
        positions = np.searchsorted(rows, labelled[known])
        kernel = self._kernel(positions)
        guess = self._guess(class_texts, labels.shape[1])
        scores = corrected(guess, kernel, positions, labels[known])
        log_doubt = -margins(scores, multilabel=bool((labels.sum(axis=1) > 1).any())) / _DOUBT_SCALE

        eligible = np.flatnonzero(np.isin(rows, candidates))
        # With Gumbel noise, the largest few are a sample in proportion to the doubt.
        priority = log_doubt[eligible] + rng.gumbel(size=len(eligible))
        by_priority = eligible[np.argsort(-priority)]
        shortlist = by_priority[:_SHORTLIST]
        picked = herd(
            self._space.kernel(shortlist, among=shortlist),
            weights=np.exp(log_doubt[shortlist] / 2),
            covered=kernel[shortlist].max(axis=1, initial=0),
            count=min(count, len(shortlist)),
        )
        beyond_space = rng.permutation(np.setdiff1d(candidates, rows))
        ranked = [rows[shortlist[picked]], rows[by_priority[_SHORTLIST:]], beyond_space]
        return np.concatenate(ranked)[:count]

    def _kernel(self, positions: Rows) -> Array:
        """The space's texts × those. A new label costs one new column."""
        kept = self._kernel_columns
        new = np.array([position for position in positions if position not in kept], int)
        kept.update(zip(new.tolist(), self._space.kernel(new).T.copy(), strict=True))
        self._kernel_columns = {position: kept[position] for position in positions.tolist()}
        columns = np.array(list(self._kernel_columns.values()), np.float32)
        return columns.reshape(len(positions), len(self._space)).T

    def _guess(self, class_texts: Sequence[str], n_classes: int) -> Array:
        """The space's texts × classes, before any label."""
        if not class_texts:
            return np.zeros((len(self._space), n_classes), np.float32)
        key = tuple(class_texts)
        if key not in self._guesses:
            self._guesses = {key: self._guess_from_names(class_texts)}
        return self._guesses[key]


def margins(scores: Array, multilabel: bool) -> Array:
    """How far each text is from another answer, where a class that applies scores about 1."""
    # Two columns of 0 stand for the classes that nobody has named yet.
    padded = np.hstack([scores, np.zeros((len(scores), max(0, 2 - scores.shape[1])))])
    if multilabel:
        return np.minimum(padded.max(axis=1), 2 * np.abs(scores - 0.5).min(axis=1))
    return leads(padded)


def herd(kernel: Array, *, weights: Array, covered: Array, count: int) -> Rows:
    """Greedily, the texts that most raise Σ weight · (each text's likeness to its nearest pick).

    `covered` is that likeness before the first pick.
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
