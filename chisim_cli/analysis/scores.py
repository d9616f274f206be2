"""Scores of a classification, a ranking of classes or a clustering, as fractions.

Throughout, `truth` has the true labels and `given` those that a method gave. Both are boolean
arrays of documents × classes. A label is "right" if it is in both.
"""

from collections.abc import Callable, Iterable

import numpy as np

from chisim_cli.base.arrays import Array, Csr, Labels, reciprocal, row_blocks

RANKING_METRICS = ("precision_at_1", "precision_at_3", "precision_at_5", "ndcg_at_5")
RANKED = 5  # how many of a document's best classes the ranking metrics look at
_RESAMPLES = 1000  # how many times the bootstrap draws the documents anew


def _micro_f1(right: Array, true: Array, given: Array) -> Array:
    return 2 * right.sum(axis=-1) / (true + given).sum(axis=-1).clip(1)


def _macro_f1(right: Array, true: Array, given: Array) -> Array:
    return _mean_where(2 * right * reciprocal(true + given), true > 0)


def _balanced_accuracy(right: Array, true: Array, given: Array) -> Array:
    return _mean_where(right * reciprocal(true), true > 0)


# Each function takes the counts of right, true and given labels, with the classes along the last
# axis. A class that has no test document has no score, and is left out of a mean over classes.
SCORES_OF_COUNTS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "accuracy": _micro_f1,  # the two are equal where each document has one label
    "macro_f1": _macro_f1,
    "micro_f1": _micro_f1,
    "balanced_accuracy": _balanced_accuracy,
}


def class_scores(right: Array, true: Array, given: Array) -> tuple[Array, Array, Array]:
    """Return each class's precision, recall and F1, from the counts that `label_counts` gives."""
    return right * reciprocal(given), right * reciprocal(true), 2 * right * reciprocal(true + given)


def label_counts(truth: Labels, given: Labels) -> tuple[Array, Array, Array]:
    """Return each class's numbers of right, true and given labels."""
    return (truth & given).sum(axis=0), truth.sum(axis=0), given.sum(axis=0)


def label_scores(
    truth: Labels, given: Labels, metrics: Iterable[str], classes: Iterable[str] = ()
) -> dict[str, float]:
    """Return the metrics by name, and the precision and recall of each class in `classes`."""
    counts = label_counts(truth, given)
    scores = {name: float(SCORES_OF_COUNTS[name](*counts)) for name in metrics}
    precision, recall, _ = class_scores(*counts)
    for i, name in enumerate(classes):
        scores |= {f"precision:{name}": precision[i], f"recall:{name}": recall[i]}
    return scores


def resampled(metric: str, truth: Labels, runs: list[Labels], weights: Array | float = 1) -> Array:
    """Return bootstrap scores, as runs × resamples. `runs` has the labels that each run gave.

    The first column scores the documents as they are, without resampling. Calls with the same
    number of documents draw the same resamples, so two methods' scores are paired.
    """
    rng = np.random.default_rng(0)
    n = len(truth)
    outcomes = [[Csr(x, dtype=float) for x in (given & truth, truth, given)] for given in runs]
    blocks = []
    for rows in row_blocks(_RESAMPLES + 1, n):
        draws = rng.multinomial(n, np.full(n, 1 / n), rows.stop - rows.start).astype(float)
        if rows.start == 0:
            draws[0] = 1
        draws *= weights
        blocks.append([SCORES_OF_COUNTS[metric](*(draws @ x for x in run)) for run in outcomes])
    return np.hstack(blocks)


def ranking_scores(truth: Labels, ranking: Array) -> dict[str, float]:
    """Return the `RANKING_METRICS` by name. `ranking` lists each document's classes, best first.

    Documents that have no true label are left out.
    """
    n_true = truth.sum(axis=1)
    hits = np.take_along_axis(truth, ranking, axis=1)[n_true > 0]
    discounts = 1 / np.log2(2 + np.arange(RANKED))
    ideal = discounts.cumsum()[n_true[n_true > 0].clip(max=RANKED) - 1]
    values = [hits[:, :k].sum(axis=1) / k for k in (1, 3, 5)]
    values.append(hits @ discounts[: hits.shape[1]] / ideal)
    means = [_ratio(value.sum(), len(value)) for value in values]
    return dict(zip(RANKING_METRICS, means, strict=True))


