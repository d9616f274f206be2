"""Identify the languages of texts, and list the words that carry little meaning in them.

There are three such lists, for three uses:

- `stop_words` is the list of a language that the user names.
- `function_words` marks the stop words of whichever languages some texts turn out to be in.
- `grammar_words` is a shorter list, of the words that are never shown as a reason for a label.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chisim_cli.base.arrays import evenly_spaced
from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.strings import fold_case
from chisim_cli.features.whole_words import has_unspaced_script
from chisim_cli.features.words import split, split_words
from chisim_cli.files.readers.text import read_text

# To bound the time, languages are identified in the first characters of a sample of the texts.
_SAMPLE_TEXTS = 400
_SAMPLE_CHARACTERS = 300
# A text votes only if its language has this probability. Without that, tweets cut to four words
# (TweetEval) come out as 88% English instead of 100%, and would get the multilingual encoder.
_SURE = 0.8

# The languages that have a stop list, with their ISO 639-1 codes.
_CODES = """
    afrikaans:af arabic:ar armenian:hy basque:eu bengali:bn bulgarian:bg catalan:ca chinese:zh
    croatian:hr czech:cs danish:da dutch:nl english:en estonian:et finnish:fi french:fr galician:gl
    german:de greek:el gujarati:gu hebrew:he hindi:hi hungarian:hu indonesian:id irish:ga italian:it
    japanese:ja korean:ko latin:la latvian:lv lithuanian:lt malay:ms marathi:mr norwegian:no
    persian:fa polish:pl portuguese:pt romanian:ro russian:ru slovak:sk slovenian:sl spanish:es
    swahili:sw swedish:sv tagalog:tl thai:th turkish:tr ukrainian:uk urdu:ur vietnamese:vi
"""
LANGUAGES = dict(pair.split(":") for pair in _CODES.split())
# scikit-learn's list lacks these. The papers' experiments use that list without them.
_MORE_ENGLISH = "does did doing don doesn didn isn wasn aren ve ll just shall having"
_ENGLISH_GRAMMAR = """
    a about am an and are as at be been being but by d did do does for from had has have he her him
    his i if in into is it its ll m me my of on or our re s she so t than that the their them then
    there these they this those to us ve was we were will with would you your
    aren couldn didn doesn don hasn haven isn shouldn wasn weren wouldn
"""
# These values of the setting are never taken for the name of a file.
_KEYWORDS = dict.fromkeys(["none", "no", "off", "false"], "none")
_KEYWORDS |= dict.fromkeys(["english", "true"], "english")
# Old model files get their grammar words on loading, so the next two are part of the file format.
_COMMONEST = 150  # in languages other than English, only this many common words can be grammar
_LEAST_COVERAGE = 0.1  # a language is present if its stop words are this share of all the words
_UNSPACED = ("zh", "ja", "th")  # the models' tokens in these languages are not whole words


def language_shares(texts: Sequence[str]) -> dict[str, float]:
    """Return each language's share of the texts, by ISO 639-1 code, with the commonest first."""
    rows = evenly_spaced(len(texts), at_most=_SAMPLE_TEXTS)
    sample = [texts[row][:_SAMPLE_CHARACTERS] for row in rows]
    guesses = map(_identifier().classify, sample)
    votes = Counter(code for code, probability in guesses if probability > _SURE)
    if votes.total() < len(sample) / 2:  # the texts are too short to judge one by one
        votes = Counter([language_of(" ".join(sample))])
    return {code: count / votes.total() for code, count in votes.most_common()}


def language_of(text: str) -> str:
    """Return the ISO 639-1 code of the text's most likely language."""
    return _identifier().classify(text)[0]


def language_name(code: str) -> str:
    """Return a language's English name, or its code in quotes if we have no name for it."""
    return next((name.title() for name, own in LANGUAGES.items() if own == code), f"'{code}'")


def stop_words(given: str | Iterable[str]) -> frozenset[str]:
    """Return the stop words of a named language, none for "none", or else the given words."""
    if isinstance(given, str):
        return _of_language(given.lower())
    return frozenset(word if word.isascii() else fold_case(word) for word in given)


