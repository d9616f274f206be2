"""Texts such as "No comment", which stand where there is none. They show by how they repeat."""

import numpy as np

from chisim_cli.arrays import Array, Rows
from chisim_cli.features.counts import word_counts
from chisim_cli.features.distinct_texts import DistinctTexts
from chisim_cli.features.views import WordList
from chisim_cli.features.words import Words

_MOST_TOKENS = 10
_TIMES_USUAL = 3  # its copies, against those of the median text
_OTHER_USES = 0.1  # the most texts that may have one of its words, for each of its copies


def placeholder_rows(archive: DistinctTexts, rows: Rows, copies: Array, content: WordList) -> Rows:
    """Those of the rows that are short, repeat, and have words that other texts hardly use.

    So a real answer that many give, such as "too expensive", is none. `copies` counts each row.
    """
    usual = np.median(copies)
    lengths = archive.words.lengths[rows]
    is_candidate = (copies > usual) & (lengths > 0) & (lengths <= _MOST_TOKENS)
    if not is_candidate.any():
        return rows[:0]
    is_content = content.numbers(archive.words.spellings) >= 0
    has_word = word_counts(archive.words, rows)[:, np.flatnonzero(is_content)] > 0
    other_uses = has_word[np.flatnonzero(~is_candidate)].sum(axis=0)
    of_candidates = has_word[np.flatnonzero(is_candidate)]
    own_copies = copies[is_candidate]

    is_frequent = own_copies >= _TIMES_USUAL * usual
    is_apart = of_candidates @ other_uses <= _OTHER_USES * own_copies
    says_nothing = of_candidates.sum(axis=1) == 0
    return rows[is_candidate][(is_frequent & is_apart) | says_nothing]


def is_placeholder(words: Words, placeholders: list[str]) -> Array:
    """For each text, whether it has the same words as one of them."""
    known = Words.of(placeholders).fingerprints(np.arange(len(placeholders)))
    return np.isin(words.fingerprints(np.arange(len(words))), known)
