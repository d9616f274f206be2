"""How much each word of a text adds to a class's margin."""

from itertools import pairwise

import numpy as np

from chisim_cli.arrays import Array, Csr, with_values
from chisim_cli.models.classifier.model import ScoredTexts, TextModel
from chisim_cli.models.reading.views import LEAD, LEAD_WORDS, PAIRS, SPELLING, WORDS, view_scales
from chisim_cli.text.counts import word_counts

_LEAST_SHARE = 0.15  # of the top word's contribution, for another word to be named


def top_words(
    model: TextModel, scored: ScoredTexts, codes: Array, count: int
) -> list[list[tuple[str, float]]]:
    """For each document, the words that speak most for its class in `codes`, and what each adds."""
    found = contributions(model, scored, codes).tocoo()
    rows, words = found.coords
    largest = np.zeros(found.shape[0], found.dtype)
    np.maximum.at(largest, rows, found.data)
    kept = np.flatnonzero(found.data > _LEAST_SHARE * largest[rows])
    kept = kept[np.lexsort((-found.data[kept], rows[kept]))]
    spellings = np.array(scored.words.spellings, object)
    pairs = list(zip(spellings[words[kept]].tolist(), found.data[kept].tolist(), strict=True))
    starts = np.searchsorted(rows[kept], np.arange(found.shape[0] + 1)).tolist()
    return [pairs[start:end][:count] for start, end in pairwise(starts)]


def contributions(model: TextModel, scored: ScoredTexts, codes: Array) -> Csr:
    """Documents × their own words, for the class `codes[i]` of document i.

    A word gets what it adds itself, by its spelling and through χ-Sim, and half of what its pairs
    add. An encoder's part belongs to no word.
    """
    linear = model.linear
    starts = model.vocabulary.starts
    scales = view_scales(scored.features, linear.squared_weights, linear.view_weights)
    by_spelling = scored.grams @ linear.coefficients[starts[SPELLING] :]

    def of_words(counts: Csr, view: int) -> Csr:
        rows, words = counts.tocoo().coords
        numbers = scored.numbers[words]
        itself = np.where(numbers >= 0, linear.coefficients[starts[view] + numbers, codes[rows]], 0)
        spelled = by_spelling[words, codes[rows]]
        per_use = scales[view, rows] * itself + scales[SPELLING, rows] * spelled
        return with_values(counts, counts.data * per_use)

    counts = word_counts(scored.words)
    total = of_words(counts, WORDS)
    total += of_words(word_counts(scored.words.opening(LEAD_WORDS)), LEAD)
    total += model.embedding.contributions(counts, scored.numbers, linear.dense_coefficients, codes)
    return total + _of_pairs(model, scored, codes, scales[PAIRS])


def _of_pairs(model: TextModel, scored: ScoredTexts, codes: Array, scales: Array) -> Csr:
    """Half of what each pair adds goes to each of its words."""
    texts = scored.words
    n_documents = len(texts)
    pairs = model.vocabulary.pair_numbers(scored.numbers[texts.ids], texts.offsets)
    row_at = np.repeat(np.arange(n_documents), texts.lengths)
    # Where each distinct pair of a document ends, in the order of the pair view's entries.
    ends = np.flatnonzero(pairs >= 0)
    _, first_uses = np.unique(row_at[ends] << 32 | pairs[ends], return_index=True)
    ends = ends[first_uses]
    rows = row_at[ends]
    beginnings = np.maximum(ends - 1, texts.offsets[rows])

    pair_view = scored.features[PAIRS * n_documents : (PAIRS + 1) * n_documents]
    halves = pair_view.data * scales[rows] / 2
    halves *= model.linear.coefficients[pair_view.indices, codes[rows]]
    shape = n_documents, len(texts.spellings)
    to_second = Csr((halves, (rows, texts.ids[ends])), shape)
    return to_second + Csr((halves, (rows, texts.ids[beginnings])), shape)
