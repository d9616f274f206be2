"""Fit one linear SVM for each class, to any part of the texts.

The loss is the squared hinge, and the solver is dual coordinate descent (Hsieh et al., 2008). Its
inner loop is the C function `descend`.

The SVMs see document i as Σ_v scales[i, v] · (its view v) ∘ weights, followed by its dense vector.
That matrix is never formed, so all folds and classes share one copy of the views. The coefficients
that are returned include the weights, and apply to the views as they are.

With many classes, each one learns from a shortlist: its own documents, those most like them, and
some at random. The others are far from its margin, and would change little. The time then grows
with the size of the texts, and not with that size times the number of classes.
"""

import logging
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from chisim_cli.base.arrays import Array, Csr, Labels, Rows, unit_rows
from chisim_cli.base.threads import in_threads
from chisim_cli.classifier.model import Linear
from chisim_cli.features.views import PAIRS, Views
from chisim_cli.native.kernels import call

_log = logging.getLogger(__name__)

# The constant feature whose coefficient is the intercept. With 1, a fit to R8 or BANKING77 takes
# half as long again.
INTERCEPT = 0.3
# Added to each count in the naive Bayes log-ratios. With 2,000 to 3,000 labels, and Ohsumed in
# place of SIB-200, it gains 0.12 ± 0.06 over Laplace's 1.
_SMOOTHING = 0.7
# Inside a class, the smoothing adds at most this many times the counts that an average class has.
# More would drown a small class's own counts. With three labels a class, the bound gains 3.0 points
# on BANKING77 and 1.2 on R52. With all labels it changes the accuracy by 0.1 at most.
_MOST_SMOOTHED = 2
_LEAST_SQUARE = 1e-4  # keeps the squared weight of a feature that was seen from rounding to 0
_FULLY_PRUNED = 10_000  # a model of fewer documents is small anyway, and is pruned in proportion

# These bound the work for each class, once there are more than MANY_CLASSES.
MANY_CLASSES = 128
_PROFILE_WORDS = 50  # a class's heaviest words, by which the documents like its own are found
_RIVALS_PER_MEMBER = 8  # how many of those documents are taken for each of its own
_FEWEST_RIVALS = 200
_RANDOM = 2000  # documents taken at random, which teach the intercept what an ordinary one is like

_WIDTHS = (8, 16, 20, 24)  # the numbers of classes that the C loop can solve side by side
_CACHE_LINE = 16  # the values of float32 in one line of the processor's cache
_ORDERS = 8  # random orders of the documents, which the solver's passes take in turn


class Features(NamedTuple):
    """What the SVMs see of some documents. The weights give each document the length 1."""

    views: Views
    view_weights: Array
    dense: Array  # documents × dimensions

    def select(self, documents: Rows) -> "Features":
        return Features(self.views.select(documents), self.view_weights, self.dense[documents])


@dataclass(frozen=True, kw_only=True)
class SvmSettings:
    """The parameters of `TextClassifier` that the SVMs use. Its docstring describes them."""

    C: float
    log_ratio_power: float
    prune: float
    tol: float
    seed: int


def fit_linear(X: Features, labels: Labels, sample_weight: Array, settings: SvmSettings) -> Linear:
    """Return the SVMs for these documents and labels (documents × classes).

    The features' weights are computed from these documents alone, so a fold learns nothing of the
    labels that it holds out.
    """
    views = X.views
    frequency = document_frequency(views)
    pair_frequency = frequency[views.starts[PAIRS] : views.starts[PAIRS + 1]]
    pair_frequency[pair_frequency < 2] = 0  # a pair that one text has only makes the model larger
    squared_weights = _squared_feature_weights(views, labels, frequency, settings.log_ratio_power)
    problem = build_problem(views, squared_weights, X.view_weights, X.dense)

    sizes = labels.sum(axis=0)
    # Errors on a small class's documents cost more. On R8, R52 and Ohsumed, that gains 0.6 ± 0.3
    # points of macro-F1, and leaves the accuracy as it is.
    class_weights = sizes.mean() / sizes.clip(1)
    # A small coefficient still matters if it acts on many documents, so its bound is then lower.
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
    """The documents as the solver takes them. The C code reads these fields by their names."""

    views: Views
    squared_weights: Array  # of the features
    scales: Array  # documents × views
    dense: Array  # documents × dimensions; the last column is the constant INTERCEPT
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


