"""Names for groups of texts: their telling words and word pairs, as the texts spell them."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import regex

from chisim_cli.text.stop_words import function_words, listed_words
from chisim_cli.text.views import Array, Csr, word_counts
from chisim_cli.text.words import Words, is_word

_TELLING, _IN_NAME = 8, 4
_MOST_DOCUMENTS, _MOST_WORDS, _SPELLED_FROM = 20_000, 500, 30
_LEAST_LIFT = 1.5  # how much commoner a telling word is in its group than outside it
_PAIR_SHARE = 0.4  # of a word's uses, for the pair to stand in its place


def name_of(telling: list[str]) -> str:
    return ", ".join(telling[:_IN_NAME])


def telling_words(
    texts: Sequence[str], words: Words, memberships: Array, dropped: Collection[str]
) -> list[list[str]]:
    """For each group, by p·log(p/q): the shares of its and of other documents that have a word."""
    rows = np.arange(0, len(words), 1 + len(words) // _MOST_DOCUMENTS)
    words, texts = words.select(rows, _MOST_WORDS), [texts[i] for i in rows.tolist()]
    present = (word_counts(words) > 0).astype(np.float32).T.tocsr()  # words × documents
    lists = listed_words(words.spellings)
    usable = np.array([is_word(word) and word not in dropped for word in words.spellings], bool)
    found = []
    for members in memberships[rows].T:
        own = words.select(np.flatnonzero(members))
        counts = np.bincount(own.ids, minlength=len(usable))
        allowed = usable & ~function_words(counts, lists)
        scores = _scores(present, members) * allowed
        terms: list[str] = []
        taken: list[str] = []
        for word in np.argsort(-scores, kind="stable")[: 5 * _TELLING]:
            if scores[word] <= 0 or len(terms) == _TELLING:
                break
            if any(_is_form_of(words.spellings[word], other) for other in taken):
                continue
            having = present[[word]].indices
            users = [texts[i] for i in having[members[having]][:_SPELLED_FROM]]
            pair = [words.spellings[i] for i in _usual_pair(own, word, allowed)]
            spelled = _spelling(pair, users) if pair and not set(pair) & set(taken) else ""
            terms.append(
                spelled or _spelling([words.spellings[word]], users) or words.spellings[word]
            )
            taken += pair if spelled else [words.spellings[word]]
        found.append(terms)
    return found


def _scores(present: Csr, members: Array) -> Array:
    inside, outside = (present @ side.astype(np.float32) for side in (members, ~members))
    p, q = inside / max(members.sum(), 1), (outside + 0.5) / ((~members).sum() + 1)
    if members.all():  # there is nothing to tell it from
        return p * (1.01 - p)
    return np.where(
        p > _LEAST_LIFT * q, p * np.log(np.maximum(p / q, 1)), 1e-3 * p * (p > q) * (q < 0.3)
    )


def _usual_pair(own: Words, word: int, allowed: Array) -> list[int]:
    """The word with the neighbour that it usually has, if it has one."""
    at = np.flatnonzero(own.ids == word)
    starts = np.isin(at, own.offsets), np.isin(at + 1, own.offsets)
    before, after = own.ids[at[~starts[0]] - 1], own.ids[at[~starts[1]] + 1]
    pairs = Counter(
        [(x, word) for x in before[allowed[before]].tolist()]
        + [(word, x) for x in after[allowed[after]].tolist()]
    )
    for pair, count in pairs.most_common(1):
        if count >= max(2, _PAIR_SHARE * len(at)) and pair[0] != pair[1]:
            return list(pair)
    return []


def _spelling(words: list[str], texts: list[str]) -> str:
    """The commonest, with its capitals. Nothing but a space or a hyphen may part a pair."""
    edge = r"[^\W\p{Han}\p{Hiragana}\p{Katakana}]" if len(words[0]) > 1 else "$^"
    pattern = regex.compile(rf"(?i)(?<!{edge}){'[ -]?'.join(map(regex.escape, words))}(?!{edge})")
    forms = Counter(form for text in texts for form in pattern.findall(text[: 20 * _MOST_WORDS]))
    return max(forms, key=lambda x: forms[x] * (3 if x.islower() else 1), default="")


def _is_form_of(word: str, other: str) -> bool:
    """Such as its plural."""
    short, long = sorted((word, other), key=len)
    return short == long or (
        len(short) > 2 and long.startswith(short) and len(long) <= len(short) + 2
    )
