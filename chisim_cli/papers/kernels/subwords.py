"""Features for clustering short texts: letter 4-grams, with a document's first words stressed."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from chisim_cli.arrays import Csr
from chisim_cli.papers.linalg import as_csr

_LEAD_WORDS = 10


def subword_features(documents: list[Sequence[Hashable]], lead: float) -> Csr:
    """Documents × 4-grams, IDF-weighted. The word at position i counts 1 + lead·exp(−i/10).

    Titles and first sentences name the subject, and 4-grams link "cardiac" to "myocardial".
    """
    numbers: dict[Hashable, int] = {}
    ids = [numbers.setdefault(word, len(numbers)) for document in documents for word in document]
    if not numbers:
        raise ValueError("the documents have no words")
    positions = np.concatenate([np.arange(len(document)) for document in documents])
    offsets = np.cumsum([0, *map(len, documents)])
    words = sparse.csr_array((1 + lead * np.exp(-positions / _LEAD_WORDS), ids, offsets))
    grams = CountVectorizer(analyzer="char_wb", ngram_range=(4, 4)).fit_transform(map(str, numbers))
    features = as_csr(words @ grams)
    features.data *= np.log((1 + len(documents)) / np.bincount(features.indices))[features.indices]
    return features
