"""Reading BibTeX, with LaTeX's accents, macros and braces turned into plain text."""

import re
from typing import Any

import bibtexparser
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry
from pylatexenc import latex2text, latexwalker, macrospec

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import squeeze
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.readers.references import reference_row, references
from chisim_cli.files.readers.text import Text
from chisim_cli.files.sheet import Row, Sheet

_LARGEST = 2**27  # characters; it is parsed as a whole

# The text of macros that the library lacks, or shows in angle brackets, which would pass for tags.
_MACRO_TEXTS = {
    "href": "%(2)s (%(1)s)",
    "url": "%s",
    "textless": "<",
    "lt": "<",
    "textgreater": ">",
    "gt": ">",
    "textbar": "|",
    "textunderscore": "_",
    "textbraceleft": "{",
    "textbraceright": "}",
    "newline": " ",
    "par": " ",
}
# These macros only set the type, so their names are no words of the text.
_TYPESETTING = """bf bfseries big bigg Big Bigg cal color displaystyle em footnotesize ignorespaces
    it itshape label large Large left limits noindent normalfont normalsize protect relax right rm
    rmfamily sc scriptsize scriptstyle scshape sf sffamily sl slshape small textstyle tt ttfamily
    unskip upshape xspace""".split()  # noqa: SIM905
_WITHIN_DOLLARS = r"(?:\\.|[^$\\])*+"
# The dollars around a formula stay. Any other is money, as both are in "from $5 to $7".
_BARE_DOLLAR = re.compile(
    rf"(\\.|\$(?![\d\s]){_WITHIN_DOLLARS}\$|\$\d{_WITHIN_DOLLARS}(?<!\s)\$(?!\d))|\$"
)


def read_bibtex(text: Text, columns: Columns) -> Sheet:
    whole = text.whole()
    if len(whole) > _LARGEST:
        raise ChisimError(f"{text.content.path} is over the limit of 128 MiB for BibTeX: split it")
    library = bibtexparser.parse_string(whole)
    # Exports often repeat a key or a field, which harms nothing here.
    repeated = DuplicateBlockKeyBlock | DuplicateFieldKeyBlock
    blocks = [x.ignore_error_block if isinstance(x, repeated) else x for x in library.blocks]
    sheet = references((_row(x) for x in blocks if isinstance(x, Entry)), text, "BibTeX")
    damaged = [x for x in library.failed_blocks if not isinstance(x, repeated)]
    if lines := [str((block.start_line or 0) + 1) for block in damaged]:
        sheet.notes.append(f"left out {len(lines):,} damaged entries, at line {listed(lines, 10)}")
    return sheet


def _row(entry: Entry) -> Row:
    fields = {field.key.lower(): _unwrapped(str(field.value)) for field in entry.fields}

    def first_of(*names: str) -> str:
        return next(filter(None, map(fields.get, names)), "")

    keywords = ";".join(fields.get(name, "") for name in ("author_keywords", "keywords"))
    return reference_row(
        [
            [entry.key],
            [_plain(first_of("title"))],
            [_plain(first_of("abstract"))],
            [first_of("year", "date")],
            [_plain(name) for name in split_multiple_persons_names(first_of("author"))],
            [first_of("doi").strip("{}").replace("\\_", "_")],
            [_plain(first_of("journal", "journaltitle", "booktitle"))],
            _plain(keywords).split(","),
        ]
    )


def _unwrapped(value: str) -> str:
    """Remove the quotes that the library leaves on the fields of an entry it takes for faulty."""
    return value[1:-1] if value[:1] + value[-1:] == '""' else value


def _plain(latex: str) -> str:
    """Return the text that a field's LaTeX stands for."""
    if not re.search(r"[\\{}]", latex):
        return squeeze(latex)
    # Databases leave %, & and $ bare, where LaTeX would drop them or the rest of the line.
    escaped = re.sub(r"(?<!\\)[%&]", r"\\\g<0>", latex)
    escaped = _BARE_DOLLAR.sub(lambda found: found[1] or r"\$", escaped)
    try:
        return squeeze(_CONVERTER.convert(escaped))
    except (RecursionError, LookupError, TypeError, AttributeError):  # braces that never end
        return squeeze(re.sub("[{}]", "", latex))


class _LatexToText(latex2text.LatexNodes2Text):
    """The library's converter, except that a macro which it doesn't know loses no words."""

    def __init__(self) -> None:
        texts = _MACRO_TEXTS | dict.fromkeys(_TYPESETTING, "")
        macros = [latex2text.MacroTextSpec(name, text) for name, text in texts.items()]
        super().__init__()
        self.latex_context.add_context_category("references", macros, prepend=True)
        self._syntax = latexwalker.get_default_latex_context_db()
        self._syntax.add_context_category("references", [macrospec.MacroSpec("href", "{{")])

    def convert(self, latex: str) -> str:
        return self.latex_to_text(latex, latex_context=self._syntax)

    def macro_node_to_text(self, node: Any) -> str:
        """Keep an unknown macro's arguments or, if it has none, its name, as for \\LaTeX."""
        if self.latex_context.get_macro_spec(node.macroname):
            return super().macro_node_to_text(node)
        if node.nodeargd and node.nodeargd.argnlist:
            return " ".join(filter(None, map(self.node_to_text, node.nodeargd.argnlist)))
        # The parser leaves the arguments of a macro that it doesn't know to be read as text.
        end = node.pos + node.len
        following = node.parsing_state.s[end : end + 2]
        has_arguments = following.startswith("{") and following != "{}"
        if has_arguments or not node.macroname.isalpha():
            return ""
        return node.macroname + node.macro_post_space


_CONVERTER = _LatexToText()
