"""The papers' preprocessing: stop words, stemming, the selection of words, and their weights."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, pairwise
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.validation import check_is_fitted

from chisim_cli.base.arrays import Array, Rows, offsets_after_dropping, offsets_of
from chisim_cli.base.parameters import Count, Share, check_parameters, parameters
from chisim_cli.features.languages import stop_words
from chisim_cli.features.words import split_words

Criterion = Literal["info_gain", "mutual_info", "pointwise_mi", "frequency"]
Weighting = Literal["binary", "count", "tfidf"]


@dataclass(frozen=True, eq=False)
class Tokens:
    """Documents after stop words and stemming, with each stem replaced by a number.

    Document i is `ids[offsets[i]:offsets[i + 1]]`. An id is a position in the sorted stems.
    """

    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]
    counts: sparse.csr_array  # documents × stems
    # Lines of one string, which is quicker than a list to send to a worker with every job.
    stem_lines: str
    word_lines: str

    def stems(self) -> list[str]:
        return self.stem_lines.split("\n")

    def words(self) -> list[str]:
        """Return the commonest spelling of each stem."""
        return self.word_lines.split("\n")

    def sequences(self) -> list[list[str]]:
        stems = np.array(self.stems(), object)[self.ids]
        return [stems[start:end].tolist() for start, end in pairwise(self.offsets)]

    def counts_of(self, vocabulary: Mapping[str, int]) -> sparse.csr_array:
        """Return the counts, documents × stems. `vocabulary` gives each wanted stem's column."""
        columns = np.array([vocabulary.get(stem, -1) for stem in self.stems()], np.int32)
        return _count(*_without_negatives(columns[self.ids], self.offsets), len(vocabulary))

    def __getitem__(self, rows: Rows) -> "Tokens":
        lengths = np.diff(self.offsets)[rows]
        offsets = offsets_of(lengths).astype(np.int32)
        shifts = np.repeat(self.offsets[rows] - offsets[:-1], lengths)
        ids = self.ids[np.arange(offsets[-1]) + shifts]
        return replace(self, ids=ids, offsets=offsets, counts=self.counts[rows])


@parameters
class TextVectorizer(TransformerMixin, BaseEstimator):
    """Turns strings into a sparse matrix of documents × stems, or into lists of stems.

    By default it keeps the 1,000 stems with the most information gain, as the χ-Sim paper does.

    Parameters
    ----------
    stopwords : the words to drop: a language such as "english" (scikit-learn's list), "none", or a
        list of words.
    stemming : "porter", "none", or one of NLTK's Snowball languages.
    weighting : "binary" for 1 where a stem occurs, "count", or "tfidf", whose rows have length 1.
    select : how stems are ranked: by "info_gain", "mutual_info" or "pointwise_mi", which need
        labels, or by "frequency".
    top : the number of best stems to keep. None keeps all.
    min_documents : a stem in fewer documents than this is dropped.
    min_share : a stem in a smaller share of the documents than this is dropped.
    output : "matrix", or "tokens" for each document's stems in order, with no selection or weights.
    """

    stopwords: str | list[str] | frozenset[str] = "english"
    stemming: str = "porter"
    weighting: Weighting = "binary"
    select: Criterion = "info_gain"
    top: Count | None = 1000
    min_documents: Count = 1
    min_share: Share = 0.0
    output: Literal["matrix", "tokens"] = "matrix"

    def tokenize(self, texts: Iterable[str] | Tokens) -> Tokens:
        """Split and stem the texts. `fit` and `transform` take the result in place of strings.

        This step learns nothing, so it can be done once for all splits of a dataset.
        """
        if isinstance(texts, Tokens):
            return texts
        if isinstance(texts, str):
            raise ValueError("expected a list of strings, not one string")
        check_parameters(self)
        return tokenize(texts, self.stop_words(), self.stemming)

    def stop_words(self) -> frozenset[str]:
        return stop_words(self.stopwords)

    def fit(self, X: Iterable[str] | Tokens, y: Any = None) -> Self:
        """Choose the stems to keep. `y` is a label for each document, or documents × classes."""
        tokens = self.tokenize(X)
        top = self.top if self.output == "matrix" else None
        fewest = max(self.min_documents, self.min_share * tokens.counts.shape[0])
        columns = select_words(tokens.counts, y, self.select, top, fewest)
        if not len(columns):
            raise ValueError("no words are left after preprocessing")
        stems = tokens.stems()
        self.vocabulary_ = {stems[column]: i for i, column in enumerate(columns)}
        self._tfidf = TfidfTransformer().fit(tokens.counts[:, columns])
        return self

    def transform(self, X: Iterable[str] | Tokens) -> Any:
        check_is_fitted(self)
        tokens = self.tokenize(X)
        if self.output == "tokens":
            return tokens.sequences()
        counts = tokens.counts_of(self.vocabulary_)
        if self.weighting == "tfidf":
            return sparse.csr_array(self._tfidf.transform(counts))
        if self.weighting == "binary":
            counts = counts > 0
        return counts.astype(float)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(list(self.vocabulary_), object)


def snowball_languages() -> tuple[str, ...]:
    from nltk.stem.snowball import SnowballStemmer

    return tuple(SnowballStemmer.languages)