def stop_word_positions(spellings: Sequence[str]) -> list[list[int]]:
    """Return, for each language, the positions in `spellings` of its stop words."""
    numbers = {word: i for i, word in enumerate(spellings)}
    lists = {name: stop_words(name) for name in LANGUAGES}
    lists["english"] |= set(_MORE_ENGLISH.split())
    return [[numbers[word] for word in words if word in numbers] for words in lists.values()]


def function_words(counts: NDArray[np.intp], lists: list[list[int]]) -> NDArray[np.bool_]:
    """Return a mask of the words that are stop words in one of the texts' languages.

    `counts` has each word's count, and `lists` comes from `stop_word_positions`. The languages are
    taken greedily, for as long as one's list covers a tenth of all the words counted. A word that
    is on several lists counts only for the first language that is taken.
    """
    found = np.zeros(len(counts), bool)
    uncovered = counts.copy()
    while True:
        best = max(lists, key=lambda words: uncovered[words].sum())
        if uncovered[best].sum() <= _LEAST_COVERAGE * counts.sum():
            return found
        found[best] = True
        uncovered[best] = 0


def grammar_words(spellings: Sequence[str], counts: NDArray[np.intp]) -> list[str]:
    """Return the words, such as "the", that are never worth showing as a reason for a label.

    They are fewer than the stop words, because a stop word such as "not", "where" or "interest" may
    well be the reason. `counts` has the count of each of the `spellings`.
    """
    import stopwordsiso

    commonest = {spellings[i]: counts[i] for i in np.argsort(-counts, kind="stable")[:_COMMONEST]}
    found = set(_ENGLISH_GRAMMAR.split())
    for code in sorted(set(LANGUAGES.values()) - {"en"}):
        words = set(map(fold_case, stopwordsiso.stopwords(code)))
        if code in _UNSPACED and has_unspaced_script("".join(commonest)):
            found |= set(filter(has_unspaced_script, words))
        own = words.intersection(commonest).difference(_ENGLISH_GRAMMAR.split())
        if sum(commonest[word] for word in own) > _LEAST_COVERAGE * counts.sum():
            found |= own
    return sorted(found)


def named_stop_words(given: object) -> str | list[str]:
    """Read the user's setting. Return "none", a language's name, or the words in a named file."""
    if keyword := _KEYWORDS.get(str(given).lower()):
        return keyword
    path = Path(str(given)).expanduser()
    if not path.is_file():
        if str(path).lower() in LANGUAGES:
            return str(path).lower()
        hint = nearest_name(path.name.lower(), LANGUAGES)
        raise ChisimError(f"stop words: no such file or language as {path}; {hint}")
    lines = read_text(path).split("\n")
    # Snowball's lists comment with |, most others with #.
    words = {word for line in lines for word in split_words(line.split("#")[0].split("|")[0])}
    if not words:
        raise ChisimError(f"{path} has no stop words; for none, write `none`")
    return sorted(words)


@cache
def _identifier() -> Any:
    """Load py3langid's model. It is imported here because most commands never need it."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # The codes of three letters are mostly dialects, which would split their language's votes.
    identifier.set_languages(sorted({code for code in identifier.labels if len(code) == 2}))
    return identifier


@cache
def _of_language(language: str) -> frozenset[str]:
    """Return a language's stop words, from Stopwords ISO.

    English has scikit-learn's list instead, because Stopwords ISO's has words such as "computer".
    """
    import stopwordsiso
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    if language == "none":
        return frozenset()
    if language == "english":
        return ENGLISH_STOP_WORDS
    if language not in LANGUAGES:
        raise ValueError(f"there is no stop list for '{language}'; try {', '.join(LANGUAGES)}")
    entries = (split(entry) for entry in stopwordsiso.stopwords(LANGUAGES[language]))
    # Entries of several tokens are left out. A character of a Chinese stop word, for instance,
    # may mean something by itself.
    return frozenset(words[0] for words in entries if len(words) == 1)
