"""Name groups of texts by their telling words and word pairs, spelled as in the texts.

A word is "telling" if many of a group's texts have it and few other texts do.
"""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import regex

from chisim_cli.base.arrays import Array, Csr, Rows, evenly_spaced, offsets_of
from chisim_cli.base.strings import fold_case
from chisim_cli.features.archive import DistinctTexts
from chisim_cli.features.counts import word_counts
from chisim_cli.features.languages import function_words, grammar_words, stop_word_positions
from chisim_cli.features.views import WordList
from chisim_cli.features.whole_words import has_unspaced_script, prose, whole_words
from chisim_cli.features.words import Words, is_word

_TELLING = 8  # the words listed for each topic
_IN_NAME = 4  # how many of those make up its name
# These three bound the time that naming takes.
_MOST_DOCUMENTS = 20_000
_MOST_CHARACTERS = 3000  # that are read of each document
_SPELLED_FROM = 30  # documents that are searched for a word's usual spelling


def name_of(telling: list[str]) -> str:
    """Return a topic's name, given its telling words."""
    return ", ".join(telling[:_IN_NAME])


def telling_words(
    archive: DistinctTexts,
    rows: Rows,
    memberships: Array,
    dropped: Collection[str],
    parents: Sequence[int] = (),
) -> list[list[str]]:
    """Return each topic's telling words, the most telling first. No word of `dropped` is used.

    `memberships` is `rows` × topics. The last topics may be sub-topics, with `parents` giving the
    parent of each. A sub-topic's words tell it from the rest of its parent, not from all texts.
    """
    sample = evenly_spaced(len(rows), at_most=_MOST_DOCUMENTS)
    namer = _Namer([archive.texts[row] for row in rows[sample].tolist()], dropped)
    members = memberships[sample].T
    everything = [np.ones(len(sample), bool)] * (len(members) - len(parents))
    return list(map(namer.terms, members, everything + [members[parent] for parent in parents]))


class _Namer:
    """The texts and their words, indexed once for naming any number of topics."""

    def __init__(self, texts: list[str], dropped: Collection[str]) -> None:
        self._texts = list(map(_readable, texts))
        self._words = _whole_words_of(self._texts)
        self._spellings = spellings = self._words.spellings
        self._of_documents = (word_counts(self._words) > 0).astype(np.float32)
        self._present = self._of_documents.T.tocsr()  # words × documents
        self._stop_lists = stop_word_positions(spellings)
        dropped = {*dropped, *grammar_words(spellings, np.bincount(self._words.ids))}
        self._is_usable = np.array(
            [len(word) > 1 and is_word(word) and word not in dropped for word in spellings], bool
        )

    def terms(self, is_member: Array, among: Array) -> list[str]:
        """Return the words and pairs that tell the members from the other texts in `among`."""
        members = self._words.select(np.flatnonzero(is_member))
        counts = np.bincount(members.ids, minlength=len(self._spellings))
        is_allowed = self._is_usable & ~function_words(counts, self._stop_lists)
        inside = self._of_documents[np.flatnonzero(is_member)]
        outside = self._of_documents[np.flatnonzero(among & ~is_member)]
        scores = np.where(is_allowed, _telling_scores(inside, outside), 0)
        terms: list[str] = []
        taken: list[str] = []  # the words of those terms
        # More words are tried than listed, since some are other forms of a word already taken.
        for number in np.argsort(-scores, kind="stable")[: 5 * _TELLING]:
            if scores[number] <= 0 or len(terms) == _TELLING:
                break
            word = self._spellings[number]
            if any(_is_form_of(word, other) for other in taken):
                continue
            uses = self._texts_with(number, is_member)
            pair = [self._spellings[i] for i in _usual_pair(members, number, is_allowed)]
            if pair and set(pair).isdisjoint(taken) and (spelled := _spelling(pair, uses)):
                terms.append(spelled)
                taken += pair
            else:
                terms.append(_spelling([word], uses) or word)
                taken.append(word)
        return terms

    def _texts_with(self, word: int, is_member: Array) -> list[str]:
        rows = self._present[[word]].indices
        return [self._texts[row] for row in rows[is_member[rows]][:_SPELLED_FROM]]


