"""The words nearest to a word."""

from collections.abc import Sequence

import numpy as np

from chisim_cli.apply.answers import Rows
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiment.datasets import tokenize_some
from chisim_cli.experiment.limits import require_memory
from chisim_cli.methods.kernels.word_similarity import word_similarity
from chisim_cli.methods.kernels.word_vectors import word_vectors
from chisim_cli.methods.linalg import Array, Csr, as_csr
from chisim_cli.text.embedding import unit_rows
from chisim_cli.text.selection import select_words
from chisim_cli.text.vectorizer import TextVectorizer
from chisim_cli.text.views import word_counts
from chisim_cli.text.words import Words, split

_DIMENSIONS = 128
_LEARNED_FROM = 50_000  # documents, beside those that have the word


def by_vectors(texts: list[str], vectorizer: TextVectorizer, word: str, count: int) -> Rows:
    """Over the whole vocabulary, by the cosine of the word vectors that `chisim-text` uses."""
    words, dropped = Words.of(texts).alphabetical(), vectorizer.stop_words()
    query = _find_word(word, words.spellings, vectorizer)
    counts = word_counts(words.select(words.distinct()[0]))
    has_word = counts[:, [query]].toarray().ravel() > 0
    counts = counts[np.flatnonzero(has_word | (np.arange(len(has_word)) < _LEARNED_FROM))]
    columns, vectors = word_vectors(counts, _DIMENSIONS, 0, fewest=1)
    vectors, frequency = unit_rows(vectors), np.bincount(counts.indices)[columns]
    similarities = vectors @ vectors[np.searchsorted(columns, query)]
    # A rare word is no more than the few documents that it is in, so it is trusted less.
    similarities = similarities * frequency / (frequency + 1)
    spellings = [words.spellings[i] for i in columns]
    similarities[
        [x in dropped or x.isdigit() or (len(x) < 2 and x.isascii()) for x in spellings]
    ] = 0
    present = word_counts(words)[:, columns]
    return _nearest(
        similarities.round(4), present, spellings, spellings.index(words.spellings[query]), count
    )


def by_equations(
    texts: list[str], vectorizer: TextVectorizer, word: str, count: int,
    n_words: int, n_iter: int, memory_limit: float,
) -> Rows:  # fmt: skip
    """Among the `n_words` commonest stems, under equations 2.10 and 2.11."""
    tokens = tokenize_some(texts, vectorizer, "the documents")
    query, words = _find_stem(word, tokens.stems(), tokens.words(), vectorizer), tokens.words()
    chosen = np.union1d(select_words(tokens.counts, None, "frequency", n_words), [query])
    require_memory("similar", "words", len(chosen), memory_limit, "--words")
    present, own = as_csr(tokens.counts[:, chosen] > 0), int(np.searchsorted(chosen, query))
    similarities = word_similarity(present, n_iter)[own]
    return _nearest(similarities, present, [words[i] for i in chosen], own, count)


def _nearest(similarities: Array, counts: Csr, words: list[str], own: int, count: int) -> Rows:
    ranked = np.argsort(-similarities.round(12), kind="stable")[: count + 1]
    if not (nearest := [i for i in ranked if i != own and similarities[i] > 0][:count]):
        raise ChisimError(f"no word of the documents is linked to '{words[own]}'")
    present = (counts[:, [own, *nearest]] > 0).astype(int)
    together = (present.T @ present[:, [0]]).toarray().ravel()[1:].tolist()
    rows = [
        (words[i], float(f"{similarities[i]:.3g}"), n, "" if n else "never together")
        for i, n in zip(nearest, together, strict=True)
    ]
    return Rows(["word", "similarity", "documents together", "flag"], rows)


def _find_word(word: str, spellings: list[str], vectorizer: TextVectorizer) -> int:
    """As it is spelled, or else a word with its stem."""
    if (
        len(own := split(word)) == 1
        and own[0] in spellings
        and own[0] not in vectorizer.stop_words()
    ):
        return spellings.index(own[0])
    stems = [" ".join(x) for x in vectorizer.tokenize(spellings).sequences()]
    return _find_stem(word, stems, spellings, vectorizer)


def _find_stem(
    word: str, known: Sequence[str], words: Sequence[str], vectorizer: TextVectorizer
) -> int:
    [stems] = vectorizer.tokenize([word]).sequences()
    if len(stems) > 1:
        raise ChisimError(f"'{word}' is several words: give one")
    if not stems:
        raise ChisimError(
            f"'{word}' is dropped in preprocessing: a stop word, number or single letter"
        )
    if stems[0] not in known:
        raise ChisimError(f"'{word}' is not in the documents; {nearest_name(word, words)}")
    return known.index(stems[0])
