"""Word vectors for finding topics: χ-Sim's beside LSA's, from the words and their spelling."""

import numpy as np
from scipy import linalg, sparse

from chisim_cli.methods.kernels.word_vectors import directions_and_vectors, times, unit
from chisim_cli.methods.linalg import Array, Csr
from chisim_cli.text.embedding import unit_rows
from chisim_cli.text.views import spelling_counts

_WHITENING = 0.35  # χ-Sim's step multiplies the strongest directions again; this evens them out


def topic_vectors(
    counts: Csr, words: list[str], spelling: float, dimensions: int, seed: int
) -> tuple[Array, Array]:
    """LSA's and χ-Sim's, words × dimensions. A document's are its row of `counts` times them."""
    views = [(1.0, sparse.eye_array(len(words), dtype=np.float32, format="csr"))]
    views += [(spelling, spelling_counts(words))] * bool(spelling)
    features = sparse.hstack([w * _weighted(counts, view) for w, view in views], format="csr")
    X = unit(counts @ features)
    directions, alike = directions_and_vectors(X, dimensions, seed)
    alike = alike @ _whitening(times(X, alike))
    return times(features, directions), times(features, alike)


def _weighted(counts: Csr, view: Csr) -> Csr:
    """Words × the view's features that recur, times their IDF, for documents of mean length 1."""
    found, n = counts @ view, counts.shape[0]
    frequency = np.bincount(found.indices, minlength=view.shape[1])
    idf = np.log((1 + n) / frequency.clip(1), dtype=np.float32) * (frequency > 1)
    found.data = (found.data * idf[found.indices]) ** 2
    idf /= np.sqrt(found.sum(axis=1)).mean() or 1
    return (view @ sparse.diags_array(idf)).tocsr()[:, np.flatnonzero(idf)]


def _whitening(documents: Array) -> Array:
    if not documents.any():
        return np.eye(documents.shape[1], dtype=np.float32)
    centered = (rows := unit_rows(documents).astype(float)) - rows.mean(axis=0)
    values, vectors = linalg.eigh(centered.T @ centered)
    return (vectors / values.clip(1e-4 * values[-1] + 1e-12) ** _WHITENING).astype(np.float32)
