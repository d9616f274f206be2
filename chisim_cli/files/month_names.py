"""Translating dates whose months are named in another language than English, with Babel's names."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import pairwise

import regex
from babel import Locale, localedata

from chisim_cli.base.errors import ChisimError

_WORD = regex.compile(r"[\p{L}\p{M}]+(?:\.[\p{L}\p{M}]+)*")
_DAY_AND_YEAR = regex.compile(r"(?<![\d:])\d+(?![\d:])")
_THAI = regex.compile(r"\p{Thai}")
_ENGLISH = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905


def in_english(texts: Collection[str]) -> dict[str, str]:
    """Translate the texts that name a month, and drop their weekdays and times.

    One language is sought for all the texts, since a name may mean another month in another.
    """
    words = {text: _words_and_pairs(text) for text in texts}
    kinds = set(words.values()) - {()}
    languages = _languages() if kinds else []
    fitting = [x for x in languages if not any(x.keys().isdisjoint(own) for own in kinds)]
    months_of = {own: _months(own, fitting or languages) for own in kinds}
    translated = {}
    for text, own in words.items():
        months = months_of.get(own, [])
        if len(months) > 1:
            meanings = " or ".join(_ENGLISH[month - 1] for month in months)
            raise ChisimError(
                f"the date {text!r} is ambiguous: by its language, it is in {meanings}"
            )
        if months:
            numbers = [str(int(x)).zfill(len(x)) for x in _DAY_AND_YEAR.findall(text)[:2]]
            if _THAI.search(text) and all(len(number) < 4 for number in numbers):
                raise ChisimError(
                    f"the date {text!r} is ambiguous: its year could be of the Buddhist or of the"
                    " common era. Write the year with four digits."
                )
            translated[text] = " ".join([*numbers[:-1], _ENGLISH[months[0] - 1], *numbers[-1:]])
    return translated


def _words_and_pairs(text: str) -> tuple[str, ...]:
    """Return a text's words and each two neighbours, since some months' names have two words."""
    words = _words(text)
    return (*words, *map(" ".join, pairwise(words)))


def _months(words: tuple[str, ...], languages: list[dict[str, int]]) -> list[int]:
    """Return the months that a date's words may mean."""
    # A weekday that is also a month's name, like Spanish `mar`, is shorter or comes earlier.
    named = [word for word in reversed(words) if any(word in names for names in languages)]
    word = max(named, key=len, default="")
    return sorted({names[word] for names in languages if word in names})


@cache
def _languages() -> list[dict[str, int]]:
    """Return the months by name for each language, and for each region with names of its own."""
    codes = [code for code in localedata.locale_identifiers() if len(code.partition("_")[0]) == 2]
    found = (_months_by_name(Locale.parse(code)) for code in sorted(codes))
    return list({frozenset(months.items()): months for months in found}.values())


def _months_by_name(locale: Locale) -> dict[str, int]:
    """Return the months by their long and short names, both alone and within a date.

    A month goes by the last word of its name, unless another month shares that word, as in Syria.
    It also goes by the last two words.
    """
    months = defaultdict(set)
    for context in locale.months.values():
        for width in ("wide", "abbreviated"):
            for month, name in context[width].items():
                if not any(map(str.isdigit, name)):
                    words = _words(name)
                    months[" ".join(words[-1:])].add(month)
                    months[" ".join(words[-2:])].add(month)
    return {name: min(meant) for name, meant in months.items() if len(meant) == 1}


def _words(text: str) -> list[str]:
    return [unicodedata.normalize("NFC", word).casefold() for word in _WORD.findall(text)]
