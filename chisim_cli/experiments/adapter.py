"""Adapt the experiments' methods, so that `classify`, `cluster` and `similar` can use them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from chisim_cli.analysis.sampling import sampled_and_merged
from chisim_cli.base.arrays import Array, Labels, Rows, alphabetical, label_matrix
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.experiments.config.loading import Overrides, load_method
from chisim_cli.experiments.config.schema import Config, TaskRules
from chisim_cli.experiments.config.validation import preprocessing_from_flags
from chisim_cli.experiments.protocols.datasets import Texts, choose_documents, tokenize_some
from chisim_cli.experiments.protocols.fitting import Trial, build_pipeline, build_vectorizer
from chisim_cli.experiments.protocols.splits import Split
from chisim_cli.experiments.protocols.tasks.classification import CLASSIFICATION, MULTILABEL
from chisim_cli.experiments.protocols.tasks.clustering import CLUSTERING, as_memberships
from chisim_cli.experiments.registry import default_id, method_of
from chisim_cli.experiments.runner.limits import require_feasible, require_memory
from chisim_cli.features.archive import Archive
from chisim_cli.features.vectors.word_vectors import Neighbours
from chisim_cli.features.words import position_of_stem
from chisim_cli.files.documents.dataset import (
    READING_KEYS,
    group_numbers,
    read_files,
    require_classes,
)
from chisim_cli.files.documents.document import Document
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.yaml_source import Override
from chisim_cli.papers.kernels.word_similarity import word_similarity
from chisim_cli.papers.linalg import as_csr
from chisim_cli.papers.vectorizer import select_words
from chisim_cli.topics.names import name_of, telling_words

# What to say when a method is given one of these parameters of the default, and lacks it.
_REFUSALS = {
    "encoder": "takes no encoder",
    "classes": "cannot learn from class names",
    "depth": "finds no sub-topics",
}


@dataclass(frozen=True)
class MethodCall:
    """The method that a command was asked to use, with its input and its `--set` overrides."""

    source: str
    method: str | None  # if None, the one whose parameters the overrides set
    overrides: Sequence[Override]
    memory_limit: float

    def config(self, tasks: Sequence[TaskRules]) -> Config:
        """Return a config with only this method, and refuse or note overrides that cannot apply.

        `tasks` are the tasks that the command can do, with its default first.
        """
        overrides = Overrides(self.overrides)
        by_name = {task.name: task for task in tasks}
        config = load_method(Path(self.source), by_name, self.method, overrides)
        [(id, spec)] = config.methods.items()
        declined = {key for key, value, _ in self.overrides if str(value).lower() == "none"}
        for key in overrides.changed_keys:
            section, _, name = key.replace(".*", "").partition(".")
            if (
                section == "methods"
                and name in _REFUSALS.keys() - spec.keys()
                and key not in declined
            ):
                default = default_id(tasks[0].family)
                raise ChisimError(f"{id} {_REFUSALS[name]}: use {default}, the default")
            if section == "protocol" and name != "seed":
                note(f"{key} is for `chisim run`, and has no effect here")
            if section == "preprocessing" and method_of(spec).reads(spec) == "text":
                note(f"{id} reads the text as it is, so {key} has no effect")
        return config


class AnyClassifier:
    """Any of the experiments' classifiers, fitted as an experiment fits it to a training part.

    It implements `jobs.classify.OtherClassifier`, which describes the methods.
    """

    def __init__(self, call: MethodCall) -> None:
        self._config = config = call.config([CLASSIFICATION, MULTILABEL])
        self._memory_limit = call.memory_limit
        [self._spec] = config.methods.values()
        self.dataset = config.dataset
        self.classes: list[str] = []
        is_multilabel = config.task == MULTILABEL.name and not config.dataset.single_label
        self._task = MULTILABEL if is_multilabel else CLASSIFICATION
        self._words = build_vectorizer(config.preprocessing_of(self._spec))
        self._known_stems: set[str] | None = None  # None for a method that reads the text itself

    def fit(self, data: Source) -> None:
        documents = self._training_documents(data)
        self.classes = alphabetical(label for document in documents for label in document.labels)
        require_classes(self.classes, self.dataset.source)
        labels = label_matrix([document.labels for document in documents], self.classes)
        texts = [document.text for document in documents]
        spec = self._spec
        if method_of(spec).reads(spec) != "text":
            tokens = tokenize_some(texts, self._words, self.dataset.source)
            self._known_stems = set(tokens.stems())
            shape = len(texts), len(self._words.fit(tokens, labels).vocabulary_)
            require_feasible(spec["algorithm"], spec, shape, self._memory_limit)
        rows = np.arange(len(texts))
        everything = Split(
            classes=self.classes,
            train=rows,
            test=rows[:0],
            spare=rows[:0],
            train_labels=labels,
            test_labels=labels[:0],
            train_groups=group_numbers(documents) if self.dataset.group_column else None,
            random_state=self._config.protocol.seed,
        )
        trial = Trial(
            spec, self._words, Texts(texts, len(texts)), everything, self._task.metrics[0]
        )
        self._pipeline = self._task.train(trial).pipeline

    def _training_documents(self, data: Source) -> list[Document]:
        dataset = self.dataset
        found, notes, *_ = read_files(data, dataset)
        found = [document for document in found if document.part != "unused"]
        documents, more_notes = choose_documents(found, dataset, self._task.single_label)
        for message in notes + more_notes:
            note(f"{data.name}: {message}")
        documents = sampled_and_merged(documents, dataset, self._config.protocol.seed)
        return [document for document in documents if not dataset.holds_out(document)]

    def decide(self, texts: list[str]) -> tuple[Labels, list[float | None]]:
        text, method = self._pipeline
        features = text.transform(texts)
        given = self._task.given(method.predict(features), self.classes)
        return given, _scores(method, features) or [None] * len(texts)

    def count_words(self, texts: list[str]) -> list[tuple[int, int]] | None:
        if self._known_stems is None:
            return None
        selected = self._words.vocabulary_.keys()
        of_texts = map(set, self._words.tokenize(texts).sequences())
        return [(len(own & self._known_stems), len(own & selected)) for own in of_texts]


def _scores(method: Any, features: Any) -> list[float | None]:
    """Return the best class's probability for each document, or else its margin, or else []."""
    if hasattr(method, "predict_proba"):
        return method.predict_proba(features).max(axis=1).round(4).tolist()
    if hasattr(method, "decision_function"):
        margins = method.decision_function(features)
        best = np.abs(margins) if margins.ndim == 1 else margins.max(axis=1)
        return best.round(4).tolist()
    return []


