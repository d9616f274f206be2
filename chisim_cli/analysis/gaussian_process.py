"""Correcting a guess at every text's class with the labels of a few texts.

The guess, which comes from the classes' names, is the prior mean of a Gaussian process. A label
that agrees with the guess changes nothing, and one that differs changes the scores of similar
texts. So the first label does no harm, and many labels outweigh the names.
"""

import numpy as np

from chisim_cli.base.arrays import Array, Labels, Rows, reciprocal

# The variance of a label, where a text's kernel with itself is 1. It must be above 0, or near
# copies would make the equations singular. For choosing what to label, 0.01 and 1 did as well on
# held-out parts of four training sets (−0.1 ± 0.2 and +0.4 ± 0.3 points of accuracy).
_NOISE = 0.3


def corrected(guess: Array, kernel: Array, positions: Rows, labels: Labels) -> Array:
    """Return the posterior mean, as texts × classes: about 1 where a class applies, and else 0.

    `guess` is texts × classes, and `positions` says which of its rows have the `labels`. `kernel`
    holds the similarities of all texts × the labelled ones.
    """
    if not len(positions):
        return guess
    among_labelled = kernel[positions] + _NOISE * np.eye(len(positions))
    weights = np.linalg.solve(among_labelled, labels - guess[positions])
    return guess + kernel @ weights.astype(kernel.dtype)


class LeavingOut:
    """A process without a guess, which can take any one or two of its labels back exactly.

    See Rasmussen and Williams (2006), equation 5.12. `kernel` holds the similarities among the
    labelled texts, and `noise` is the variance of a label.
    """

    def __init__(self, kernel: Array, labels: Array, noise: float) -> None:
        self._labels = labels
        self._inverse = np.linalg.inv(kernel + noise * np.eye(len(kernel)))
        # Any other text's posterior mean is its similarities to the labelled ones times these.
        self.weights = self._inverse @ labels

    def without_own(self) -> Array:
        """Return each labelled text's posterior mean from the other labels alone."""
        return self._labels - self.weights / np.diag(self._inverse)[:, None]

    def without_both(self, texts: Rows, others: Rows) -> Array:
        """Return the posterior mean of each of `texts`, without its label or that of its other."""
        own, of_other, between = (
            self._inverse[rows, columns, None]
            for rows, columns in ((texts, texts), (others, others), (texts, others))
        )
        residuals = of_other * self.weights[texts] - between * self.weights[others]
        return self._labels[texts] - residuals / (own * of_other - between**2)


def lead_of_best(scores: Array) -> Array:
    """Return how far each row's best score is above its second, as a share of the best."""
    second, best = np.partition(scores.clip(0), -2, axis=1)[:, -2:].T
    return (best - second) * reciprocal(best)
