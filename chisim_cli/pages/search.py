"""Search texts on a page's server, with letters compared as assets/parts/search.js compares them.

Case and width don't count. A letter without an accent finds those with one, but not the reverse.
"""

import unicodedata
from collections.abc import Callable

import regex

from chisim_cli.base.strings import fold_case

_STROKE = "\u0335"  # stands for what sets ł, ø or đ apart, so that it counts as an accent
# Unicode's collation knows these, but its normal forms don't. Python has no collator, so a test
# holds this list to the browser's.
_SPELLINGS = {
    "æ": "ae",
    "œ": "oe",
    "и\u0306": "й",
    **{letter: plain + _STROKE for letter, plain in zip("ðđħłø", "ddhlo", strict=True)},
    **dict.fromkeys("’‘ʼ`", "'"),
}
_OTHER_DIGIT = regex.compile(r"[^\D0-9]")
# The marks that writers may leave out: accents, Arabic and Hebrew vowels, and Devanagari's nukta.
_ACCENT = r"[[\p{M}&&[\p{sc=Inherited}\p{sc=Arabic}\p{sc=Hebrew}\u093c]]--[\u3099\u309a]]"
_SILENT = r"[\p{Default_Ignorable_Code_Point}\u0640]"  # such as a soft hyphen, or Arabic's tatweel
_REST_OF_A_LETTER = r"[\p{Mn}\u1160-\u11ff]"  # a mark, or the end of a Korean syllable


def matcher(query: str) -> Callable[[str], bool]:
    """Return a test of whether a text has each word of the query, whole or inside a longer one."""
    patterns = [_pattern(word) for word in regex.sub(_SILENT, "", folded(query)).split()]

    def has_all(text: str) -> bool:
        text = folded(text)
        return all(pattern.search(text) for pattern in patterns)

    return has_all


def folded(text: str) -> str:
    """Return the text in lower case, with each letter split into a plain one and its marks."""
    text = fold_case(unicodedata.normalize("NFKD", text.replace("´", "'")))
    for letter, plain in _SPELLINGS.items():
        text = text.replace(letter, plain)
    return text if text.isascii() else _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def _pattern(word: str) -> regex.Pattern[str]:
    parts = []
    for plain, *accents in regex.findall(f".{_ACCENT}*", word, regex.VERSION1):
        parts.append(regex.escape(plain))
        parts += [f"(?={_ACCENT}*{accent})" for accent in accents]
        parts.append(f"[{_ACCENT}{_SILENT}]*")
    return regex.compile(f"{''.join(parts)}(?!{_REST_OF_A_LETTER})", regex.VERSION1)