def _readable(text: str) -> str:
    """Return the text's beginning, cut at the end of a word, without addresses or markup."""
    if len(text) > _MOST_CHARACTERS:
        end = text.rfind(" ", _MOST_CHARACTERS // 2, _MOST_CHARACTERS)
        text = text[: end if end > 0 else _MOST_CHARACTERS]
    return prose(text)


def _whole_words_of(texts: list[str]) -> Words:
    """Split the texts into whole words.

    The usual tokens will do, except in scripts without spaces, where they are pieces of words.
    """
    if not any(map(has_unspaced_script, texts)):
        return Words.of(texts)
    lists = [list(map(fold_case, whole_words(text))) for text in texts]
    spellings = sorted({word for own in lists for word in own})
    ids = WordList(spellings).numbers([word for own in lists for word in own])
    return Words(ids, offsets_of(np.array([len(own) for own in lists])), spellings)


def _telling_scores(members: Csr, others: Csr) -> Array:
    """Return each word's score, p·log(p/q), from two 0-1 matrices of documents × words.

    p is the share of the members that have the word, and q the share of the others.
    """
    p = members.sum(axis=0) / max(members.shape[0], 1)
    if not others.shape[0]:
        # With no others to compare with, prefer the words that about half of the texts have.
        return p * (1.01 - p)
    q = (others.sum(axis=0) + 0.5) / (others.shape[0] + 1)
    return p * np.log(np.maximum(p / q, 1))


def _usual_pair(texts: Words, word: int, is_allowed: Array) -> list[int]:
    """Return the word and its usual neighbour in their order, or [] if it has no usual one.

    A neighbour is usual if it stands beside at least half of the word's uses. Pairing every word
    with its commonest neighbour loses 8.9 ± 1.4 points of F1 when a class's name is used to search
    for its other documents, on six corpora.
    """
    places = np.flatnonzero(texts.ids == word)
    before = texts.ids[places[~np.isin(places, texts.offsets)] - 1]
    after = texts.ids[places[~np.isin(places + 1, texts.offsets)] + 1]
    pairs = Counter((other, word) for other in before[is_allowed[before]].tolist())
    pairs.update((word, other) for other in after[is_allowed[after]].tolist())
    for (first, second), uses in pairs.most_common(1):
        if uses >= max(2, len(places) / 2) and first != second:
            return [first, second]
    return []


def _spelling(words: list[str], texts: list[str]) -> str:
    """Return the commonest spelling of a word or a pair in the texts, or "" if there is none.

    The two words of a pair may be parted by a space or a hyphen, but by nothing else.
    """
    pattern = "[ -]?".join(map(regex.escape, words))
    pattern = pattern.replace("i", "[iıİ]").replace("ss", "(?:ss|ß)")  # as they were folded
    if not has_unspaced_script(words[0]):
        pattern = rf"(?<![\p{{L}}\p{{N}}]){pattern}(?![\p{{L}}\p{{N}}])"
    find = regex.compile(pattern, regex.IGNORECASE).findall
    forms = Counter(form for text in texts for form in find(text))

    def weight(form: str) -> int:  # capitals may only mark the start of a sentence
        return 3 * forms[form] if form.islower() else forms[form]

    return max(forms, key=weight, default="")


def _is_form_of(word: str, other: str) -> bool:
    """Tell whether two words are equal, or one adds an ending to the other, as a plural does."""
    short, long = sorted((word, other), key=len)
    adds_an_ending = len(short) > 2 and long.startswith(short) and len(long) <= len(short) + 2
    return short == long or adds_an_ending
