"""Texts as short dense vectors: the sum of their words' vectors, and perhaps an encoder's.

A vector has parts: one or more from the words, and then the encoder's. Each part is centred,
scaled to length 1 and weighted by itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Csr, unit_rows
from chisim_cli.features.counts import positions_in
from chisim_cli.features.encoders.pins import Encoder


@dataclass(frozen=True, eq=False)
class WordVectors:
    columns: Array  # the words that have a vector, sorted
    vectors: Array  # those words × dimensions
    cuts: list[int]  # the dimensions at which a new part begins

    @classmethod
    def none(cls) -> "WordVectors":
        return cls(np.zeros(0, np.intp), np.zeros((0, 0), np.float32), [])

    @property
    def dimensions(self) -> int:
        return self.vectors.shape[1]


def vector_parts(
    words: WordVectors, encoder: Encoder | None, counts: Callable[[], Csr], texts: Sequence[str]
) -> list[Array]:
    """The parts of the texts' vectors, in rows of length 1 or 0.

    `counts` gives documents × words, and is called only if words have vectors.
    """
    sums = np.zeros((len(texts), 0), np.float32)
    if words.dimensions:
        sums = counts()[:, words.columns] @ words.vectors
    parts = [unit_rows(part) for part in np.hsplit(sums, words.cuts)]
    if encoder:
        from chisim_cli.features.encoders.running import encode

        parts.append(encode(encoder, texts))
    return parts


def mean_of(part: Array) -> Array:
    return part.mean(axis=0, dtype=float).astype(np.float32)


def joined_parts(parts: list[Array], centers: list[Array], weights: list[float]) -> Array:
    """The parts side by side: centred, scaled again and weighted. An empty row stays empty."""
    joined = []
    for part, center, weight in zip(parts, centers, weights, strict=False):
        centered = np.where(part.any(axis=1, keepdims=True), part - center, 0)
        joined.append(weight * unit_rows(centered))
    return np.hstack(joined)


@dataclass(frozen=True, eq=False, kw_only=True)
class Embedding:
    words: WordVectors
    encoder: Encoder | None
    weights: list[float]  # of each part
    center: Array  # what all documents share

    def embed(self, counts: Callable[[], Csr], texts: Sequence[str]) -> Array:
        """Documents × dimensions, from documents × words and the texts themselves."""
        return self.join(vector_parts(self.words, self.encoder, counts, texts))

    def join(self, parts: list[Array]) -> Array:
        centers = np.split(self.center, [*self.words.cuts, self.words.dimensions])
        if self.encoder and parts[-1].shape[1] != len(centers[-1]):
            raise ValueError("the encoder's vectors are not of the length that the model has")
        return joined_parts(parts, centers, self.weights)

    def contributions(
        self, counts: Csr, numbers: Array, coefficients: Array, codes: Array
    ) -> Array:
        """What each entry of `counts` adds to `embed(…)[i] @ coefficients[:, codes[i]]`.

        `counts` is documents × words, and `numbers` has those words' places in the vocabulary.
        The center's part belongs to no word.
        """
        dimensions = self.words.dimensions
        if not dimensions:
            return np.zeros_like(counts.data)
        positions = positions_in(self.words.columns, numbers)
        vectors = np.where(positions[:, None] >= 0, self.words.vectors[positions], 0)
        sums = counts @ vectors
        # A sum is scaled to length 1, centred, and scaled again.
        centered = unit_rows(sums) - self.center[:dimensions]
        divisors = np.linalg.norm(sums, axis=1) * np.linalg.norm(centered, axis=1)
        rows, words = counts.tocoo().coords
        per_use = (vectors @ coefficients[:dimensions])[words, codes[rows]]
        per_use = per_use / divisors.clip(1e-6)[rows]
        return self.weights[0] * counts.data * per_use
