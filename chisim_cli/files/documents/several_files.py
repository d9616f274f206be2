"""Joining the labels of several files, so that a document which is in two of them counts once.

Each file's random sample stands for that file's rows. So the samples are the strata of one sample,
and each row needs its chance of having been drawn.
"""

from collections import Counter, defaultdict
from dataclasses import replace

from chisim_cli.files.documents.document import Document, text_key
from chisim_cli.files.documents.draws import RANDOM

_Labelling = frozenset[str] | None  # None is unlabelled


def counted_once(files: list[list[Document]]) -> tuple[list[Document], list[str]]:
    """Return the documents of all files, without those that repeat an earlier file's, and notes.

    A row repeats another if it has the same text, and the same labels or none. Rows with different
    labels both stay, and so do the copies of a text within one file.
    """
    joined: list[Document] = []
    for documents in map(_with_chances, files):
        # The earlier files' rows, by their text and then by their labels.
        unpaired: defaultdict[bytes, dict[_Labelling, list[int]]] = defaultdict(dict)
        for row, document in enumerate(joined):
            unpaired[text_key(document)].setdefault(_labelling(document), []).append(row)
        # The labelled rows choose first, so that each finds the copy that has its labels.
        for document in sorted(documents, key=lambda x: not x.is_labelled):
            key = text_key(document)
            own = _labelling(document)
            # An unlabelled row repeats any copy. A labelled one repeats only these two kinds.
            fitting = [own, None] if own is not None else [None, *unpaired[key]]
            rows = next(filter(None, map(unpaired[key].get, fitting)), None)
            if rows:
                row = rows.pop()
                joined[row] = _merged(joined[row], document)
            else:
                joined.append(document)
    n_repeats = sum(map(len, files)) - len(joined)
    return joined, [f"{n_repeats:,} row(s) are in two files, and count once"] if n_repeats else []


def _with_chances(documents: list[Document]) -> list[Document]:
    """If a file has a random sample but no chances, give each row the share that was drawn."""
    n_drawn = Counter(document.drawn for document in documents)[RANDOM]
    if not n_drawn or any(document.chance for document in documents):
        return documents
    return [replace(document, chance=n_drawn / len(documents)) for document in documents]


def _labelling(document: Document) -> _Labelling:
    return document.labels if document.is_labelled else None


def _merged(earlier: Document, later: Document) -> Document:
    """Return one row with the label, the guess and the random draw that either of them has."""
    labelled = later if later.is_labelled else earlier
    guessed = later if later.guess else earlier
    return replace(
        labelled,
        drawn=RANDOM if RANDOM in (earlier.drawn, later.drawn) else labelled.drawn,
        # `label` draws the same rows first each time, so the larger sample holds the smaller.
        chance=max(earlier.chance, later.chance),
        guess=guessed.guess,
        guess_confidence=guessed.guess_confidence,
    )
