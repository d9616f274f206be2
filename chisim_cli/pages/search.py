"""Search texts on a page's server, by the rules of assets/parts/search.js.

A query has whole words, "phrases" and beginnings such as tele*. Case and width don't count. A
letter without an accent finds those with one, but not the reverse. One table of cases tests both.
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
    **dict.fromkeys("’‘ʼ`´", "'"),
}
# Letters and full-width signs have a plainer form. A sign such as ™ must not become letters.
_MAY_HAVE_PLAINER_FORM = regex.compile(r"(?V1)[[\p{L}\p{sc=Latin}\uff01-\uffee]--\p{ASCII}]+")
_OTHER_DIGIT = regex.compile(r"[^\D0-9]")
# The marks that writers may leave out: accents, Arabic and Hebrew vowels, and Devanagari's nukta.
_ACCENT = r"[[\p{M}&&[\p{sc=Inherited}\p{sc=Arabic}\p{sc=Hebrew}\u093c]]--[\u3099\u309a]]"
_SILENT = r"[\p{Default_Ignorable_Code_Point}\u0640]"  # such as a soft hyphen, or Arabic's tatweel
_REST_OF_A_LETTER = r"[\p{M}\u1160-\u11ff]"  # a mark, or the end of a Korean syllable
_UNSPACED = (
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]"
)
_WORD_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_GAP = r"[^\p{L}\p{N}\p{M}]"
_AROUND_A_WORD = r"^[(\[{'¿¡]+|[.,;:!?…)\]}'。、،؟]+$"


def matcher(query: str) -> Callable[..., bool]:
    """Return a test of whether each term of the query is in one of the texts that it is given."""
    terms = _terms(query)

    def has_all(*texts: str) -> bool:
        plain = list(map(folded, texts))
        return all(any(map(term.search, plain)) for term in terms)

    return has_all


def folded(text: str) -> str:
    """Return the text in lower case, with each letter split into a plain one and its marks."""
    text = unicodedata.normalize("NFD", text)
    text = _MAY_HAVE_PLAINER_FORM.sub(lambda run: unicodedata.normalize("NFKD", run[0]), text)
    text = fold_case(text)
    for letter, plain in _SPELLINGS.items():
        text = text.replace(letter, plain)
    return text if text.isascii() else _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def _terms(query: str) -> list[regex.Pattern[str]]:
    """Split a query into words and phrases. Outside quotation marks, punctuation doesn't count."""
    query = regex.sub("[“”„«»「」]", '"', regex.sub(_SILENT, "", folded(query)))
    parts = list(regex.finditer(r'"([^"]*)"?|[^\s"]+', query))
    typed: list[str] = []
    for part in parts:
        words = (regex.sub(_AROUND_A_WORD, "", x) for x in regex.split(r"[,;、](?!\d)", part[0]))
        typed += words if part[1] is None else [part[1]]
    as_they_are = (part[0].replace('"', "") for part in parts)  # such as :)
    return list(filter(None, map(_term, typed))) or list(filter(None, map(_term, as_they_are)))


def _term(typed: str) -> regex.Pattern[str] | None:
    """Return the pattern of a word or a phrase. With a final *, the word may go on."""
    letters = regex.findall(rf"\s+|.{_ACCENT}*", typed.removesuffix("*").strip(), regex.VERSION1)
    if not letters:
        return None
    pattern = "".join(map(_pattern_of_letter, ["", *letters], letters, [*letters[1:], ""]))
    end = "" if typed.endswith("*") else _end_after(letters[-1])
    return regex.compile(pattern + end, regex.VERSION1)


def _pattern_of_letter(before: str, letter: str, after: str) -> str:
    if letter.isspace():
        return _GAP + ("*" if _is_change_of_script(before, after) else "+")
    plain, accents = letter[0], letter[1:]
    parts = [regex.escape(plain)]
    if _is_change_of_script(before, letter):
        parts.insert(0, r"\s?")
    if _is_in(_UNSPACED, before) and _is_in(_UNSPACED, letter):
        parts.insert(0, r"\n?")  # a line may end anywhere
    if not before and _is_in(_WORD_LETTER, letter):
        parts.append(rf"(?<!{_WORD_LETTER}\p{{M}}*.)")
    parts += [f"(?={_ACCENT}*{accent})" for accent in accents]
    return f"{''.join(parts)}[{_ACCENT}{_SILENT}]*"


def _end_after(last: str) -> str:
    takes_particles = _is_in(r"\p{sc=Hangul}", last)  # Korean writes them as part of the word
    may_go_on = _is_in(_UNSPACED, last) or _is_in(_GAP, last) or takes_particles
    return f"(?!{_REST_OF_A_LETTER})" if may_go_on else rf"(?![\p{{M}}{_WORD_LETTER}])"


def _is_change_of_script(*pair: str) -> bool:
    """Say whether a script without spaces meets a word, so that a space may be there or not."""
    return all(any(_is_in(kind, letter) for letter in pair) for kind in (_UNSPACED, _WORD_LETTER))


def _is_in(characters: str, letter: str) -> bool:
    return bool(regex.match(characters, letter, regex.VERSION1))
