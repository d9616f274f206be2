"""Faults that someone who implements the papers might make, which no small mutation gives.

Each has its name, its file, an expression in that file, and the wrong expression.
"""

_FIT_WORDS = "pipeline.text.fit_transform(documents[split.train[positions]], targets)"
_TRAINING_PART = "documents[split.train[positions]]"

NAMED = {
    "papers": [
        (
            "a sign: the diagonal of SR is not reset",
            "papers/kernels/word_similarity.py",
            "1 - quadratic_forms(M, similarity) * row_scale**2",
            "1 + quadratic_forms(M, similarity) * row_scale**2",
        ),
        (
            "a sign: the weight of a document in several clusters",
            "papers/clustering/kokm.py",
            "float(self.medoid_exponent)",
            "-float(self.medoid_exponent)",
        ),
        (
            "an index: one neighbour too many",
            "papers/classification/base.py",
            "min(n_neighbors, len(codes))",
            "min(n_neighbors + 1, len(codes))",
        ),
        (
            "an index: LSI loses its strongest direction",
            "papers/linalg.py",
            "np.flatnonzero(values > 1e-12 * values[-1])[::-1]",
            "np.flatnonzero(values > 1e-12 * values[-1])[-2::-1]",
        ),
        (
            "a swapped matrix: the data for its normalised rows",
            "papers/kernels/word_similarity.py",
            "scale_rows(M, row_scale)",
            "M",
        ),
        (
            "a swapped matrix: the paths of lengths 2 and 3",
            "papers/classification/hocrn.py",
            "[first, second, third]",
            "[first, third, second]",
        ),
        (
            "the SVM is tuned on the documents that it was fitted to",
            "papers/classification/linear_svm.py",
            "self._models(X[fitting], codes[fitting], settings)",
            "self._models(X, codes, settings)",
        ),
        (
            "the rank is chosen on the documents that were fitted",
            "papers/classification/sprinkled_lsi.py",
            "self._approximations(X[fitting], codes[fitting], ranks)",
            "((rows[fitting], words) for rows, words in self._approximations(X, codes, ranks))",
        ),
    ],
    "preprocessing": [
        (
            "words are selected on the test half",
            "experiments/protocols/fitting.py",
            _FIT_WORDS,
            f"pipeline.text.fit(documents[split.test], split.test_labels)"
            f".transform({_TRAINING_PART}) if hasattr(pipeline.text, 'fit') else {_TRAINING_PART}",
        ),
        (
            "words are selected on both halves",
            "experiments/protocols/fitting.py",
            _FIT_WORDS,
            "pipeline.text.fit(documents[np.append(split.train, split.test)],"
            " np.vstack([split.train_labels, split.test_labels]))"
            f".transform({_TRAINING_PART}) if hasattr(pipeline.text, 'fit') else {_TRAINING_PART}",
        ),
        (
            "every header stays, and names the newsgroup",
            "experiments/protocols/datasets.py",
            "keep_headers(d.text, dataset.headers)",
            "d.text",
        ),
        (
            "repeated texts are not merged",
            "experiments/protocols/datasets.py",
            "distinct(documents)",
            "sorted(documents, key=text_key)",
        ),
    ],
    "splits": [
        (
            "a test document is also trained on",
            "experiments/protocols/splits.py",
            "np.setdiff1d(rows, test)",
            "np.setdiff1d(rows, test[1:])",
        ),
        (
            "every run has the first run's split",
            "experiments/protocols/splits.py",
            "run_randomness(protocol.seed, repeat)",
            "run_randomness(protocol.seed, 0)",
        ),
        (
            "every run gives its methods the first run's seed",
            "experiments/protocols/splits.py",
            "run_randomness(protocol.seed, repeat)",
            "run_randomness(protocol.seed, 0)[0], run_randomness(protocol.seed, repeat)[1]",
        ),
    ],
    "scores": [
        (
            "a swapped matrix: the true and the given labels",
            "experiments/protocols/tasks/classification.py",
            "label_scores(split.test_labels, given, self.metrics, scored_classes)",
            "label_scores(given, split.test_labels, self.metrics, scored_classes)",
        ),
        (
            "an index: pairs that share no cluster count as found",
            "analysis/scores.py",
            "table[1:, 1:]",
            "table[1:]",
        ),
    ],
}
