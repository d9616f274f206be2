"""One SVM for each class, trained on any part of the texts.

With many classes, each learns from a shortlist: its own documents and those most like them.

Any other document is far from its margin, and would change nothing. So the time grows with the
documents' features, and not with those times the classes.

Linear SVMs with the squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).

Document i is Σ_v scales[i, v] · (its view v) ∘ weights, followed by its dense row. That matrix is
never formed, so all folds and classes share one copy of the views. The coefficients found include
the weights, and apply to the views as they are.
"""

import logging
import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from chisim_cli.base.arrays import Array, Csr, Labels, Rows, unit_rows
from chisim_cli.base.threads import in_threads
from chisim_cli.classifier.model import Features, Linear
from chisim_cli.features.views import PAIRS, Views
from chisim_cli.native.kernels import call

_log = logging.getLogger(__name__)

INTERCEPT = 0.3  # the constant feature; a larger one slows the descent
_FULLY_PRUNED = 10_000  # documents; a model of fewer is small anyway, and can spare less

IDF_POWER = 0.5
SMOOTHING = 0.7
_LEAST_SQUARE = 1e-4  # of a feature that was seen

MANY_CLASSES = 128
_PROFILE_WORDS = 50
_RIVALS_PER_MEMBER = 8
_FEWEST_RIVALS = 200
_RANDOM = 2000  # documents, which teach the intercept what an ordinary one is like

_WIDTHS = (8, 16, 20, 24)  # numbers of classes that the kernel can solve side by side
_CACHE_LINE = 16  # values of float32
_ORDERS = 8  # random orders of the documents, which the passes take in turn


@dataclass(frozen=True, kw_only=True)
class SvmSettings:
    """As `TextClassifier` describes them."""

    C: float
    log_ratio_power: float
    prune: float
    tol: float
    seed: int


def fit_linear(X: Features, labels: Labels, sample_weight: Array, settings: SvmSettings) -> Linear:
    """The features' weights too come from these documents alone."""
    views = X.views
    frequency = document_frequency(views)
    pair_frequency = frequency[views.starts[PAIRS] : views.starts[PAIRS + 1]]
    pair_frequency[pair_frequency < 2] = 0
    squared_weights = squared_feature_weights(views, labels, frequency, settings.log_ratio_power)
    problem = problem_of(views, squared_weights, X.view_weights, X.dense)

    sizes = labels.sum(axis=0)
    class_weights = sizes.mean() / sizes.clip(1)  # a small class's documents cost more
    # A coefficient matters by its size, and by the number of documents that it acts on.
    prune = settings.prune * min(1, len(labels) / _FULLY_PRUNED)
    least = prune / np.sqrt(frequency.clip(1).astype(np.float32))
    coefficients, dense = solve_all(problem, labels, class_weights, sample_weight, least, settings)
    return Linear(
        squared_weights=squared_weights,
        view_weights=X.view_weights,
        coefficients=coefficients,
        dense_coefficients=dense[:-1],
        intercepts=INTERCEPT * dense[-1],
    )


@dataclass(frozen=True, kw_only=True)
class Problem:
    views: Views
    squared_weights: Array  # of the features
    scales: Array  # documents × views
    dense: Array  # documents × dimensions, with the intercept's constant among them
    squared_lengths: Array  # of the documents

    @property
    def n_dense(self) -> int:
        return self.dense.shape[1]

    def select(self, rows: Rows) -> "Problem":
        return replace(
            self,
            views=self.views.select(rows),
            scales=self.scales[rows],
            dense=self.dense[rows],
            squared_lengths=self.squared_lengths[rows],
        )


def problem_of(views: Views, squared_weights: Array, view_weights: Array, dense: Array) -> Problem:
    scales = views.scales(squared_weights, view_weights)
    dense = np.hstack([dense, np.full((len(dense), 1), INTERCEPT, np.float32)])
    return Problem(
        views=views,
        squared_weights=squared_weights,
        scales=scales,
        dense=dense,
        squared_lengths=(scales > 0) @ view_weights**2 + (dense**2).sum(axis=1),
    )


def solve_all(
    problem: Problem,
    labels: Labels,
    class_weights: Array,
    sample_weight: Array,
    least: Array,
    settings: SvmSettings,
) -> tuple[Csr, Array]:
    """The features' coefficients that exceed their `least`, and the dense columns'; × classes.

    An error costs C times its `sample_weight`, and on a class's own documents the class's weight.
    """
    n_documents, n_classes = labels.shape
    shortlists = None
    if n_classes > MANY_CLASSES:
        shortlists = Shortlists(problem.views, problem.squared_weights, settings.seed)
    seen = np.flatnonzero(problem.squared_weights).astype(np.int32)

    def solve_batch(classes: Array) -> tuple[sparse.coo_array, Array]:
        _log.info("Training on %d texts, class %d of %d", n_documents, classes[0] + 1, n_classes)
        own = labels[:, classes[0] : classes[-1] + 1]
        rows = shortlists.of(own) if shortlists else np.arange(n_documents)
        part = problem.select(rows)
        costs = (
            settings.C * np.where(own[rows], class_weights[classes], 1) * sample_weight[rows, None]
        )
        table = solve(part, own[rows], costs, settings.tol, settings.seed)
        used = np.flatnonzero(document_frequency(part.views)) if shortlists else seen
        return pruned(table, used, least, len(classes)), table[len(least) :, : len(classes)].copy()

    batches = batches_of_classes(n_classes)
    of_features, of_dense = zip(*in_threads(solve_batch, batches), strict=True)
    coefficients = sparse.hstack(of_features).tocsr()
    if settings.prune:
        coefficients.data = half_precision(coefficients.data)
    return coefficients, np.hstack(of_dense)


