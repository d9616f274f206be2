"""The baseline in `train`'s table: a linear SVM on TF-IDF, with chisim's own tokeniser and solver.

It follows the formulas of scikit-learn's `TfidfVectorizer(sublinear_tf=True)` and `LinearSVC()`,
but does not call them. The method `tfidf_svm` of the experiments does. Five folds of the training
parts of R8, BANKING77 and 20 Newsgroups take 0.2, 1.0 and 1.1 seconds here. In scikit-learn they
take 1.9, 2.5 and 26, which for the last is over twice as long as training the classifier itself.
On each corpus, the two accuracies are within 0.2 points.
"""

import numpy as np

from chisim_cli.base.arrays import Array, Csr, Labels, Rows
from chisim_cli.classifier.model import Linear
from chisim_cli.classifier.svms import (
    INTERCEPT,
    MANY_CLASSES,
    SvmSettings,
    build_problem,
    document_frequency,
    solve_all,
)
from chisim_cli.features.counts import count_columns
from chisim_cli.features.views import VIEWS, Views
from chisim_cli.features.words import Words

_SETTINGS = SvmSettings(C=1.0, log_ratio_power=0, prune=0, tol=0.02, seed=0)
_VIEW_WEIGHTS = np.array([1, 0, 0, 0], np.float32)  # only the view of all words counts
# With many classes, smaller coefficients than this are dropped, to bound the memory.
_LEAST_COEFFICIENT = 1e-3


class TfidfBaseline:
    """The word counts of some texts, from which any number of folds can be fitted."""

    def __init__(self, words: Words, rows: Rows) -> None:
        """Count the words of these rows. `margins` refers to them by their positions in `rows`."""
        n_words = len(words.spellings)
        counts = count_columns(words.ids, words.offsets[rows], words.offsets[rows + 1], n_words)
        counts.data = 1 + np.log(counts.data)
        # Like scikit-learn, leave out the words of one character.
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
        """Fit SVMs to the documents `fitting`, and return held-out documents × classes.

        `labels` has a row for each of `fitting`.
        """
        views = self._views.select(fitting)
        frequency = document_frequency(views)
        idf = 1 + np.log((1 + len(fitting)) / (1 + frequency))
        squared_weights = np.where(frequency > 0, idf**2, 0).astype(np.float32)
        no_dense = np.zeros((len(fitting), 0), np.float32)
        problem = build_problem(views, squared_weights, _VIEW_WEIGHTS, no_dense)
        equal_classes, equal_documents = np.ones(labels.shape[1]), np.ones(len(fitting))
        least = np.zeros(len(frequency), np.float32)
        if labels.shape[1] > MANY_CLASSES:
            least[:] = _LEAST_COEFFICIENT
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
