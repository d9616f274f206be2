"""Texts that are read once, for any number of fits."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from chisim_cli.arrays import Rows
from chisim_cli.features.batch import TextBatch
from chisim_cli.features.distinct_texts import DistinctTexts
from chisim_cli.files.markup import visible_text
from chisim_cli.strings import as_texts, batches


class Archive:
    """Texts with what can be learned from them without labels: their words and word similarities.

    `TextClassifier` and `TextClusterer` take it in place of strings, and then don't repeat that
    work. `archive[rows]` is an archive of some of the texts that shares it too. The word
    similarities always come from all texts, so a fit to some of them has seen the others' words,
    though never their labels.

    Parameters
    ----------
    texts : a string for each document.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(map(visible_text, as_texts(texts)))
        self.distinct: DistinctTexts = DistinctTexts(self.texts)
        self.rows: Rows = self.distinct.row_of_text  # of each text, in `distinct`

    @classmethod
    def of(cls, *parts: Any) -> "Archive":
        """The parts' texts one after another. They are read unless all are of one archive."""
        first = parts[0]
        if not all(isinstance(x, Archive) and x.distinct is first.distinct for x in parts):
            return cls([text for part in parts for text in as_texts(part)])
        texts = [text for part in parts for text in part.texts]
        return first._sharing(texts, np.concatenate([part.rows for part in parts]))

    def _sharing(self, texts: list[str], rows: Rows) -> "Archive":
        other = copy.copy(self)
        other.texts = texts
        other.rows = rows
        return other

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def shape(self) -> tuple[int]:
        """With it, scikit-learn's cross-validation takes several rows at a time."""
        return (len(self),)

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __getitem__(self, key: Any) -> Any:
        """One text; or for a slice, a mask or several numbers, an archive of those texts."""
        positions = np.arange(len(self))[key]
        if positions.ndim == 0:
            return self.texts[positions]
        return self._sharing([self.texts[i] for i in positions.tolist()], self.rows[positions])


def read_in_batches(texts: Any, row_size: int = 0) -> Iterator[TextBatch]:
    """Strings or an archive. `row_size` is how many values each text gets, such as one a class."""
    start = 0
    for batch in batches(as_texts(texts), size=lambda text: len(text) + row_size):
        if isinstance(texts, Archive):
            rows = texts.rows[start : start + len(batch)]
            yield TextBatch(batch, texts.distinct.words.select(rows).without_unused_spellings())
        else:
            yield TextBatch.of(batch)
        start += len(batch)
