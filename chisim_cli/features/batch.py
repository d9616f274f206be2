"""New texts, as every model reads them."""

from collections.abc import Iterable
from typing import NamedTuple

from chisim_cli.features.words import Words
from chisim_cli.files.markup import visible_text


class TextBatch(NamedTuple):
    """Texts without their markup, and their words. Every model reads new texts as these."""

    texts: list[str]
    words: Words

    @classmethod
    def of(cls, texts: Iterable[str]) -> "TextBatch":
        visible = list(map(visible_text, texts))
        return cls(visible, Words.of(visible))
