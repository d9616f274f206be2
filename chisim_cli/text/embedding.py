"""Texts as short dense vectors: the sum of their words' vectors, and perhaps an encoder's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chisim_cli.text.views import Array, Csr


@dataclass(frozen=True, eq=False)
class Embedding:
    columns: Array  # the features that have a vector
    vectors: Array
    encoder: str | None
    weights: list[float]  # of each part: the words' and then the encoder's
    center: Array
    cuts: list[int]  # where the words' vectors divide into several parts

    def parts(self, counts: Csr, texts: Sequence[str]) -> list[Array]:
        """`counts` is documents × features. Each part has rows of length 1, or 0."""
        parts = [*map(unit_rows, np.hsplit(counts[:, self.columns] @ self.vectors, self.cuts))]
        if self.encoder:
            from chisim_cli.text.encoder import encode

            parts.append(encode(self.encoder, texts))
        return parts

    def centered_on(self, parts: list[Array], spared: int = 0) -> "Embedding":
        """The first `spared` parts keep what all documents share."""
        means = [x.mean(axis=0, dtype=float) * (i >= spared) for i, x in enumerate(parts)]
        return replace(self, center=np.concatenate(means).astype(np.float32))

    def join(self, parts: list[Array]) -> Array:
        """Without what all documents share, and scaled again. An empty row stays empty."""
        centers = np.split(self.center, [*self.cuts, self.vectors.shape[1]])
        return np.hstack(
            [
                weight * unit_rows((part - center) * part.any(axis=1, keepdims=True))
                for part, center, weight in zip(parts, centers, self.weights, strict=False)
            ]
        )

    def contributions(self, counts: Csr, numbers: Array, coefficients: Array, codes: Array) -> Csr:
        """What each word adds to `join(…)[i] @ coefficients[:, codes[i]]`, but for the center.

        `counts` is documents × words, and `numbers` has those words' features.
        """
        if not (size := self.vectors.shape[1]):
            return Csr(counts.shape, dtype=counts.dtype)
        at = np.searchsorted(self.columns, numbers).clip(max=len(self.columns) - 1)
        vectors = self.vectors[at] * (self.columns[at] == numbers)[:, None]
        sums, (rows, words) = counts @ vectors, counts.tocoo().coords
        lengths = np.linalg.norm(sums, axis=1) * np.linalg.norm(
            unit_rows(sums) - self.center[:size], axis=1
        )
        added = (vectors @ coefficients[:size])[words, codes[rows]] / lengths.clip(1e-6)[rows]
        return Csr(
            (self.weights[0] * counts.data * added, counts.indices, counts.indptr), counts.shape
        )


def unit_rows(rows: Array) -> Array:
    """A row that is zero but for rounding becomes zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return np.divide(rows, lengths, out=np.zeros_like(rows), where=lengths > 1e-6)
