"""Find words as a person reads them, to show in topics' names and as the reasons for labels.

The models split Chinese, Japanese and Thai into characters or pairs of letters, and they also read
the pieces of addresses and tags. Such tokens predict well, but mean little to a reader.
"""

import re
import unicodedata
from itertools import pairwise

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_HAS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
# This matches a run of unspaced script, as group 1, or else one word of any other script.
_RUN = regex.compile(rf"([{_UNSPACED}]+)|{_LETTER}+", regex.V1)
_JAPANESE_ENDING = regex.compile(r"\p{Hiragana}{1,2}")
_JAPANESE_PARTICLES = "はがをにでともへのやか"
# An address is found by its @, :// or www., and then extended back to the previous space. A pattern
# that begins with fixed characters is many times faster to search for.
_ADDRESS_MARKS = [re.compile(x) for x in (r"@(?<=\w@)\w\S*", r"://\S*", r"www\.\S*")]
_LONGEST_START = 64  # an address is extended back by at most this many characters
_MARKUP = re.compile(r"</?\w[^<>]{0,2000}>|&#?\w{1,30};|#\d+;|\b(?:quot|amp|nbsp|lt|gt);")
_DOMAIN = re.compile(r"\b[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.(?:com|org|net|edu|gov|io)\b(?:/\S*)?")
_DOMAIN_ENDING = re.compile(r"\.(?:com|org|net|edu|gov|io)\b")


def has_unspaced_script(text: str) -> bool:
    """Tell whether the text has letters of a script that puts no spaces between words."""
    return not text.isascii() and bool(_HAS_UNSPACED.search(text))


def address_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each email address and web address in the text."""
    spans = []
    for mark in _ADDRESS_MARKS:
        for found in mark.finditer(text):
            before = text[max(0, found.start() - _LONGEST_START) : found.start() + 1].split()[-1]
            spans.append((found.start() + 1 - len(before), found.end()))
    return spans


def prose(text: str) -> str:
    """Return the text with a full stop in place of each address, HTML tag and entity."""
    if ";" in text:  # news feeds often have their tags escaped
        text = text.replace("&lt;", "<").replace("&gt;", ">")
    if "<" in text or ";" in text:
        text = _MARKUP.sub(" . ", text)
    if has_unspaced_script(text):
        # An address in such a text has no spaces around it, so put some around each run of ASCII.
        text = regex.sub(r"(?<=[!-~])(?=[^ -~])|(?<=[^ -~])(?=[!-~])", " ", text)
    pieces = []
    position = 0
    for start, end in sorted(address_spans(text)):
        pieces.append(text[position:start])
        position = max(position, end)
    text = " . ".join([*pieces, text[position:]])
    return _DOMAIN.sub(" . ", text) if _DOMAIN_ENDING.search(text) else text


def whole_words(text: str) -> list[str]:
    """Return the text's words as it spells them. ICU divides the scripts that have no spaces."""
    found: list[str] = []
    for run in _RUN.finditer(unicodedata.normalize("NFC", text)):
        found += _dictionary_words(run[0]) if run[1] else [run[0]]
    return found


def _dictionary_words(run: str) -> list[str]:
    """Return the words in a run of unspaced script, by ICU's dictionaries.

    ICU cuts a Japanese verb into a stem and endings, which mean little alone. So words of one or
    two hiragana are left out, and so is a single character that is followed by such an ending.
    """
    from icu4py.breakers import WordBreaker

    words = list(WordBreaker(run, "und"))

    def is_fragment(word: str, following: str) -> bool:
        has_ending = _JAPANESE_ENDING.match(following) and following[0] not in _JAPANESE_PARTICLES
        return bool(_JAPANESE_ENDING.fullmatch(word) or (len(word) == 1 and has_ending))

    return [word for word, after in pairwise([*words, ""]) if not is_fragment(word, after)]
