"""The word sequence kernel of any length, by dynamic programming (Lodhi et al., 2002)."""

import numpy as np

from chisim_cli.arrays import Array, row_blocks
from chisim_cli.native.kernels import call
from chisim_cli.threads import in_threads


def kernel_values(
    ids: Array, offsets: Array, left: Array, right: Array, shortest: int, longest: int, decay: float
) -> Array:
    """K_shortest + … + K_longest for each pair of documents (left[p], right[p])."""

    def values(pairs: slice) -> Array:
        found = np.empty(pairs.stop - pairs.start)
        documents = ids, offsets, left[pairs], right[pairs], len(found)
        call("subsequence_kernels", *documents, shortest, longest, decay, out=[found])
        return found

    blocks = row_blocks(len(left), width=1, entries=len(left) // 16)
    return np.concatenate([[], *in_threads(values, blocks)])
