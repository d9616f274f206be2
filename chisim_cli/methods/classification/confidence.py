"""From margins to labels and probabilities, as learned on held-out documents."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.text.views import Array

_USUAL_CUT = -0.2  # where held-out documents are too few to choose it
_ENOUGH = 200


@dataclass(frozen=True)
class Confidence:
    """Several labels: the sigmoid of slope · margin + shift. One each: softmax(slope · margins),
    with the best class's log-odds then put through a line, since a softmax alone is too sure.
    """

    slope: float
    shift: float
    cut: float | None  # with several labels, the margin above which one is given
    odds_line: list[float]  # its slope and shift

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
        if several:
            return cls(slope, shift, _best_cut(margins, truth), [1.0, 0.0])
        return cls(slope, shift, None, _odds_line(slope * margins, targets))

    def chosen(self, margins: Array) -> Array:
        """Documents × classes, bool. The best class is always among them."""
        return _chosen(margins, np.inf if self.cut is None else self.cut)

    def probabilities(self, margins: Array) -> Array:
        z = self.slope * margins + self.shift
        if self.cut is None:
            best, (second, first) = z.argmax(axis=1), np.sort(z)[:, -2:].T
            odds = _best_odds(z)
            moved = first + (self.odds_line[0] - 1) * odds + self.odds_line[1]
            z[np.arange(len(z)), best] = np.maximum(moved, second + 1e-3 * (first - second))
            return np.exp(z - np.logaddexp.reduce(z, axis=1, keepdims=True))
        return np.exp(-np.logaddexp(0, -z))

    def of_answer(self, probabilities: Array, chosen: Array) -> Array:
        """The probability that a document has exactly the chosen labels."""
        if self.cut is None:
            return probabilities.max(axis=1)
        return np.where(chosen, probabilities, 1 - probabilities).prod(axis=1)


def _best_odds(z: Array) -> Array:
    ordered = np.sort(z)
    return ordered[:, -1] - np.logaddexp.reduce(ordered[:, :-1], axis=1)


def _odds_line(z: Array, targets: Array) -> list[float]:
    from scipy.optimize import minimize

    if len(z) < _ENOUGH:
        return [1.0, 0.0]
    odds, right = _best_odds(z), targets[np.arange(len(z)), z.argmax(axis=1)]

    def loss(line: Array) -> float:
        moved = line[0] * odds + line[1]
        return (np.logaddexp(0, moved) - right * moved).mean()

    return minimize(loss, [1, 0], bounds=[(0.1, 3), (-3, 3)]).x.round(3).tolist()


def _chosen(margins: Array, cut: float) -> Array:
    return (margins > cut) | (np.arange(margins.shape[1]) == margins.argmax(axis=1)[:, None])


def _best_cut(margins: Array, truth: Array) -> float:
    """By micro-F1."""
    if len(truth) < _ENOUGH:
        return _USUAL_CUT
    cuts = [n / 20 for n in range(-10, 5)]
    given = (_chosen(margins, cut) for cut in cuts)
    return cuts[np.argmax([(x & truth).sum() / (x.sum() + truth.sum()) for x in given])]
