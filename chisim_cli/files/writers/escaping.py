"""Escaping users' text, so that Markdown, LaTeX and spreadsheets show it as it is."""

import re
from collections.abc import Sequence

from chisim_cli.base.terminal import printable

# An underscore between letters or digits is no emphasis.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # after \\ they would be its arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "`": r"\`{}",
        "χ": r"$\chi$",
        "λ": r"$\lambda$",
        "σ": r"$\sigma$",
        "φ": r"$\phi$",
        "±": r"$\pm$",
        "×": r"$\times$",
        "†": r"$^\dagger$",
        "‡": r"$^\ddagger$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "≈": r"$\approx$",
        "⁸": r"$^8$",
    }
)
_NUMBER = re.compile(r"[-+]\d+(\.\d+)?")


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_LATEX))


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would take for a formula."""
    if "\r" in text or "\0" in text:  # a CSV writer leaves these bare, and readers stumble
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def spreadsheet_texts(texts: Sequence[str]) -> list[str]:
    """Apply `spreadsheet_text` to many texts, skipping those that plainly don't need it."""
    joined = "".join(texts)
    if "\r" in joined or "\0" in joined:
        return list(map(spreadsheet_text, texts))
    return [text if not text or text[0].isalnum() else spreadsheet_text(text) for text in texts]
