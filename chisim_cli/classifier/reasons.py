"""The reasons for an answer: the words of a text that add the most to its class's margin."""

from itertools import pairwise

import numpy as np

from chisim_cli.base.arrays import Array, Csr, offsets_of, unit_rows, with_values
from chisim_cli.base.strings import fold_case
from chisim_cli.classifier.model import ScoredTexts, TextModel
from chisim_cli.features.counts import positions_in
from chisim_cli.features.vectors.embedding import Part
from chisim_cli.features.vectors.word_vectors import WordVectors
from chisim_cli.features.views import Views, WordList
from chisim_cli.features.whole_words import address_spans, has_unspaced_script, prose, whole_words
from chisim_cli.features.words import Words, split
from chisim_cli.native.kernels import call

# A word is named only if it adds more than this share of what the top word adds. This shortens the
# list that a person reads, and changes no answer.
_LEAST_SHARE = 0.15


def top_words(
    model: TextModel, scored: ScoredTexts, codes: Array, count: int
) -> tuple[list[list[str]], list[list[float]]]:
    """Return up to `count` words for each document, and what each of them adds to the margin.

    `codes` has, for each document, the position of the class to explain. Grammar words and the
    parts of web and mail addresses are never named.
    """
    found = contributions(model, scored, codes)
    spellings = np.array(scored.words.spellings, object)
    is_grammar = np.fromiter(map(model.grammar_words.__contains__, spellings), bool)
    found.data[is_grammar[found.indices]] = 0
    _drop_addresses(found, scored)
    words, added = _top_tokens(found, spellings, count)
    for row, text in enumerate(scored.texts):
        if _tokens_differ_from_words(text):
            own = slice(found.indptr[row], found.indptr[row + 1])
            by_token = dict(
                zip(spellings[found.indices[own]], found.data[own].tolist(), strict=True)
            )
            words[row], added[row] = _top_whole_words(text, by_token, model.grammar_words, count)
    return words, added


def contributions(model: TextModel, scored: ScoredTexts, codes: Array) -> Csr:
    """Return documents × words: what each word adds to the margin of class `codes[document]`.

    A word is credited with what it adds as a word, by its spelling and through its χ-Sim vector,
    and with half of what its pairs add. What the encoder adds is credited to no word.
    """
    views = scored.views
    known = np.flatnonzero(views.numbers >= 0)
    spelling_of = np.zeros(len(model.vocabulary), np.int32)
    spelling_of[views.numbers[known]] = known
    values = np.empty_like(views.words.data)
    call(
        "word_contributions",
        views,
        scored.scales,
        model.reader.coefficients,
        codes,
        model.vocabulary.pairs,
        spelling_of,
        len(views.numbers),
        out=[values],
    )
    coefficients = model.reader.dense_coefficients
    values += _through_vectors(model.embedding.parts[0], views, coefficients, codes)
    return with_values(views.words, values)


def _tokens_differ_from_words(text: str) -> bool:
    """Say whether the text has a script without spaces, or letters that folding respells (ß)."""
    return not text.isascii() and (has_unspaced_script(text) or fold_case(text) != text.lower())


def _top_tokens(
    found: Csr, spellings: Array, count: int
) -> tuple[list[list[str]], list[list[float]]]:
    """Return the tokens with the largest entries in each row of `found`, and those entries."""
    entries = np.full((found.shape[0], max(count, 0)), -1, np.int64)
    call("top_entries", found, *entries.shape, out=[entries])
    values = np.append(found.data, 0)[entries]  # a missing entry is −1, and so gets the 0
    is_named = values > _LEAST_SHARE * values[:, :1].clip(0)
    words = spellings[found.indices[entries[is_named]]].tolist()
    added = values[is_named].tolist()
    spans = list(pairwise(offsets_of(is_named.sum(axis=1)).tolist()))
    return [words[start:end] for start, end in spans], [added[start:end] for start, end in spans]


def _drop_addresses(found: Csr, scored: ScoredTexts) -> None:
    """Set a word's entry in `found` to 0 if the text has that word in a web or mail address."""
    addresses = {
        row: " ".join(text[start:end] for start, end in address_spans(text))
        for row, text in enumerate(scored.texts)
        if "@" in text or "://" in text or "www." in text
    }
    if not addresses:
        return
    parts = Words.of(text.encode("ascii", "replace").decode() for text in addresses.values())
    columns = WordList(scored.words.spellings).numbers(parts.spellings)[parts.ids]
    rows = np.repeat(list(addresses), parts.lengths)[columns >= 0]
    keys = np.unique(rows * found.shape[1] + columns[columns >= 0])
    entry_rows = np.repeat(np.arange(found.shape[0]), np.diff(found.indptr))
    found.data[positions_in(keys, entry_rows * found.shape[1] + found.indices) >= 0] = 0


def _top_whole_words(
    text: str, by_token: dict[str, float], grammar_words: frozenset[str], count: int
) -> tuple[list[str], list[float]]:
    """Return the top words as the text spells them, and what each adds.

    A word adds the sum of what its tokens add, which `by_token` gives.
    """
    spelled = {fold_case(word): word for word in whole_words(prose(text))}
    added = {
        word.replace("İ", "i").lower(): sum(by_token.get(token, 0) for token in set(split(word)))
        for folded, word in spelled.items()
        if folded not in grammar_words
    }
    best = sorted(added, key=added.__getitem__, reverse=True)[: max(count, 0)]
    named = [word for word in best if added[word] > _LEAST_SHARE * max(added[best[0]], 0)]
    return named, [added[word] for word in named]


def _through_vectors(part: Part, views: Views, coefficients: Array, codes: Array) -> Array:
    """Return what each entry of `views.words` adds to the margin through its word's vector.

    The center, which is subtracted from every text's vector, is credited to no word.
    """
    assert isinstance(part.source, WordVectors)
    counts = views.words
    if not part.source.dimensions:
        return np.zeros_like(counts.data)
    positions = positions_in(part.source.columns, views.numbers)
    vectors = np.where(positions[:, None] >= 0, part.source.vectors[positions], 0)
    sums = counts @ vectors
    # A text's vector is this sum, scaled to length 1, centred, and scaled to length 1 again.
    divisors = np.linalg.norm(sums, axis=1) * np.linalg.norm(unit_rows(sums) - part.center, axis=1)
    rows, words = counts.tocoo().coords
    per_use = (vectors @ coefficients[: part.source.dimensions])[words, codes[rows]]
    return part.weight * counts.data * (per_use / divisors.clip(1e-6)[rows])