def clustering_scores(labels: Array, memberships: Array) -> dict[str, float]:
    """Return the pairwise, Omega and BCubed scores of clusters that may overlap, by name.

    `labels` is documents × classes and `memberships` is documents × clusters, both boolean.
    Documents with the same pattern of labels and clusters score alike, so the loop runs over pairs
    of patterns, which are far fewer than pairs of documents.
    """
    n_documents, n_classes = labels.shape
    patterns, sizes = np.unique(np.hstack([labels, memberships]), axis=0, return_counts=True)
    truth, found = np.hsplit(patterns.astype(np.float32), [n_classes])
    side = max(n_classes, memberships.shape[1]) + 1
    # A flattened table of the ordered pairs, by how many labels and how many clusters they share.
    pairs = np.zeros(side * side)
    bcubed = np.zeros(2)  # precision and recall
    for rows in row_blocks(len(patterns), len(patterns)):
        in_truth = (truth[rows] @ truth.T).astype(int)
        in_found = (found[rows] @ found.T).astype(int)
        cells = in_truth * side + in_found
        pairs += np.bincount(cells.ravel(), np.outer(sizes[rows], sizes).ravel(), side * side)
        # A document does not form a pair with itself.
        pairs -= np.bincount(cells[:, rows].diagonal(), sizes[rows], side * side)
        agreed = np.minimum(in_truth, in_found)
        for i, shared in enumerate((in_found, in_truth)):
            credit = (agreed / np.maximum(shared, 1)) @ sizes
            bcubed[i] += sizes[rows] @ (credit * reciprocal((shared > 0) @ sizes)) / n_documents

    table = pairs.reshape(side, side)
    linked = table[1:, 1:].sum()
    precision = _ratio(linked, table[:, 1:].sum())
    recall = _ratio(linked, table[1:].sum())
    scores = {
        "precision": precision,
        "recall": recall,
        "f_measure": _harmonic_mean(precision, recall),
        "omega": _omega(table),
        "bcubed_precision": bcubed[0],
        "bcubed_recall": bcubed[1],
        "bcubed_f": _harmonic_mean(*bcubed),
        "clusters_per_document": memberships.sum() / n_documents,
    }
    if (labels.sum(axis=1) == 1).all():
        # Each cluster is credited with its largest class.
        overlap = memberships.T.astype(int) @ labels
        scores["micro_precision"] = _ratio(overlap.max(axis=1).sum(), overlap.sum())
    return scores


def partition_scores(classes: Array, clusters: Array) -> dict[str, float]:
    """Return the accuracy and normalised mutual information of clusters that do not overlap.

    The arguments number each document's class and cluster. Accuracy is measured after the best
    one-to-one matching of clusters to classes, and a document in cluster −1 counts as wrong.
    """
    from scipy.optimize import linear_sum_assignment
    from sklearn.metrics import normalized_mutual_info_score

    table = np.zeros((clusters.max() + 2, classes.max() + 1))
    np.add.at(table, (clusters + 1, classes), 1)
    matched = table[1:][linear_sum_assignment(table[1:], maximize=True)].sum()
    return {
        "accuracy": matched / len(classes),
        "nmi": normalized_mutual_info_score(classes, clusters),
    }


def _mean_where(values: Array, counted: Array) -> Array:
    """Return the mean over the `counted` classes. The other classes' values must be 0."""
    return values.sum(axis=-1) * reciprocal(np.asarray(counted.sum(axis=-1)))


def _omega(table: Array) -> float:
    """Return Collins and Dent's Omega, from the counts of pairs by shared labels × shared clusters.

    It is the share of pairs that share as many clusters as labels, corrected for chance.
    """
    total = table.sum()
    observed = _ratio(table.trace(), total)
    expected = _ratio(table.sum(axis=0) @ table.sum(axis=1), total**2)
    return (observed - expected) / (1 - expected) if expected < 1 else 1.0


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _harmonic_mean(a: float, b: float) -> float:
    return _ratio(2 * a * b, a + b)
