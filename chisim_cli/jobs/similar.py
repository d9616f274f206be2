"""`similar`: the words nearest to a word."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chisim_cli.arrays import Array, Csr, unit_rows
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiments.config.validation import preprocessing_from_flags
from chisim_cli.experiments.protocols.datasets import tokenize_some
from chisim_cli.experiments.protocols.pipelines import build_vectorizer
from chisim_cli.experiments.runner.limits import require_memory
from chisim_cli.features.counts import word_counts
from chisim_cli.features.vectors.word_vectors import word_vectors
from chisim_cli.features.words import Words, split
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.rows import read_texts
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.papers.kernels.word_similarity import word_similarity
from chisim_cli.papers.linalg import as_csr
from chisim_cli.papers.vectorizer.selection import select_words
from chisim_cli.papers.vectorizer.text_vectorizer import TextVectorizer

_DIMENSIONS = 128
_MOST_DOCUMENTS = 50_000  # that vectors are learned from, beside those that have the word
_USUAL_STEMS = 2000
_USUAL_ITERATIONS = 3


@dataclass(frozen=True)
class _Neighbours:
    words: list[str]
    own: int  # the position of the word asked about
    similarities: Array  # of each word to it
    counts: Csr  # documents × words


def similar(
    docs: Path, word: str, options: Options, *, count: int, n_words: int | None, n_iter: int | None
) -> Sheet:
    """The `count` nearest words, by χ-Sim's word vectors.

    With `n_words`, `n_iter` or a stemmer, it is by the paper's own equations instead.
    """
    preprocessing = preprocessing_from_flags(stemming=options.stemming, stopwords=options.stopwords)
    vectorizer = build_vectorizer(preprocessing)
    texts = read_texts(docs, options.columns())
    if n_words or n_iter or options.stemming:
        neighbours = _by_equations(
            texts,
            vectorizer,
            word,
            n_words=n_words or _USUAL_STEMS,
            n_iter=n_iter or _USUAL_ITERATIONS,
            memory_limit=options.memory_limit,
        )
    else:
        neighbours = _by_vectors(texts, vectorizer, word)
    return _nearest(neighbours, count)


def _by_vectors(texts: list[str], vectorizer: TextVectorizer, word: str) -> _Neighbours:
    """Over the whole vocabulary, by the cosine of the word vectors that the classifier uses."""
    words = Words.of(texts)
    query = _find_word(word, words.spellings, vectorizer)
    firsts, _ = words.distinct()
    counts = word_counts(words.select(firsts))
    is_used = counts[:, [query]].toarray().ravel() > 0
    is_used[:_MOST_DOCUMENTS] = True
    counts = counts[np.flatnonzero(is_used)]
    found = word_vectors(counts, _DIMENSIONS, seed=0, min_documents=1)
    vectors = unit_rows(found.vectors)
    own = int(np.searchsorted(found.columns, query))
    # A rare word is no more than the few documents that it is in, so it is trusted less.
    frequency = np.bincount(counts.indices)[found.columns]
    similarities = vectors @ vectors[own] * frequency / (frequency + 1)

    spellings = [words.spellings[i] for i in found.columns]
    dropped = vectorizer.stop_words()
    is_dull = [x in dropped or x.isdigit() or (len(x) < 2 and x.isascii()) for x in spellings]
    similarities[is_dull] = 0
    return _Neighbours(spellings, own, similarities.round(4), word_counts(words)[:, found.columns])


def _by_equations(
    texts: list[str],
    vectorizer: TextVectorizer,
    word: str,
    *,
    n_words: int,
    n_iter: int,
    memory_limit: float,
) -> _Neighbours:
    """Among the `n_words` commonest stems, under equations 2.10 and 2.11."""
    tokens = tokenize_some(texts, vectorizer, "the documents")
    words = tokens.words()
    query = _find_stem(word, tokens.stems(), words, vectorizer)
    chosen = np.union1d(select_words(tokens.counts, None, "frequency", n_words), [query])
    require_memory("similar", "words", len(chosen), memory_limit, "--words")
    present = as_csr(tokens.counts[:, chosen] > 0)
    own = int(np.searchsorted(chosen, query))
    similarities = word_similarity(present, n_iter)[own]
    return _Neighbours([words[i] for i in chosen], own, similarities, present)


def _nearest(neighbours: _Neighbours, count: int) -> Sheet:
    similarities = neighbours.similarities
    own = neighbours.own
    ranked = np.argsort(-similarities.round(12), kind="stable")[: count + 1]
    nearest = [i for i in ranked if i != own and similarities[i] > 0][:count]
    if not nearest:
        raise ChisimError(f"no word of the documents is linked to '{neighbours.words[own]}'")
    present = (neighbours.counts[:, [own, *nearest]] > 0).astype(int)
    together = (present.T @ present[:, [0]]).toarray().ravel()[1:].tolist()
    rows = [
        (neighbours.words[i], float(f"{similarities[i]:.3g}"), n, "" if n else "never together")
        for i, n in zip(nearest, together, strict=True)
    ]
    return Sheet(["word", "similarity", "documents together", "flag"], rows)


def _find_word(word: str, spellings: list[str], vectorizer: TextVectorizer) -> int:
    """The position of the word as it is spelled, or else of a word with its stem."""
    parts = split(word)
    if len(parts) == 1 and parts[0] in spellings and parts[0] not in vectorizer.stop_words():
        return spellings.index(parts[0])
    stems = [" ".join(own) for own in vectorizer.tokenize(spellings).sequences()]
    return _find_stem(word, stems, spellings, vectorizer)


def _find_stem(
    word: str, known: Sequence[str], words: Sequence[str], vectorizer: TextVectorizer
) -> int:
    """The position of the word's stem among the `known` stems, which are those of `words`."""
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