class AnyClusterer:
    """Any of the experiments' clusterers, with the fitted attributes of a `TextClusterer`.

    A document's strength is divided equally among its groups.
    """

    choice_ = None
    absent_classes_ = ()
    placeholders_ = ()

    def __init__(self, call: MethodCall, n_clusters: int) -> None:
        self._config = call.config([CLUSTERING])
        self.dataset = self._config.dataset
        for key in Overrides(call.overrides).changed_keys:
            section, _, name = key.partition(".")
            if section == "dataset" and name not in READING_KEYS:
                raise ChisimError(
                    f"{key} cannot be used here: `cluster` groups every row, and reads no labels"
                )
        self.n_clusters = n_clusters
        self._memory_limit = call.memory_limit

    def fit(self, texts: list[str]) -> Self:
        config = self._config
        [spec] = config.methods.values()
        words = build_vectorizer(config.preprocessing_of(spec))
        tokens = tokenize_some(texts, words, config.dataset.source)
        rows = np.flatnonzero(np.diff(tokens.offsets))  # the texts that have words
        shape = len(rows), len(words.fit(tokens).vocabulary_)
        sized = spec | {"n_clusters": self.n_clusters}
        require_feasible(spec["algorithm"], sized, shape, self._memory_limit)

        pipeline = build_pipeline(spec, words, [""] * self.n_clusters, config.protocol.seed)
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
    """Return an array of `n_rows` rows, with `values` in `rows` and zeros in the others."""
    whole = np.zeros((n_rows, values.shape[1]))
    whole[rows] = values
    return whole


def neighbours_by_equations(
    texts: list[str],
    word: str,
    *,
    stemming: str | None,
    stopwords: str | None,
    n_words: int,
    n_iter: int,
    memory_limit: float,
) -> Neighbours:
    """Compare the word with the `n_words` commonest stems, by χ-Sim's equations 2.10 and 2.11."""
    vectorizer = build_vectorizer(preprocessing_from_flags(stemming=stemming, stopwords=stopwords))
    tokens = tokenize_some(texts, vectorizer, "the documents")
    words = tokens.words()
    [stems] = vectorizer.tokenize([word]).sequences()
    query = position_of_stem(word, stems, tokens.stems(), words)
    chosen = np.union1d(select_words(tokens.counts, None, "frequency", n_words), [query])
    require_memory("similar", "words", len(chosen), memory_limit, "--words")
    present = as_csr(tokens.counts[:, chosen] > 0)
    own = int(np.searchsorted(chosen, query))
    similarities = word_similarity(present, n_iter)[own]
    return Neighbours([words[i] for i in chosen], own, similarities, present)
