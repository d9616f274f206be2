"""How a labelled document was picked, which decides what its label can tell of the others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chisim_cli.arrays import Array
from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.files.documents.document import Document

DRAWN = "drawn"  # the column's name; it is empty where nothing is known
RANDOM = "random"
CHOSEN = "chosen"  # as worth labelling, so these are the hardest documents

RANDOM_EVERY = 5  # of the documents that `label` asks about
_ENOUGH = 30  # random rows, to do without those of which nothing is known


def draw_of(cell: Any) -> str:
    """RANDOM, CHOSEN, or empty for any other cell."""
    word = cell_text(cell).casefold()
    return word if word in (RANDOM, CHOSEN) else ""


def is_representative(drawn: Sequence[str] | Array) -> Array:
    """For each labelled row, whether a model's score on it tells what to expect of others."""
    draws = np.asarray(drawn, object)
    is_random = draws == RANDOM
    is_unknown = draws == ""
    if is_random.sum() >= min(_ENOUGH, is_unknown.sum()):
        return is_random
    return is_random | is_unknown


def as_random_sample(document: Document) -> Document:
    """As `--random-sample` says of every labelled row."""
    if not document.is_labelled:
        return document
    if document.drawn == CHOSEN:
        raise ChisimError(
            f"--random-sample: the column `{DRAWN}` says that document {document.name} was chosen."
            " Leave the option out, and the rows marked `random` are the sample"
        )
    return replace(document, drawn=RANDOM)