def tokenize(texts: Iterable[str], stop_words: Collection[str], stemming: str) -> Tokens:
    """Drop stop words and single ASCII letters, and stem each distinct word once."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    flat: list[int] = []
    ends = [0]
    for text in texts:
        flat += map(numbers.__getitem__, split_words(text))
        ends.append(len(flat))
    word_ids = np.array(flat, np.int32)

    stem = _stemmer(stemming)
    stem_of = {
        word: stem(word)
        for word in numbers
        if word not in stop_words and (len(word) > 1 or not word.isascii())
    }
    stems = sorted(set(stem_of.values()))
    position = {stem: i for i, stem in enumerate(stems)}
    frequency = np.bincount(word_ids).tolist()
    stem_ids = np.full(len(numbers), -1, np.int32)
    words = [""] * len(stems)
    commonest_first = sorted(stem_of, key=lambda word: (-frequency[numbers[word]], word))
    for word in reversed(commonest_first):  # so each stem is left with its commonest spelling
        stem_id = position[stem_of[word]]
        stem_ids[numbers[word]] = stem_id
        words[stem_id] = word

    ids, offsets = _without_negatives(stem_ids[word_ids], np.array(ends))
    counts = _count(ids, offsets, len(stems))
    return Tokens(ids, offsets, counts, "\n".join(stems), "\n".join(words))


def information_gain(counts: sparse.csr_array, labels: Array) -> Array:
    """Return the mutual information, in nats, between each word's presence and the class."""
    sizes = labels.sum(axis=0)
    present = (counts > 0).T @ labels.astype(float)
    return (_entropy(sizes) - _entropy(present) - _entropy(sizes - present)) / sizes.sum()


def mutual_information(counts: sparse.csr_array, labels: Array) -> Array:
    """Return each word's term in the mutual information of word occurrences and classes."""
    joint = counts.T @ labels.astype(float)
    joint /= joint.sum()
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return (_x_log_y(joint, joint) - _x_log_y(joint, independent)).sum(axis=1)


def pointwise_information(counts: sparse.csr_array, labels: Array) -> Array:
    """Return each word's largest log P(word | class) / P(word) (Yang and Pedersen, 1997)."""
    present = (counts > 0).T @ labels.astype(float)
    sizes = labels.sum(axis=0)
    best_rate = (present / np.maximum(sizes, 1)).max(axis=1)
    return np.log(best_rate * len(labels) / document_frequency(counts))


def document_frequency(counts: sparse.csr_array, labels: Array | None = None) -> Array:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def select_words(
    counts: sparse.csr_array, labels: Any, by: str, top: int | None, min_documents: float = 1
) -> Array:
    """Return the sorted columns of the `top` best words. `labels` may be documents × classes.

    Scores are rounded so that ties go to the earlier column, which is the alphabetically first
    stem, on every machine. Pointwise information ties all words of one class, so there the
    commoner word goes first.
    """
    frequency = document_frequency(counts)
    seen = np.flatnonzero(frequency >= min_documents)
    if top is None or top >= len(seen):
        return seen
    if labels is None and by != "frequency":
        raise ValueError(f"without labels, words can be selected by frequency, but not by {by}")
    if np.ndim(labels) == 1:
        labels = np.asarray(labels)[:, None] == np.unique(labels)
    scores = _CRITERIA[by](counts[:, seen], labels).round(12)
    if by == "pointwise_mi":
        best_first = np.lexsort((-frequency[seen], -scores))
    else:
        best_first = np.argsort(-scores, kind="stable")
    return np.sort(seen[best_first[:top]])


@cache
def _stemmer(name: str) -> Callable[[str], str]:
    """Return a function that stems a word. It caches them, since datasets share their words."""
    if name == "none":
        return str
    from nltk.stem import PorterStemmer, SnowballStemmer

    return cache((PorterStemmer() if name == "porter" else SnowballStemmer(name)).stem)


def _without_negatives(ids: NDArray[np.int32], offsets: NDArray[np.int32]) -> tuple[Array, Array]:
    """Drop the negative ids. Return the others, and the documents' new offsets."""
    is_kept = ids >= 0
    return ids[is_kept], offsets_after_dropping(offsets, is_kept)


def _count(ids: NDArray[np.int32], offsets: NDArray[np.int32], width: int) -> sparse.csr_array:
    counts = sparse.csr_array(
        (np.ones_like(ids), ids, offsets), (len(offsets) - 1, width), copy=True
    )
    counts.sum_duplicates()
    return counts


def _entropy(counts: Array) -> Array:
    """Return the entropy of the counts along the last axis, multiplied by their total."""
    totals = counts.sum(axis=-1)
    return _x_log_y(totals, totals) - _x_log_y(counts, counts).sum(axis=-1)


def _x_log_y(x: Array, y: Array) -> Array:
    from scipy.special import xlogy  # slow to import, and few callers get this far

    return xlogy(x, y)


_CRITERIA: dict[str, Any] = {
    "info_gain": information_gain,
    "mutual_info": mutual_information,
    "pointwise_mi": pointwise_information,
    "frequency": document_frequency,
}
