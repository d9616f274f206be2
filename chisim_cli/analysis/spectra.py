"""The strongest eigenvectors of a symmetric matrix."""

from contextlib import suppress

import numpy as np
from scipy import linalg

from chisim_cli.base.arrays import Array


def strongest_eigenpairs(symmetric: Array, count: int) -> tuple[Array, Array]:
    """Return the `count` largest eigenvalues in rising order, and their vectors as columns."""
    side = len(symmetric)
    count = min(count, side)
    # Asking LAPACK for a subset is quicker. But it may fail, or find too few, where many
    # eigenvalues are equal, as they are among copies of a document. Then all are computed.
    with suppress(linalg.LinAlgError):
        values, vectors = linalg.eigh(symmetric, subset_by_index=(side - count, side - 1))
        if len(values) == count and np.isfinite(vectors).all():
            return values, vectors
    values, vectors = linalg.eigh(symmetric.astype(float), driver="evd")
    return values[-count:].astype(symmetric.dtype), vectors[:, -count:].astype(symmetric.dtype)
