"""Dates whose months are named in another language than English."""

import unicodedata
from collections.abc import Collection
from functools import cache

import regex
from babel import Locale, localedata

from chisim_cli.errors import ChisimError

_WORD = regex.compile(r"[\p{L}\p{M}]+(?:\.[\p{L}\p{M}]+)*")
_DAY_AND_YEAR = regex.compile(r"(?<![\d:])\d+(?![\d:])")
_ENGLISH = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905


def in_english(texts: Collection[str]) -> dict[str, str]:
    """Those that name a month, without weekday and time. One language is sought for them all."""
    words = {text: tuple(map(_plain, _WORD.findall(text))) for text in texts}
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
            translated[text] = " ".join([*numbers[:-1], _ENGLISH[months[0] - 1], *numbers[-1:]])
    return translated


def _months(words: tuple[str, ...], languages: list[dict[str, int]]) -> list[int]:
    """What the month's word may mean. A weekday like Spanish `mar` is shorter, or earlier."""
    named = [word for word in reversed(words) if any(word in names for names in languages)]
    word = max(named, key=len, default="")
    return sorted({names[word] for names in languages if word in names})


@cache
def _languages() -> list[dict[str, int]]:
    """Each one's months by their names: long and short, alone and within a date."""
    codes = [code for code in localedata.locale_identifiers() if len(code) == 2]
    return [
        {
            _plain(word): month
            for context in Locale(code).months.values()
            for width in ("wide", "abbreviated")
            for month, name in context[width].items()
            for word in _WORD.findall(name)[-1:]
            if not any(map(str.isdigit, name))
        }
        for code in sorted(codes)
    ]


def _plain(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold()
