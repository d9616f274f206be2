"""Methods that keep no model, made to answer as the two text models do."""

from typing import Any, Self

import numpy as np

from chisim_cli.arrays import Array, Rows
from chisim_cli.experiments.config.schema import Config
from chisim_cli.experiments.protocols.datasets import tokenize_some
from chisim_cli.experiments.protocols.pipelines import build_pipeline, build_vectorizer
from chisim_cli.experiments.protocols.tasks import as_memberships
from chisim_cli.experiments.registry import method_of
from chisim_cli.experiments.runner.limits import require_feasible
from chisim_cli.features.archive import Archive
from chisim_cli.jobs.answers.labels import LABEL_COLUMNS, NO_KNOWN_WORD, NO_TEXT
from chisim_cli.jobs.answers.rows import Answers, joined
from chisim_cli.jobs.inputs.training_set import Training
from chisim_cli.topics.names import name_of, telling_words


class PipelineLabeller:
    """Any classifier, fitted to a training set. It gives labels and scores, but no confidence."""

    columns = LABEL_COLUMNS
    is_thread_safe = False

    def __init__(self, training: Training, memory_limit: float) -> None:
        config = training.config
        _, spec = config.only_method
        self.row_size = len(training.classes)
        self._training = training
        self._words = build_vectorizer(config.preprocessing_of(spec))
        self._known_stems: set[str] | None = None  # None for a method that reads the text itself
        if method_of(spec).reads(spec) != "text":
            texts = [document.text for document in training.documents]
            tokens = tokenize_some(texts, self._words, config.dataset.source)
            self._known_stems = set(tokens.stems())
            shape = len(texts), len(self._words.fit(tokens, training.labels).vocabulary_)
            require_feasible(spec["algorithm"], spec, shape, memory_limit)
        self._pipeline = training.fit()

    def answer(self, texts: list[str]) -> Answers:
        classes = self._training.classes
        method = self._pipeline.method
        features = self._pipeline.text.transform(texts)
        given = self._training.task.given(method.predict(features), classes)
        return {
            "label": joined(classes, given),
            "score": _scores(method, features) or [None] * len(texts),
            "flag": self._flags(texts),
            "confidence": [None] * len(texts),
            "because": [""] * len(texts),
        }

    def _flags(self, texts: list[str]) -> list[str]:
        if self._known_stems is None:
            return ["" if text else NO_TEXT for text in texts]
        flags = []
        for stems in self._words.tokenize(texts).sequences():
            if self._known_stems.isdisjoint(stems):
                flags.append(NO_KNOWN_WORD)
            elif self._words.vocabulary_.keys().isdisjoint(stems):
                flags.append("none of the selected words")
            else:
                flags.append("")
        return flags


def _scores(method: Any, features: Any) -> list[float]:
    """The winner's share or probability where the method has one, or else its margin."""
    if hasattr(method, "predict_proba"):
        return method.predict_proba(features).max(axis=1).round(4).tolist()
    if hasattr(method, "decision_function"):
        margins = method.decision_function(features)
        best = np.abs(margins) if margins.ndim == 1 else margins.max(axis=1)
        return best.round(4).tolist()
    return []


class PipelineClusterer:
    """Any clusterer, with the fitted attributes of `TextClusterer`. Strengths are equal shares."""

    choice_ = None
    absent_classes_ = ()

    def __init__(self, config: Config, n_clusters: int, memory_limit: float) -> None:
        self._config = config
        self._n_clusters = n_clusters
        self._memory_limit = memory_limit

    def fit(self, texts: list[str]) -> Self:
        config = self._config
        _, spec = config.only_method
        words = build_vectorizer(config.preprocessing_of(spec))
        tokens = tokenize_some(texts, words, config.dataset.source)
        rows = np.flatnonzero(np.diff(tokens.offsets))  # the texts that have words
        shape = len(rows), len(words.fit(tokens).vocabulary_)
        sized = spec | {"n_clusters": self._n_clusters}
        require_feasible(spec["algorithm"], sized, shape, self._memory_limit)

        pipeline = build_pipeline(spec, words, [""] * self._n_clusters, config.protocol.seed)
        features = pipeline.text.fit_transform([texts[row] for row in rows])
        found = as_memberships(pipeline.method.fit_predict(features))
        largest_first = np.lexsort((found.argmax(axis=0), -found.sum(axis=0)))
        shares = found[:, largest_first] / found.sum(axis=1, keepdims=True).clip(1)
        vectors = getattr(pipeline.method, "embedding_", shares)

        self.strengths_ = _at_rows(shares, rows, len(texts))
        self.embedding_ = _at_rows(vectors, rows, len(texts))
        archive = Archive(texts)
        telling = telling_words(
            archive.distinct, archive.rows, self.strengths_ > 0, words.stop_words()
        )
        self.names_ = list(map(name_of, telling))
        self.topic_words_ = {str(group): own for group, own in enumerate(telling, start=1)}
        self.subgroups_ = [[str(group + 1) for group in np.flatnonzero(x)] for x in self.strengths_]
        return self


def _at_rows(values: Array, rows: Rows, n_rows: int) -> Array:
    """`values` in those rows, and zeros in the others."""
    whole = np.zeros((n_rows, values.shape[1]))
    whole[rows] = values
    return whole
