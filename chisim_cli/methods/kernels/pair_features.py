"""The explicit feature map of the word sequence kernel of length 2.

φ_(a,b)(s) is the sum of λ^(j−i+1) over the positions i < j with s_i = a and s_j = b.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from chisim_cli.arrays import Array, Csr
from chisim_cli.methods.linalg import compiled

# Below this a weight's square underflows, and carrying it on would mean slow subnormal numbers.
NEGLIGIBLE = 1e-160
_BLOCK_ENTRIES = 2**21


class PairFeatures:
    """The word pairs × documents matrix, made in blocks of first words so that it never has to fit.

    Document i is `ids[offsets[i]:offsets[i + 1]]`.
    """

    def __init__(self, ids: Array, offsets: Array, decay: float) -> None:
        self._ids = ids
        self._offsets = offsets
        self._decay = float(decay)
        self._positions = np.argsort(ids, kind="stable")
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(ids))])
        self._owner = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))

    def blocks(self, word: int = 0) -> Iterator[tuple[Csr, int]]:
        """Blocks from the first word `word` on, each with the word at which the next begins."""
        index = self._ids, self._offsets, self._owner, self._positions, self._starts
        while word < len(self._starts) - 1:
            values, documents, indptr, word = _block(*index, self._decay, word, _BLOCK_ENTRIES)
            shape = len(indptr) - 1, len(self._offsets) - 1
            yield sparse.csr_array((values, documents, indptr), shape=shape), word


@compiled
def _block(
    ids: Array,
    offsets: Array,
    owner: Array,
    positions: Array,
    starts: Array,
    decay: float,
    first: int,
    budget: int,
) -> tuple[Array, Array, Array, int]:
    n_words = len(starts) - 1
    capacity = budget + len(ids)
    values = np.empty(capacity)
    documents = np.empty(capacity, np.int32)
    indptr = np.zeros(capacity + 1, np.int32)
    # The entries of one first word, in document order: second word, document and value.
    entry_word = np.empty_like(ids)
    entry_document = np.empty_like(owner)
    entry_value = np.empty(len(ids))
    last_entry = np.full(n_words, -1)
    size = np.zeros(n_words, np.int32)
    seconds = np.empty(n_words, np.int32)
    n_rows = 0
    while first < n_words and indptr[n_rows] < budget:
        n_entries = n_seconds = 0
        previous_document = -1
        document_start = 0
        weight = 0.0
        for p in range(starts[first], starts[first + 1]):
            document = owner[positions[p]]
            if document != previous_document:
                previous_document = document
                document_start = n_entries
                weight = 0.0
            weight += decay
            for j in range(positions[p] + 1, offsets[document + 1]):
                second = ids[j]
                weight *= decay
                if last_entry[second] >= document_start:
                    entry_value[last_entry[second]] += weight
                else:
                    if size[second] == 0:
                        seconds[n_seconds] = second
                        n_seconds += 1
                    size[second] += 1
                    last_entry[second] = n_entries
                    entry_word[n_entries] = second
                    entry_document[n_entries] = document
                    entry_value[n_entries] = weight
                    n_entries += 1
                if second == first or weight < NEGLIGIBLE:  # go on from its next occurrence
                    break
        # A counting sort by second word; `size` turns into each row's write position.
        for second in seconds[:n_seconds]:
            indptr[n_rows + 1] = indptr[n_rows] + size[second]
            size[second] = indptr[n_rows]
            n_rows += 1
        for entry in range(n_entries):
            slot = size[entry_word[entry]]
            values[slot] = entry_value[entry]
            documents[slot] = entry_document[entry]
            size[entry_word[entry]] += 1
        for second in seconds[:n_seconds]:
            size[second] = 0
            last_entry[second] = -1
        first += 1
    used = indptr[n_rows]
    return values[:used], documents[:used], indptr[: n_rows + 1], first
