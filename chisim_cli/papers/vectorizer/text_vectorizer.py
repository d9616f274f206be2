"""The papers' preprocessing, as one fitted transformer."""

from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.validation import check_is_fitted

from chisim_cli.arrays import Array
from chisim_cli.features.stop_words import stop_words
from chisim_cli.papers.vectorizer.selection import Criterion, Weighting, select_words
from chisim_cli.papers.vectorizer.tokens import Tokens, tokenize
from chisim_cli.parameters import Count, Share, check_parameters, parameters


@parameters
class TextVectorizer(TransformerMixin, BaseEstimator):
    """Strings to a sparse documents × stems matrix, or to lists of stems.

    Parameters
    ----------
    stopwords : a language such as "english" (scikit-learn's list), "none", or the words themselves.
    stemming : "porter", "none", or one of NLTK's Snowball languages.
    weighting : "binary", "count", or "tfidf" in rows of length 1.
    select, top : keep the `top` best stems by "info_gain", "mutual_info", "pointwise_mi" or
        "frequency", or all with `top=None`. The first three need labels.
    min_documents, min_share : drop the stems that are in fewer documents, or a smaller share.
    output : "tokens" gives each document's stems in order, with no selection or weights.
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
        """The step that learns nothing. `fit` and `transform` take its result for the strings."""
        if isinstance(texts, Tokens):
            return texts
        if isinstance(texts, str):
            raise ValueError("expected a list of strings, not one string")
        check_parameters(self)
        return tokenize(texts, self.stop_words(), self.stemming)

    def stop_words(self) -> frozenset[str]:
        return stop_words(self.stopwords)

    def fit(self, X: Iterable[str] | Tokens, y: Any = None) -> Self:
        """`y` is a label for each document, or documents × classes."""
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
