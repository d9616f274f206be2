"""How well coders agree: the share of equal answers, Cohen's kappa and Krippendorff's alpha."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from nltk import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from chisim_cli.analysis.intervals import share_with_interval
from chisim_cli.arrays import Array

NOT_CODED = -1


class Agreement(NamedTuple):
    """All but the first are None where every answer is the same, and so leaves chance no room."""

    observed: float
    kappa: float | None
    alpha: float | None
    low: float | None  # of alpha's 95% interval
    high: float | None


def agreement_of(codes: Array) -> Agreement:
    """From documents × coders, each answer as a number. Every document has two answers or more."""
    is_coded = codes != NOT_CODED
    pairs = [
        codes[is_coded[:, first] & is_coded[:, second]][:, [first, second]]
        for first, second in combinations(range(codes.shape[1]), 2)
    ]
    observed = float(np.concatenate([pair[:, 0] == pair[:, 1] for pair in pairs]).mean())
    _, sizes = np.unique(codes[is_coded], return_counts=True)
    if len(sizes) < 2:
        return Agreement(observed, None, None, None, None)

    # With more than two coders it is the mean over their pairs (Light, 1971).
    kappas = [cohen_kappa_score(*pair.T) for pair in pairs if len(np.unique(pair)) > 1]
    documents, coders = is_coded.nonzero()
    answers = zip(coders.tolist(), documents.tolist(), codes[is_coded].tolist(), strict=True)
    alpha = AnnotationTask(list(answers)).alpha()

    # Alpha is 1 − disagreement / chance's. As in Krippendorff's bootstrap, only the first is taken
    # to vary. Wilson's interval for it has a width even where the coders never differ.
    by_chance = 1 - (sizes * (sizes - 1)).sum() / (sizes.sum() * (sizes.sum() - 1))
    _, least, most = share_with_interval((1 - alpha) * by_chance * len(codes), len(codes))
    kappa = float(np.mean(kappas)) if kappas else None
    return Agreement(observed, kappa, alpha, max(1 - most / by_chance, -1), 1 - least / by_chance)
