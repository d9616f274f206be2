"""How much each word of a text adds to a class's margin."""

from itertools import pairwise

import numpy as np

from chisim_cli.arrays import Array, Csr, offsets_of, with_values
from chisim_cli.models.classifier.model import ScoredTexts, TextModel
from chisim_cli.native.kernels import call

_LEAST_SHARE = 0.15  # of the top word's contribution, for another word to be named


def top_words(
    model: TextModel, scored: ScoredTexts, codes: Array, count: int
) -> tuple[list[list[str]], list[list[float]]]:
    """For each document, the words that speak most for its class in `codes`; and what each adds."""
    found = contributions(model, scored, codes)
    entries = np.full((len(codes), max(count, 0)), -1, np.int64)
    call("top_entries", matrix=found, n_rows=len(codes), count=entries.shape[1], top=entries)
    values = np.append(found.data, 0)[entries]  # so 0 where there is no entry
    is_named = values > _LEAST_SHARE * values[:, :1]
    spellings = np.array(scored.words.spellings, object)
    words = spellings[found.indices[entries[is_named]]].tolist()
    added = values[is_named].tolist()
    spans = list(pairwise(offsets_of(is_named.sum(axis=1)).tolist()))
    return [words[start:end] for start, end in spans], [added[start:end] for start, end in spans]


def contributions(model: TextModel, scored: ScoredTexts, codes: Array) -> Csr:
    """Documents × their own words, for the class `codes[i]` of document i.

    A word gets what it adds itself, by its spelling and through χ-Sim, and half of what its pairs
    add. An encoder's part belongs to no word.
    """
    views = scored.views
    known = np.flatnonzero(views.numbers >= 0)
    spelling_of = np.zeros(len(model.vocabulary), np.int32)
    spelling_of[views.numbers[known]] = known
    values = np.empty_like(views.words.data)
    call(
        "word_contributions",
        views=views,
        scales=scored.scales,
        coefficients=model.linear.coefficients,
        classes=codes,
        pairs=model.vocabulary.pairs,
        spelling_of=spelling_of,
        n_spellings=len(views.numbers),
        contributions=values,
    )
    dense = model.linear.dense_coefficients
    values += model.embedding.contributions(views.words, views.numbers, dense, codes)
    return with_values(views.words, values)
