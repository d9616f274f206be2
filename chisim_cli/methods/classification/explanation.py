"""How much each word of a text adds to a class's margin."""

from itertools import pairwise

import numpy as np

from chisim_cli.methods.classification.text_model import Reading, TextModel, view_scales
from chisim_cli.text.views import LEAD_WORDS, Array, Csr, word_counts

_LEAST_SHARE = 0.15  # of the weightiest word's contribution


def contributions(model: TextModel, reading: Reading, codes: Array) -> Csr:
    """Documents × their own words, for the class `codes[i]` of document i.

    A word gets what it adds itself, by its spelling and through χ-Sim, and half of what its pairs
    add. An encoder's part belongs to no word.
    """
    vocabulary, linear, texts = model.vocabulary, model.linear, reading.words
    words_at, lead_at, pairs_at, grams_at, _ = vocabulary.starts
    scales = view_scales(reading.features, linear.squared_weights, linear.view_weights)
    numbers, by_spelling = reading.numbers, reading.grams @ linear.coefficients[grams_at:]

    def of_words(counts: Csr, view: int, first: int) -> Csr:
        rows, words = counts.tocoo().coords
        own = linear.coefficients[first + numbers[words], codes[rows]] * (numbers[words] >= 0)
        values = scales[view, rows] * own + scales[3, rows] * by_spelling[words, codes[rows]]
        return Csr((counts.data * values, counts.indices, counts.indptr), counts.shape)

    counts = word_counts(texts)
    total = of_words(counts, 0, words_at) + of_words(
        word_counts(texts.opening(LEAD_WORDS)), 1, lead_at
    )
    total += model.embedding.contributions(counts, numbers, linear.dense_coefficients, codes)

    pairs = vocabulary.pair_numbers(numbers[texts.ids], texts.offsets)
    rows = np.repeat(np.arange(len(texts)), texts.lengths)
    ends = np.flatnonzero(pairs >= 0)
    # Each distinct pair of a document, in the order of the features' own entries.
    ends = ends[np.unique(rows[ends] << 32 | pairs[ends], return_index=True)[1]]
    rows, entries = rows[ends], slice(*reading.features.indptr[[2 * len(texts), 3 * len(texts)]])
    halves = reading.features.data[entries] * scales[2, rows] / 2
    halves *= linear.coefficients[pairs_at + pairs[ends], codes[rows]]
    for positions in (ends, np.maximum(ends - 1, texts.offsets[rows])):
        total += Csr((halves, (rows, texts.ids[positions])), total.shape)
    return total


def weightiest(model: TextModel, reading: Reading, count: int) -> list[list[tuple[str, float]]]:
    """For each document, the words that speak most for its best class, with their contributions."""
    found = contributions(model, reading, reading.margins.argmax(axis=1)).tocoo()
    (rows, words), values, largest = found.coords, found.data, np.zeros(found.shape[0], found.dtype)
    np.maximum.at(largest, rows, values)
    kept = np.flatnonzero(values > _LEAST_SHARE * largest[rows])
    kept = kept[np.lexsort((-values[kept], rows[kept]))]
    starts = np.searchsorted(rows[kept], np.arange(found.shape[0] + 1)).tolist()
    spellings = np.array(reading.words.spellings, object)
    pairs = list(zip(spellings[words[kept]].tolist(), values[kept].tolist(), strict=True))
    return [pairs[first : min(first + count, end)] for first, end in pairwise(starts)]