def document_frequency(views: Views) -> Array:
    frequency = np.zeros(views.starts[-1], np.int32)
    call("count_documents", views, out=[frequency])
    return frequency


def squared_feature_weights(views: Views, labels: Labels, frequency: Array, power: float) -> Array:
    """The square of each feature's √IDF · r^power, r being its largest naive Bayes log-ratio.

    A feature of frequency 0 weighs nothing. The squares have 16 bits, as in a model file.
    """
    largest_ratio = np.full(len(frequency), 1 + 1e-6, np.float32)
    if power:
        of_views = np.split(frequency, views.starts[1:-1])
        smoothed = SMOOTHING * np.array([np.count_nonzero(own) for own in of_views])
        totals = smoothed + [own.sum() for own in of_views]
        members = Csr(labels.T)
        call(
            "largest_ratios",
            views,
            members,
            labels.shape[1],
            frequency,
            totals,
            smoothed,
            SMOOTHING,
            out=[largest_ratio],
        )
    idf = 1 + np.log(np.float32(1 + views.n_documents) / (1 + frequency).astype(np.float32))
    squares = idf ** (2 * IDF_POWER) * np.log(largest_ratio) ** np.float32(2 * power)
    return half_precision(np.where(frequency > 0, squares.clip(_LEAST_SQUARE), 0))


def half_precision(values: Array) -> Array:
    """Rounded to what 16 bits can hold."""
    return values.clip(-6e4, 6e4).astype(np.float16).astype(np.float32)


class Shortlists:
    def __init__(self, views: Views, squared_weights: Array, seed: int) -> None:
        words = views.known_words()
        words.data *= np.sqrt(squared_weights[words.indices])
        self._words = unit_rows(words)  # documents × words
        self._by_word = self._words.T.tocsr()
        self._random = np.random.default_rng(seed).permutation(views.n_documents)[:_RANDOM]

    def of(self, labels: Labels) -> Rows:
        """The documents to learn these few classes from, sorted."""
        members = Csr(labels.T, dtype=np.float32)
        sums = members @ self._words
        found = [self._random, members.indices]
        for row, size in enumerate(np.diff(members.indptr)):
            profile = _largest(sums[[row]], _PROFILE_WORDS)
            likeness = profile @ self._by_word
            found.append(_largest(likeness, max(_FEWEST_RIVALS, _RIVALS_PER_MEMBER * size)).indices)
        return np.unique(np.concatenate(found))


def batches_of_classes(n_classes: int) -> list[Array]:
    """Those that are solved together: all, or as many as fill a cache line."""
    n_batches = 1 if n_classes <= max(_WIDTHS) else math.ceil(n_classes / _CACHE_LINE)
    return np.array_split(np.arange(n_classes), n_batches)


def solve(problem: Problem, labels: Labels, costs: Array, tol: float, seed: int) -> Array:
    """(Features + dense columns) × a width: the coefficients of a batch of classes, and zeros.

    `labels` and `costs` are documents × classes. It ends when each class's non-zero projected
    gradients have a root mean square below `tol`.
    """
    documents = np.tile(np.arange(len(labels), dtype=np.int32), (_ORDERS, 1))
    width = min(width for width in _WIDTHS if width >= labels.shape[1])
    table = _aligned_zeros(problem.views.starts[-1] + problem.n_dense, width)
    ridge = 0.5 / costs
    orders = np.random.default_rng(seed).permuted(documents, axis=1)
    alpha = np.zeros(labels.shape, np.float32)
    is_resting = np.zeros(len(labels), np.uint8)
    call(
        "descend",
        problem,
        labels,
        ridge,
        labels.shape[1],
        orders,
        _ORDERS,
        tol,
        width,
        out=[alpha, is_resting, table],
    )
    return table


def pruned(table: Array, candidates: Array, least: Array, n_classes: int) -> sparse.coo_array:
    """Features × classes: the `candidates`' coefficients that exceed their feature's `least`."""
    most = len(candidates) * table.shape[1]
    features = np.empty(most, np.int32)
    classes = np.empty(most, np.uint8)
    values = np.empty(most, np.float32)
    n = call(
        "large_coefficients",
        table,
        table.shape[1],
        candidates,
        len(candidates),
        least,
        out=[features, classes, values],
    )
    return sparse.coo_array(
        (values[:n].copy(), (features[:n].copy(), classes[:n])), (len(least), n_classes)
    )


def _largest(row: Csr, count: int) -> Csr:
    """A matrix of one row, with only its largest entries."""
    if row.nnz <= count:
        return row
    kept = np.argpartition(row.data, -count)[-count:]
    return Csr((row.data[kept], row.indices[kept], [0, count]), row.shape)


def _aligned_zeros(n_rows: int, width: int) -> Array:
    """Starting with a cache line, so that a row lies in as few as it can."""
    flat = np.zeros(n_rows * width + _CACHE_LINE, np.float32)
    to_next_line = -(flat.ctypes.data // flat.itemsize) % _CACHE_LINE
    return flat[to_next_line:][: n_rows * width].reshape(n_rows, width)
