"""Function words by the name of their language."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.strings import fold_case
from chisim_cli.features.whole_words import has_unspaced_script
from chisim_cli.features.words import split, split_words
from chisim_cli.files.readers.text import read_text

_CODES = """
    afrikaans:af arabic:ar armenian:hy basque:eu bengali:bn bulgarian:bg catalan:ca chinese:zh
    croatian:hr czech:cs danish:da dutch:nl english:en estonian:et finnish:fi french:fr galician:gl
    german:de greek:el gujarati:gu hebrew:he hindi:hi hungarian:hu indonesian:id irish:ga italian:it
    japanese:ja korean:ko latin:la latvian:lv lithuanian:lt malay:ms marathi:mr norwegian:no
    persian:fa polish:pl portuguese:pt romanian:ro russian:ru slovak:sk slovenian:sl spanish:es
    swahili:sw swedish:sv tagalog:tl thai:th turkish:tr ukrainian:uk urdu:ur vietnamese:vi
"""
LANGUAGES = dict(pair.split(":") for pair in _CODES.split())
# What scikit-learn's list lacks. The papers' experiments use it as it is.
_ALSO = {"english": "does did doing don doesn didn isn wasn aren ve ll just shall having"}


_ENGLISH_GRAMMAR = """
    a about am an and are as at be been being but by d did do does for from had has have he her him
    his i if in into is it its ll m me my of on or our re s she so t than that the their them then
    there these they this those to us ve was we were will with would you your
    aren couldn didn doesn don hasn haven isn shouldn wasn weren wouldn
"""
_KEYWORDS = dict.fromkeys(["none", "no", "off", "false"], "none")  # whatever files there are
_KEYWORDS |= dict.fromkeys(["english", "true"], "english")
_COMMONEST = 150  # words, among which other languages' grammar words are looked for
_UNSPACED = ("zh", "ja", "th")


def stop_words(given: str | Iterable[str]) -> frozenset[str]:
    """Those of a language, none for "none", or the words given."""
    if isinstance(given, str):
        return _of_language(given.lower())
    return frozenset(word if word.isascii() else fold_case(word) for word in given)


@cache
def _of_language(language: str) -> frozenset[str]:
    """English has scikit-learn's list: Stopwords ISO's also holds words such as "computer"."""
    import stopwordsiso
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    if language in ("english", "none"):
        return ENGLISH_STOP_WORDS if language == "english" else frozenset()
    if language not in LANGUAGES:
        raise ValueError(f"there is no stop list for '{language}'; try {', '.join(LANGUAGES)}")
    entries = (split(entry) for entry in stopwordsiso.stopwords(LANGUAGES[language]))
    # The pieces of a longer entry, as of a Chinese word, may mean something by themselves.
    return frozenset(words[0] for words in entries if len(words) == 1)


def listed_words(spellings: Sequence[str]) -> list[list[int]]:
    """For each language, the positions of its stop words."""
    numbers = {word: i for i, word in enumerate(spellings)}
    lists = (stop_words(name) | set(_ALSO.get(name, "").split()) for name in LANGUAGES)
    return [[numbers[x] for x in words if x in numbers] for words in lists]


def function_words(counts: NDArray[np.intp], lists: list[list[int]]) -> NDArray[np.bool_]:
    """Which words are stop words of a language whose list covers a tenth of the words counted.

    `lists` is what `listed_words` gives. A word counts for one language only.
    """
    found = np.zeros(len(counts), bool)
    uncovered = counts.copy()
    while True:
        best = max(lists, key=lambda words: uncovered[words].sum())
        if uncovered[best].sum() <= counts.sum() / 10:
            return found
        found[best] = True
        uncovered[best] = 0


def grammar_words(spellings: Sequence[str], counts: NDArray[np.intp]) -> list[str]:
    """The words, such as "the", that are never worth naming as a reason for a label.

    They are fewer than the stop words, of which "not", "where" or "interest" may be the reason.
    """
    import stopwordsiso

    commonest = {spellings[i]: counts[i] for i in np.argsort(-counts, kind="stable")[:_COMMONEST]}
    found = set(_ENGLISH_GRAMMAR.split())
    for code in sorted(set(LANGUAGES.values()) - {"en"}):
        words = set(map(fold_case, stopwordsiso.stopwords(code)))
        if code in _UNSPACED and has_unspaced_script("".join(commonest)):
            found |= set(filter(has_unspaced_script, words))
        own = words.intersection(commonest).difference(_ENGLISH_GRAMMAR.split())
        if sum(commonest[word] for word in own) > counts.sum() / 10:
            found |= own
    return sorted(found)


def named_stop_words(given: object) -> str | list[str]:
    """From what a user wrote: "none", the name of a language, or else the words in that file."""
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
