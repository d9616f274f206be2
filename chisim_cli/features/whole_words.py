"""Words as a person reads them, for names and reasons. The models' own tokens may be less."""

import re
import unicodedata
from itertools import pairwise

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_HAS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_RUN = regex.compile(rf"([{_UNSPACED}]+)|{_LETTER}+", regex.V1)
_JAPANESE_ENDING = regex.compile(r"\p{Hiragana}{1,2}")
_JAPANESE_PARTICLES = "はがをにでともへのやか"
# Each begins with fixed characters, which makes the search many times quicker.
_ADDRESS_MARKS = [re.compile(x) for x in (r"@(?<=\w@)\w\S*", r"://\S*", r"www\.\S*")]
_LONGEST_START = 64  # of an address, before its mark
_MARKUP = re.compile(r"</?\w[^<>]{0,2000}>|&#?\w{1,30};|#\d+;|\b(?:quot|amp|nbsp|lt|gt);")
_DOMAIN = re.compile(r"\b[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.(?:com|org|net|edu|gov|io)\b(?:/\S*)?")
_DOMAIN_ENDING = re.compile(r"\.(?:com|org|net|edu|gov|io)\b")


def has_unspaced_script(text: str) -> bool:
    return not text.isascii() and bool(_HAS_UNSPACED.search(text))


def address_spans(text: str) -> list[tuple[int, int]]:
    """Where its mail and web addresses begin and end."""
    spans = []
    for mark in _ADDRESS_MARKS:
        for found in mark.finditer(text):
            before = text[max(0, found.start() - _LONGEST_START) : found.start() + 1].split()[-1]
            spans.append((found.start() + 1 - len(before), found.end()))
    return spans


def prose(text: str) -> str:
    """With a full stop for each address, tag and entity."""
    if ";" in text:  # a news feed escapes its tags
        text = text.replace("&lt;", "<").replace("&gt;", ">")
    if "<" in text or ";" in text:
        text = _MARKUP.sub(" . ", text)
    if has_unspaced_script(text):  # an address there has no space around it
        text = regex.sub(r"(?<=[!-~])(?=[^ -~])|(?<=[^ -~])(?=[!-~])", " ", text)
    pieces = []
    position = 0
    for start, end in sorted(address_spans(text)):
        pieces.append(text[position:start])
        position = max(position, end)
    text = " . ".join([*pieces, text[position:]])
    return _DOMAIN.sub(" . ", text) if _DOMAIN_ENDING.search(text) else text


def whole_words(text: str) -> list[str]:
    """In their own spelling. ICU's dictionaries divide the scripts that have no spaces."""
    found: list[str] = []
    for run in _RUN.finditer(unicodedata.normalize("NFC", text)):
        found += _divided(run[0]) if run[1] else [run[0]]
    return found


def _divided(run: str) -> list[str]:
    """Without the stems and endings into which ICU cuts Japanese verbs."""
    from icu4py.breakers import WordBreaker

    words = list(WordBreaker(run, "und"))

    def is_fragment(word: str, following: str) -> bool:
        has_ending = _JAPANESE_ENDING.match(following) and following[0] not in _JAPANESE_PARTICLES
        return bool(_JAPANESE_ENDING.fullmatch(word) or (len(word) == 1 and has_ending))

    return [word for word, after in pairwise([*words, ""]) if not is_fragment(word, after)]
