"""The explicit feature map of the word sequence kernel of length 2.

φ_(a,b)(s) is the sum of λ^(j−i+1) over the positions i < j with s_i = a and s_j = b.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from chisim_cli.arrays import Array, Csr, offsets_of
from chisim_cli.native.kernels import call

_BLOCK_ENTRIES = 2**21


class WordIndex:
    """Where each word occurs. Document i is `ids[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, ids: Array, offsets: Array) -> None:
        self.ids = ids
        self.offsets = offsets
        self.owner = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
        # Word w is at `positions[starts[w]:starts[w + 1]]`.
        self.positions = np.argsort(ids, kind="stable")
        self.starts = offsets_of(np.bincount(ids))
        self.n_words = len(self.starts) - 1


def pair_feature_blocks(index: WordIndex, decay: float, first: int) -> Iterator[tuple[Csr, int]]:
    """The word pairs × documents matrix, in blocks of first words so that it never has to fit.

    It begins at the word `first`. Each block comes with the word at which the next begins.
    """
    word = np.array([first], np.int64)
    most_entries = _BLOCK_ENTRIES + len(index.ids)  # the last word may overshoot
    while word[0] < index.n_words:
        indptr = np.empty(most_entries + 1, np.int32)
        documents = np.empty(most_entries, np.int32)
        values = np.empty(most_entries)
        outputs = word, indptr, documents, values
        n_rows = call("pair_features", index, decay, _BLOCK_ENTRIES, out=outputs)
        entries = values[: indptr[n_rows]], documents[: indptr[n_rows]], indptr[: n_rows + 1]
        yield sparse.csr_array(entries, shape=(n_rows, len(index.offsets) - 1)), int(word[0])
