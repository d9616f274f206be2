"""`similar`: find the words that are used most like a given word."""

from collections.abc import Callable

import numpy as np

from chisim_cli.base.arrays import unit_rows
from chisim_cli.base.errors import ChisimError
from chisim_cli.features.counts import word_counts
from chisim_cli.features.languages import named_stop_words, stop_words
from chisim_cli.features.vectors.word_vectors import Neighbours, word_vectors
from chisim_cli.features.words import Words, is_word, position_of_stem, split, split_words
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.reading import Reading, read_texts

_DIMENSIONS = 128  # of the word vectors
# To bound the time, vectors are learned from this many documents, and any others that have the
# word.
_MOST_DOCUMENTS = 50_000


def find_similar_words(
    docs: Source,
    word: str,
    reading: Reading,
    *,
    count: int,
    stopwords: str | None,
    equations: Callable[[list[str], str], Neighbours] | None,
) -> Sheet:
    """Return the `count` nearest words, by the paper's `equations` or else by word vectors."""
    dropped = stop_words(named_stop_words(stopwords or "english"))
    texts = read_texts(docs, reading.columns())
    neighbours = equations(texts, word) if equations else _by_vectors(texts, word, dropped)
    return _nearest(neighbours, count)


def _by_vectors(texts: list[str], word: str, dropped: frozenset[str]) -> Neighbours:
    """Compare the word with every other, by the cosine of the classifier's word vectors."""
    words = Words.of(texts)
    query = _find_word(word, words.spellings, dropped)
    firsts, _ = words.distinct()
    counts = word_counts(words.select(firsts))
    is_used = counts[:, [query]].toarray().ravel() > 0
    is_used[:_MOST_DOCUMENTS] = True
    counts = counts[np.flatnonzero(is_used)]
    found = word_vectors(counts, _DIMENSIONS, seed=0, min_documents=1)
    vectors = unit_rows(found.vectors)
    own = int(np.searchsorted(found.columns, query))
    # A rare word's vector only reflects the few documents that it is in, so it is trusted less.
    frequency = np.bincount(counts.indices)[found.columns]
    similarities = vectors @ vectors[own] * frequency / (frequency + 1)

    spellings = [words.spellings[i] for i in found.columns]
    is_uninformative = [
        x in dropped or x.isdigit() or (len(x) < 2 and x.isascii()) for x in spellings
    ]
    similarities[is_uninformative] = 0
    return Neighbours(spellings, own, similarities.round(4), word_counts(words)[:, found.columns])


def _nearest(neighbours: Neighbours, count: int) -> Sheet:
    """List the nearest words, with the number of documents that each shares with the query."""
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


def _find_word(word: str, spellings: list[str], dropped: frozenset[str]) -> int:
    """Return the position of the word as it is spelled, or else of a word with its stem."""
    parts = split(word)
    if len(parts) == 1 and parts[0] in spellings and parts[0] not in dropped:
        return spellings.index(parts[0])
    from nltk.stem import PorterStemmer  # slow to import, and seldom needed

    stem = PorterStemmer().stem
    kept = [x for x in split_words(word) if x not in dropped and is_word(x)]
    stems = ["" if spelling in dropped else stem(spelling) for spelling in spellings]
    return position_of_stem(word, list(map(stem, kept)), stems, spellings)