def build_problem(
    views: Views, squared_weights: Array, view_weights: Array, dense: Array
) -> Problem:
    """Return the solver's input, with each view scaled and the intercept's column added."""
    scales = views.scales(squared_weights, view_weights)
    dense = np.hstack([dense, np.full((len(dense), 1), INTERCEPT, np.float32)])
    return Problem(
        views=views,
        squared_weights=squared_weights,
        scales=scales,
        dense=dense,
        # An empty view has the scale 0. Any other has been scaled to the length of its weight.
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
    """Return the coefficients of all classes: features × classes, and dense columns × classes.

    An error costs C times the document's `sample_weight`. On one of the class's own documents, it
    is also multiplied by the class's weight. A feature's coefficient is dropped unless its size
    exceeds that feature's entry in `least`.
    """
    n_documents, n_classes = labels.shape
    shortlists = None
    if n_classes > MANY_CLASSES:
        shortlists = _Shortlists(problem.views, problem.squared_weights, settings.seed)
    seen = np.flatnonzero(problem.squared_weights).astype(np.int32)

    def solve_batch(classes: Array) -> tuple[sparse.coo_array, Array]:
        _log.info("Training on %d texts, class %d of %d", n_documents, classes[0] + 1, n_classes)
        own = labels[:, classes[0] : classes[-1] + 1]
        rows = shortlists.of(own) if shortlists else np.arange(n_documents)
        part = problem.select(rows)
        costs = (
            settings.C * np.where(own[rows], class_weights[classes], 1) * sample_weight[rows, None]
        )
        table = _solve(part, own[rows], costs, settings.tol, settings.seed)
        used = np.flatnonzero(document_frequency(part.views)) if shortlists else seen
        of_dense = table[len(least) :, : len(classes)].copy()  # a copy lets the table be freed
        return _pruned(table, used, least, len(classes)), of_dense

    batches = _batches_of_classes(n_classes)
    of_features, of_dense = zip(*in_threads(solve_batch, batches), strict=True)
    coefficients = sparse.hstack(of_features).tocsr()
    if settings.prune:
        coefficients.data = half_precision(coefficients.data)
    return coefficients, np.hstack(of_dense)


def document_frequency(views: Views) -> Array:
    """Return, for each feature, the number of documents that have it."""
    frequency = np.zeros(views.starts[-1], np.int32)
    call("count_documents", views, out=[frequency])
    return frequency


def _squared_feature_weights(views: Views, labels: Labels, frequency: Array, power: float) -> Array:
    """Return the square of each feature's weight, √IDF · r^power.

    r is the largest of the feature's naive Bayes log-ratios, each of one class against the rest. A
    feature of frequency 0 gets the weight 0. The squares are rounded to 16 bits, as when saved.
    """
    has_none = ~labels.any(axis=1, keepdims=True)
    if has_none.any():  # a word may also tell that no class applies
        labels = np.hstack([labels, has_none])
    largest_ratio = np.full(len(frequency), 1 + 1e-6, np.float32)
    if power:
        of_views = np.split(frequency, views.starts[1:-1])
        n_features = np.array([np.count_nonzero(own) for own in of_views])
        counted = np.array([own.sum() for own in of_views])
        totals = counted + _SMOOTHING * n_features
        smoothed = np.minimum(_SMOOTHING * n_features, _MOST_SMOOTHED * counted / labels.shape[1])
        members = Csr(labels.T)
        call(
            "largest_ratios",
            views,
            members,
            labels.shape[1],
            frequency,
            totals,
            smoothed,
            _SMOOTHING,
            smoothed / n_features.clip(1),
            out=[largest_ratio],
        )
    idf = 1 + np.log(np.float32(1 + views.n_documents) / (1 + frequency).astype(np.float32))
    squares = idf * np.log(largest_ratio) ** np.float32(2 * power)
    return half_precision(np.where(frequency > 0, squares.clip(_LEAST_SQUARE), 0))


def half_precision(values: Array) -> Array:
    """Round the values to what 16 bits can hold, and return them as float32."""
    return values.clip(-6e4, 6e4).astype(np.float16).astype(np.float32)


class _Shortlists:
    """Finds the documents that are worth training a class on, where classes are many."""

    def __init__(self, views: Views, squared_weights: Array, seed: int) -> None:
        words = views.known_words()
        words.data *= np.sqrt(squared_weights[words.indices])
        self._words = unit_rows(words)  # documents × words
        self._by_word = self._words.T.tocsr()
        self._random = np.random.default_rng(seed).permutation(views.n_documents)[:_RANDOM]

    def of(self, labels: Labels) -> Rows:
        """Return the sorted rows to train on, for the few classes that `labels` has columns for."""
        members = Csr(labels.T, dtype=np.float32)
        sums = members @ self._words
        found = [self._random, members.indices]
        for row, size in enumerate(np.diff(members.indptr)):
            profile = _largest(sums[[row]], _PROFILE_WORDS)
            likeness = profile @ self._by_word
            found.append(_largest(likeness, max(_FEWEST_RIVALS, _RIVALS_PER_MEMBER * size)).indices)
        return np.unique(np.concatenate(found))


def _batches_of_classes(n_classes: int) -> list[Array]:
    """Split the classes into the batches that are solved side by side."""
    n_batches = 1 if n_classes <= max(_WIDTHS) else math.ceil(n_classes / _CACHE_LINE)
    return np.array_split(np.arange(n_classes), n_batches)


def _solve(problem: Problem, labels: Labels, costs: Array, tol: float, seed: int) -> Array:
    """Solve the SVMs of one batch of classes, and return a table of their coefficients.

    `labels` and `costs` are documents × classes. The table has a row for each feature and then for
    each dense column. It has a column for each class, and then zeros up to one of `_WIDTHS`. The
    solver stops when the root mean square of each class's non-zero projected gradients is < `tol`.
    """
    documents = np.tile(np.arange(len(labels), dtype=np.int32), (_ORDERS, 1))
    width = min(width for width in _WIDTHS if width >= labels.shape[1])
    table = _aligned_zeros(problem.views.starts[-1] + problem.n_dense, width)
    ridge = 0.5 / costs  # the squared hinge adds this to the diagonal of the dual problem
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


def _pruned(table: Array, candidates: Array, least: Array, n_classes: int) -> sparse.coo_array:
    """Return features × classes, with the candidates' coefficients that exceed their `least`."""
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
    """Return a matrix of one row with only its `count` largest entries."""
    if row.nnz <= count:
        return row
    kept = np.argpartition(row.data, -count)[-count:]
    return Csr((row.data[kept], row.indices[kept], [0, count]), row.shape)


def _aligned_zeros(n_rows: int, width: int) -> Array:
    """Return zeros that begin at a cache line, so that each row touches as few lines as it can."""
    flat = np.zeros(n_rows * width + _CACHE_LINE, np.float32)
    to_next_line = -(flat.ctypes.data // flat.itemsize) % _CACHE_LINE
    return flat[to_next_line:][: n_rows * width].reshape(n_rows, width)
