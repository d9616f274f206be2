"""The word sequence kernel of any length, by dynamic programming (Lodhi et al., 2002)."""

import numpy as np

from chisim_cli.arrays import Array, row_blocks
from chisim_cli.methods.kernels.pair_features import NEGLIGIBLE
from chisim_cli.methods.linalg import compiled
from chisim_cli.threads import in_threads


def kernel_values(
    ids: Array, offsets: Array, left: Array, right: Array, shortest: int, longest: int, decay: float
) -> Array:
    """K_shortest + … + K_longest for each pair of documents (left[p], right[p])."""

    def values(pairs: slice) -> Array:
        return _values(ids, offsets, left[pairs], right[pairs], shortest, longest, decay)

    # Threads of our own: numba's parallel loops kill a process that was forked after them.
    blocks = row_blocks(len(left), width=1, entries=len(left) // 16)
    return np.concatenate([[], *in_threads(values, blocks)])


@compiled
def _values(
    ids: Array, offsets: Array, left: Array, right: Array, shortest: int, longest: int, decay: float
) -> Array:
    out = np.empty(len(left))
    for p in range(len(left)):
        s = ids[offsets[left[p]] : offsets[left[p] + 1]]
        t = ids[offsets[right[p]] : offsets[right[p] + 1]]
        out[p] = _kernel_value(s, t, shortest, min(longest, len(s), len(t)), decay)
    return out


@compiled
def _kernel_value(s: Array, t: Array, shortest: int, longest: int, decay: float) -> float:
    if longest < shortest:
        return 0.0
    # partial[n, q] is K'_n of the words of s read so far and t[:q]: one row of the usual table.
    partial = np.zeros((longest, len(t) + 1))
    partial[0] = 1.0
    total = 0.0
    squared = decay * decay
    for word in s:
        for n in range(longest, 0, -1):
            shorter = partial[n - 1]
            matched = 0.0
            running = 0.0
            if n == longest:
                for q in range(len(t)):
                    if t[q] == word:
                        matched += shorter[q]
            else:
                row = partial[n]
                for q in range(len(t)):
                    running *= decay
                    if t[q] == word:
                        matched += shorter[q]
                        running += squared * shorter[q]
                    value = decay * row[q + 1] + running
                    row[q + 1] = value if value > NEGLIGIBLE else 0.0
            if n >= shortest:
                total += squared * matched
    return total
