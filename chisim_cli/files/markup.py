"""The text that a browser would show of a web page, or of a text with some tags and entities.

People also write about tags, and use angle brackets for types, tickers and addresses. So a tag is
markup only if it is used as one, and only a web page has parts that are not shown.
"""

import html
import re
import warnings
from collections import defaultdict

_INLINE = {"a", "abbr", "b", "code", "em", "font", "i", "mark", "span", "strong", "sub", "sup", "u"}
_VOID = {"br", "hr", "img", "link", "meta"}  # they have no end tag
# A pair of these makes a text a web page.
_PAGE_TAGS = {"article", "body", "div", "head", "html", "ol", "p", "section", "table", "ul"}
_KNOWN = _INLINE | _VOID | _PAGE_TAGS
_KNOWN |= {"blockquote", "center", "dd", "dl", "dt", "figure", "li", "pre", "small"}
_KNOWN |= {"h1", "h2", "h3", "h4", "h5", "h6", "tbody", "td", "th", "thead", "tr"}
# To a parser, all that follows one of these is its content, up to its end tag.
_RAW_TEXT = {"iframe", "noembed", "noframes", "noscript", "plaintext", "script", "style"}
_RAW_TEXT |= {"template", "textarea", "title", "xmp"}

_TAG = re.compile(
    r"<(?P<end>/?)(?P<name>[A-Za-z][\w:-]{0,30})"
    r"(?P<attributes>\s(?:\"[^\"<]*+\"|[^<>])*+|/?)>"
)
_COMMENT = re.compile(
    r"<!--(?:(?!-->|<!--).)*+-->|<[!?](?:doctype|xml|\[if|\[endif)[^<>]*+>", re.I | re.S
)
_PAGE_START = re.compile(r"\s*<(!doctype html|html)[^<>]*>\s*<", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_MOST_ESCAPINGS = 8  # news feeds escape their markup once more, and so does each site after them
_LONGEST_HEAD = 2**14  # bytes, in which a page's charset is sought

Tag = re.Match[str]


def visible_text(text: str) -> str:
    """Return the text without any markup. A second call changes nothing."""
    if "<" not in text and "&" not in text:
        return text
    for _ in range(_MOST_ESCAPINGS):
        before = text
        text = _without_markup(text)
        if text == before:
            break
        text = text.strip()
    return text


def is_web_page(text: str) -> bool:
    """Tell whether all of a text is markup, and not just some tags that its writer has quoted."""
    is_enclosed = text.lstrip().startswith("<") and text.rstrip().endswith(">")
    return is_enclosed and _has_page_parts(text, _paired(list(_TAG.finditer(text))))


def _has_page_parts(text: str, paired: set[Tag]) -> bool:
    return bool(_PAGE_START.match(text)) or any(_name(tag) in _PAGE_TAGS for tag in paired)


def _without_markup(text: str) -> str:
    """Remove one layer of tags and entities. What was escaped twice is still escaped once."""
    tags = list(_TAG.finditer(text))
    paired = _paired(tags)
    if _has_page_parts(text, paired):
        return page_text(text)
    used = [tag for tag in tags if _name(tag) in _KNOWN and (tag in paired or _stands_alone(tag))]
    pieces = []
    for between, tag in _split(text, used):
        pieces.append(_ENTITY.sub(lambda entity: html.unescape(entity[0]), between))
        if tag and _name(tag) not in _INLINE:  # those don't end a word
            pieces.append("\n")
    return "".join(pieces)


def page_charset(content: bytes) -> str | None:
    """Return the charset that a web page declares in a <meta> tag or an XML declaration."""
    from bs4.dammit import EncodingDetector

    charset = EncodingDetector.find_declared_encoding(
        content[:_LONGEST_HEAD], is_html=True, search_entire_document=True
    )
    # The HTML standard has this rule: a page whose tag could be read as ASCII is not in UTF-16.
    return "utf-8" if charset and charset.startswith(("utf-16", "unicode")) else charset


def page_text(markup: str, quoted: str = "") -> str:
    """Return the text of a web page, without its scripts, styles and hidden parts.

    In the elements that the CSS selector `quoted` finds, each line begins with "> ", as in mail.
    """
    from bs4 import BeautifulSoup

    markup = _COMMENT.sub("", markup)
    tags = list(_TAG.finditer(markup))
    paired = _paired(tags)
    used = [tag for tag in tags if tag in paired or _name(tag) not in _RAW_TEXT]
    # Any other < is text, which the parser might take for the start of something.
    escaped = (
        between.replace("<", "&lt;") + (tag[0] if tag else "")
        for between, tag in _split(markup, used)
    )
    with warnings.catch_warnings(action="ignore"):  # that it looks like a file name, or like XML
        page = BeautifulSoup("".join(escaped), "html.parser")
    for element in page.select("script, style, template, noscript, [hidden]"):
        element.extract()
    for element in page(list(_INLINE)):  # they don't end a word
        element.unwrap()
    page.smooth()
    for element in page.select(quoted) if quoted else ():
        if not element.decomposed:  # which it is if it lay within an earlier quotation
            lines = element.get_text("\n", strip=True).split("\n")
            element.clear(decompose=True)
            element.append("\n".join(f"> {line}" for line in lines if line))
    return page.get_text("\n", strip=True)


def _name(tag: Tag) -> str:
    return tag["name"].lower()


def _paired(tags: list[Tag]) -> set[Tag]:
    """Return the start tags that have an end tag, and those end tags."""
    unclosed = defaultdict(list)
    paired = set()
    for tag in tags:
        if not tag["end"]:
            unclosed[_name(tag)].append(tag)
        elif unclosed[_name(tag)]:
            paired |= {unclosed[_name(tag)].pop(), tag}
    return paired


def _stands_alone(tag: Tag) -> bool:
    """Tell whether a tag without a partner is markup all the same."""
    name = _name(tag)
    if "=" in tag["attributes"]:
        return name in _VOID
    if tag["attributes"].strip(" /"):  # as in a<b and c>d
        return False
    follows_space = tag.string[tag.start() - 1 : tag.start()] == " "
    if name in ("br", "hr"):
        return not (follows_space and tag["name"].isupper())  # unlike a ticker
    return name in ("p", "li") and tag["name"].islower() and not follows_space


def _split(text: str, tags: list[Tag]) -> list[tuple[str, Tag | None]]:
    """Pair each tag with the text before it. The text after the last tag is paired with None."""
    starts = [0, *(tag.end() for tag in tags)]
    ends = [*(tag.start() for tag in tags), len(text)]
    parts = (text[start:end] for start, end in zip(starts, ends, strict=True))
    return list(zip(parts, [*tags, None], strict=True))
