"""TF-IDF with a linear SVM, as scikit-learn has them, on texts that are read already.

It is the baseline that `train` shows. In scikit-learn, its folds would take longer than all else.
"""

import numpy as np

from chisim_cli.base.arrays import Array, Csr, Labels, Rows
from chisim_cli.classifier.model import Linear
from chisim_cli.classifier.svms import (
    INTERCEPT,
    MANY_CLASSES,
    SvmSettings,
    document_frequency,
    problem_of,
    solve_all,
)
from chisim_cli.features.views import VIEWS, Views
from chisim_cli.features.words import Words, count_columns

_SETTINGS = SvmSettings(C=1.0, log_ratio_power=0, prune=0, tol=0.02, seed=0)
_VIEW_WEIGHTS = np.array([1, 0, 0, 0], np.float32)


class TfidfBaseline:
    def __init__(self, words: Words, rows: Rows) -> None:
        """For those rows, which `margins` then knows by their positions."""
        n_words = len(words.spellings)
        counts = count_columns(words.ids, words.offsets[rows], words.offsets[rows + 1], n_words)
        counts.data = 1 + np.log(counts.data)
        is_long = np.array([len(word) > 1 for word in words.spellings], bool)
        none = Csr((len(rows), 0), dtype=np.float32)
        self._views = Views(
            rows=np.arange(len(rows)),
            words=counts,
            lead=none,
            pairs=none,
            grams=none,
            spelled=none,
            numbers=np.where(is_long, np.arange(n_words, dtype=np.int32), -1),
            starts=np.array([0] + [n_words] * len(VIEWS)),
        )

    def margins(self, fitting: Rows, labels: Labels, held_out: Rows) -> Array:
        """Held-out documents × classes. `labels` are those of the fitting documents."""
        views = self._views.select(fitting)
        frequency = document_frequency(views)
        idf = 1 + np.log((1 + len(fitting)) / (1 + frequency))
        squared_weights = np.where(frequency > 0, idf**2, 0).astype(np.float32)
        no_dense = np.zeros((len(fitting), 0), np.float32)
        problem = problem_of(views, squared_weights, _VIEW_WEIGHTS, no_dense)
        equal_classes, equal_documents = np.ones(labels.shape[1]), np.ones(len(fitting))
        least = np.full(len(frequency), 1e-3 if labels.shape[1] > MANY_CLASSES else 0, np.float32)
        coefficients, dense = solve_all(
            problem, labels, equal_classes, equal_documents, least, _SETTINGS
        )
        linear = Linear(
            squared_weights=squared_weights,
            view_weights=_VIEW_WEIGHTS,
            coefficients=coefficients,
            dense_coefficients=dense[:-1],
            intercepts=INTERCEPT * dense[-1],
        )
        return linear.margins(self._views.select(held_out), np.zeros((len(held_out), 0)))
