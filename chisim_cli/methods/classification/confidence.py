"""From margins to labels and probabilities, as learned on held-out documents."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.text.views import Array

_USUAL_CUT = -0.2  # where held-out documents are too few to choose it
_ENOUGH_FOR_A_CUT = 200


@dataclass(frozen=True)
class Confidence:
    """One label each: softmax(slope · margins). Several: the sigmoid of slope · margin + shift."""

    slope: float
    shift: float
    cut: float | None  # with several labels, the margin above which one is given

    @classmethod
    def learn(cls, margins: Array, truth: Array, several: bool) -> "Confidence":
        from scipy.optimize import minimize

        # Platt's soft targets: few documents without an error don't prove certainty.
        doubt = 1 / (len(truth) + 2)
        targets = truth * (1 - doubt) + ~truth * doubt / max(truth.shape[1] - 1, 1)

        def loss(line: Array) -> float:
            z = line[0] * margins + line[1]
            scale = np.logaddexp(0, z) if several else np.logaddexp.reduce(z, axis=1)
            return (scale.sum() - (targets * z).sum()) / len(z)

        slope, shift = 2.0, 0.0
        if len(truth):
            found = minimize(
                loss, [slope, shift], bounds=[(0.01, 30), (-10 * several, 10 * several)]
            )
            slope, shift = found.x.round(3).tolist()
        return cls(slope, shift, _best_cut(margins, truth) if several else None)

    def chosen(self, margins: Array) -> Array:
        """Documents × classes, bool. The best class is always among them."""
        return _chosen(margins, np.inf if self.cut is None else self.cut)

    def probabilities(self, margins: Array) -> Array:
        z = self.slope * margins + self.shift
        if self.cut is None:
            return np.exp(z - np.logaddexp.reduce(z, axis=1, keepdims=True))
        return np.exp(-np.logaddexp(0, -z))

    def of_answer(self, probabilities: Array, chosen: Array) -> Array:
        """The probability that a document has exactly the chosen labels."""
        if self.cut is None:
            return probabilities.max(axis=1)
        return np.where(chosen, probabilities, 1 - probabilities).prod(axis=1)


def _chosen(margins: Array, cut: float) -> Array:
    return (margins > cut) | (np.arange(margins.shape[1]) == margins.argmax(axis=1)[:, None])


def _best_cut(margins: Array, truth: Array) -> float:
    """By micro-F1."""
    if len(truth) < _ENOUGH_FOR_A_CUT:
        return _USUAL_CUT
    cuts = [n / 20 for n in range(-10, 5)]
    given = (_chosen(margins, cut) for cut in cuts)
    return cuts[np.argmax([(x & truth).sum() / (x.sum() + truth.sum()) for x in given])]
