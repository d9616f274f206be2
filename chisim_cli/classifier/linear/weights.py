"""How much each feature counts: more if it is rare, and more if it points to a class."""

import numpy as np

from chisim_cli.arrays import Array, Csr, Labels
from chisim_cli.features.views import Views
from chisim_cli.native.kernels import call

IDF_POWER = 0.5
SMOOTHING = 0.7
_LEAST_SQUARE = 1e-4  # of a feature that was seen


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
