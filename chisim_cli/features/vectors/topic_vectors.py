"""The documents' vectors in which topics are found.

A vector joins up to three parts: one from latent semantic analysis (LSA), one from χ-Sim's word
similarities, and one from a sentence encoder. The first two are learned from the texts' content
words and from the runs of characters in those words.
"""

import logging
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from chisim_cli.base.arrays import Array, Csr, Rows, row_blocks, unit_rows, with_values
from chisim_cli.base.threads import in_threads
from chisim_cli.features.counts import lead_weighted_counts, spelling_counts
from chisim_cli.features.encoders.encoder import Encoder
from chisim_cli.features.languages import function_words, stop_word_positions
from chisim_cli.features.vectors.embedding import Embedding, VectorSource
from chisim_cli.features.vectors.word_vectors import WordVectors, lsa_and_chisim, times
from chisim_cli.features.views import WordList
from chisim_cli.features.words import Words, is_word

_log = logging.getLogger(__name__)

_MOST_WORDS = 50_000  # bounds the vocabulary, and so the size of a saved model


@dataclass(frozen=True, kw_only=True)
class TopicVectorSettings:
    """What the vectors depend on. `TextClusterer` describes the settings of the same names."""

    stopwords: frozenset[str] | None
    similarity: float
    spelling: float
    lead: float
    encoder: Encoder | None
    encoder_weight: float
    dimensions: int
    sample: tuple[int, ...]  # the documents to learn from
    seed: int


@dataclass(frozen=True, eq=False)
class TopicVectors:
    """The documents' vectors, with what it takes to give other texts theirs."""

    vocabulary: WordList
    embedding: Embedding
    documents: Array  # documents × dimensions

    def without(self, rows: Rows) -> "TopicVectors":
        """Return a copy in which the vectors of these documents are 0."""
        if not len(rows):
            return self
        documents = self.documents.copy()
        documents[rows] = 0
        return replace(self, documents=documents)

    def place(self, texts: list[str]) -> Array:
        """Return vectors for texts such as class descriptions, whose first words count no more."""
        words = Words.of(texts)
        numbers = self.vocabulary.numbers(words.spellings)
        counts = lead_weighted_counts(words, numbers, len(self.vocabulary), lead=0)
        return self.embedding.embed(texts, lambda: counts)


def topic_vectors(words: Words, texts: list[str], settings: TopicVectorSettings) -> TopicVectors:
    """Learn word vectors from a sample of the texts, and return a vector for every text."""
    vocabulary = _content_words(words, settings.stopwords)
    numbers = vocabulary.numbers(words.spellings)
    counts = lead_weighted_counts(words, numbers, len(vocabulary), settings.lead)
    sample = np.array(settings.sample)
    sources: list[VectorSource] = [*_word_vectors(counts[sample], vocabulary.words, settings)]
    if settings.encoder:
        sources.append(settings.encoder)
    weights = _part_weights(settings, float(np.median(words.lengths)))
    sampled = [texts[i] for i in sample]
    lsa, *others = Embedding.fit(sources, weights, sampled, lambda: counts[sample])[0].parts
    # The other parts are centred, but LSA's keeps what all documents share.
    embedding = Embedding([lsa._replace(center=np.zeros_like(lsa.center)), *others])

    def embed(rows: slice) -> Array:
        _log.info("Placing documents, %d of %d", rows.start, len(texts))
        return embedding.embed(texts[rows], lambda: counts[rows])

    blocks = in_threads(embed, row_blocks(len(texts), width=256))
    return TopicVectors(vocabulary, embedding, np.vstack(list(blocks)))


def _content_words(words: Words, stopwords: frozenset[str] | None) -> WordList:
    """Return the commonest words that are not stop words.

    If `stopwords` is None, the stop words are the function words of the texts' languages.
    """
    counts = np.bincount(words.ids, minlength=len(words.spellings))
    if stopwords is None:
        is_stop_word = function_words(counts, stop_word_positions(words.spellings))
    else:
        is_stop_word = np.array([word in stopwords for word in words.spellings], bool)
    is_content = np.array([is_word(word) for word in words.spellings], bool) & ~is_stop_word
    if not is_content.any():
        raise ValueError("the texts have no words except numbers, single letters and stop words")
    candidates = np.flatnonzero(is_content)
    commonest = candidates[np.argsort(-counts[candidates], kind="stable")[:_MOST_WORDS]]
    return WordList([words.spellings[i] for i in np.sort(commonest)])


def _part_weights(settings: TopicVectorSettings, usual_words: float) -> list[float]:
    """Return the weights of LSA's, χ-Sim's and the encoder's part. Their squares sum to 1."""
    # Short texts show little of which words occur together, so the encoder counts double for texts
    # of up to 15 words, and less and less until 60. On samples of 120 sentences of SIB-200 that
    # gained 0.14 of omega. On 700 of them and on 1,500 of BANKING77 it made no clear difference.
    for_length = np.interp(np.log(max(usual_words, 1)), np.log([15, 60]), [2.0, 1.0])
    encoder = (for_length * settings.encoder_weight) ** 2 if settings.encoder else 0.0
    shares = np.array([1 - settings.similarity, settings.similarity, encoder])
    return np.sqrt(shares / shares.sum()).tolist()


def _word_vectors(
    counts: Csr, words: list[str], settings: TopicVectorSettings
) -> list[WordVectors]:
    """Return LSA's and χ-Sim's word vectors, learned from counts of documents × words."""
    themselves = sparse.eye_array(len(words), dtype=np.float32, format="csr")
    views = [_idf_weighted(counts, themselves)]
    if settings.spelling:
        views.append(settings.spelling * _idf_weighted(counts, spelling_counts(words)))
    features = sparse.hstack(views, format="csr")  # words × features
    X = unit_rows(counts @ features)
    lsa, chisim = lsa_and_chisim(X, settings.dimensions, settings.seed)
    return [WordVectors(np.arange(len(words)), times(features, x)) for x in (lsa, chisim)]


def _idf_weighted(counts: Csr, view: Csr) -> Csr:
    """Return the `view`, a matrix of words × features, with each feature weighted by its IDF.

    Features that occur in only one document are left out. The weights are scaled so that the
    documents' vectors have a mean length of 1, which makes different views comparable.
    """
    documents = counts @ view
    frequency = np.bincount(documents.indices, minlength=view.shape[1])
    idf = np.log((1 + counts.shape[0]) / frequency.clip(1), dtype=np.float32)
    idf[frequency < 2] = 0
    squares = with_values(documents, (documents.data * idf[documents.indices]) ** 2)
    idf /= np.sqrt(squares.sum(axis=1)).mean() or 1
    return (view @ sparse.diags_array(idf)).tocsr()[:, np.flatnonzero(idf)]
