"""R's `write.csv` quotes every string, so there a bare NA is an empty cell."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from chisim_cli.files.sheet import HEADER_ROWS
from chisim_cli.files.streams.decoding import lines_of
from chisim_cli.files.streams.text import Text

_QUOTED = (
    r'"[^"]*+(?:"|\Z)'  # a cell with a quote in it is two of these, and a block may end in one
)
_QUOTED_HEADER = re.compile(r'^"[^"\n]*"(?:[,;\t]"[^"\n]*")*$', re.MULTILINE)
_BARE_NA = re.compile(r"NA(?<![^,;\t\n]NA)(?![^,;\t\n])")
_NOT_STRINGS = re.compile(rf"{_QUOTED}|\b(?:NA|NaN|Inf|TRUE|FALSE)\b|\de[-+]\d")
_QUOTED_OR_NA = re.compile(rf"({_QUOTED})|\bNA\b")
_TOP = 2**16  # characters


class WithoutMissingValues:
    """Any other text stays as it is."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self.head = self._cleaned(text.head, is_in_quotes=False)

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(map(lines_of, self._blocks()))

    def _blocks(self) -> Iterator[str]:
        is_in_quotes = False
        for block in self._text.blocks():
            yield self._cleaned(block, is_in_quotes)
            is_in_quotes ^= block.count('"') % 2 == 1

    def _cleaned(self, block: str, is_in_quotes: bool) -> str:
        if not (self._quoted_header and _BARE_NA.search(block) and self._quotes_every_string):
            return block
        return _QUOTED_OR_NA.sub(r"\1", '"' * is_in_quotes + block)[is_in_quotes:]

    @cached_property
    def _quoted_header(self) -> re.Match[str] | None:
        header = _QUOTED_HEADER.search(self._text.head, 0, _TOP)
        is_near_top = header and self._text.head.count("\n", 0, header.start()) <= HEADER_ROWS
        return header if is_near_top else None

    @cached_property
    def _quotes_every_string(self) -> bool:
        assert self._quoted_header
        table = self._text.head[self._quoted_header.start() :]
        return not re.search(r"[^\W\d]", _NOT_STRINGS.sub("", table))
