"""Words as stop lists and the papers' stemmers have them: runs of letters."""

import unicodedata
from collections.abc import Sequence

import regex

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.strings import fold_case

# Chinese and Japanese put no spaces between words, so each of their characters is a token.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(
    rf"[{_UNSPACED}]|[\p{{L}}--[{_UNSPACED}]][[\p{{L}}\p{{M}}]--[{_UNSPACED}]]*", regex.V1
)
_ASCII_LETTERS = {code: chr(code).lower() if chr(code).isalpha() else " " for code in range(128)}


def split_words(text: str) -> list[str]:
    """Lower-case runs of letters, in any script."""
    if text.isascii():  # the same result, several times sooner
        return text.translate(_ASCII_LETTERS).split()
    return _WORD.findall(fold_case(unicodedata.normalize("NFKC", text)))


def position_of_stem(
    word: str, stems: list[str], known: Sequence[str], words: Sequence[str]
) -> int:
    """Of a word's one stem among the `known` stems, which are those of `words`."""
    if len(stems) > 1:
        raise ChisimError(f"'{word}' is several words: give one")
    if not stems:
        raise ChisimError(
            f"'{word}' is dropped in preprocessing: a stop word, number or single letter"
        )
    if stems[0] not in known:
        raise ChisimError(f"'{word}' is not in the documents; {nearest_name(word, words)}")
    return known.index(stems[0])
