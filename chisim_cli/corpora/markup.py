"""The text that a browser would show of a web page, or of a cell with tags and entities."""

import html
import re
import warnings

_INLINE = ["a", "abbr", "b", "code", "em", "font", "i", "mark", "span", "strong", "sub", "sup", "u"]
_BLOCKS = """
    article blockquote body br center dd div dl dt figure h1 h2 h3 h4 h5 h6 head hr html iframe img
    li link meta ol p pre script section small style table tbody td th thead title tr ul
""".split()  # noqa: SIM905
_NAMES = "|".join(_INLINE + _BLOCKS)
# Only HTML's own tags count, bare or with attributes, so `<ann@b.org>` and `a<b and c>d` are text.
_KNOWN_TAG = re.compile(rf"</?(?:{_NAMES})(?:\s*/?|\s[^<>=]{{1,200}}=[^<>]{{1,2000}})>", re.I)
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")


def looks_like_markup(text: str) -> bool:
    return bool(("&" in text and _ENTITY.search(text)) or ("<" in text and _KNOWN_TAG.search(text)))


def visible_text(markup: str) -> str:
    """Of a cell. News feeds escape their markup once more, so it is read up to three times."""
    text = markup
    for _ in range(3):
        if _KNOWN_TAG.search(text):
            text = page_text(text)
        else:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text.strip()


def page_text(markup: str) -> str:
    from bs4 import BeautifulSoup

    with warnings.catch_warnings(action="ignore"):  # that it looks like a file name, or like XML
        page = BeautifulSoup(markup, "html.parser")
    for tag in page.select("script, style, template, noscript, [hidden]"):
        tag.extract()
    for tag in page(_INLINE):  # they don't end a word
        tag.unwrap()
    page.smooth()
    return page.get_text("\n", strip=True)
