"""Labels as corrections to what the names suggest: a Gaussian process whose mean is that guess.

A label that agrees with the guess changes nothing, and one that differs changes the texts like it.
So the first label does no harm, and many labels outweigh the names.
"""

import numpy as np

from chisim_cli.base.arrays import Array, Labels, Rows, reciprocal

_NOISE = 0.3  # the variance of a label, where a text's kernel with itself is 1


def corrected(guess: Array, kernel: Array, positions: Rows, labels: Labels) -> Array:
    """Texts × classes: about 1 for a class that applies, and 0 for one that doesn't.

    `positions` are those of the labelled texts, and `kernel` is all texts × the labelled ones.
    """
    if not len(positions):
        return guess
    among_labelled = kernel[positions] + _NOISE * np.eye(len(positions))
    weights = np.linalg.solve(among_labelled, labels - guess[positions])
    return guess + kernel @ weights.astype(kernel.dtype)


def lead_of_best(scores: Array) -> Array:
    """How far each row's best score is ahead of its second, as a share of it: from 0 to 1."""
    second, best = np.partition(scores.clip(0), -2, axis=1)[:, -2:].T
    return (best - second) * reciprocal(best)
