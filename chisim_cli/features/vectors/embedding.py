"""Turn texts into dense vectors, by joining the vectors from several sources."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from chisim_cli.base.arrays import Array, Csr, unit_rows
from chisim_cli.features.encoders.encoder import Encoder

# A function that returns the counts of texts × words. It is called only if a source needs them.
Counts = Callable[[], Csr]


class VectorSource(Protocol):
    """Anything that gives texts vectors: `WordVectors`, `Projection` or `Encoder`."""

    def vectors_of(self, texts: Sequence[str], counts: Counts) -> Array:
        """Return texts × dimensions. Each row has length 1, or is zero."""


class Part(NamedTuple):
    """One source of an embedding, with how its vectors are centred and weighted."""

    source: VectorSource
    weight: float
    center: Array  # the mean vector of the texts that it was fitted on


@dataclass(frozen=True, eq=False)
class Embedding:
    """A map from texts to vectors, in which the vectors of its parts stand side by side."""

    parts: list[Part]

    @classmethod
    def fit(
        cls,
        sources: Sequence[VectorSource],
        weights: Sequence[float],
        texts: Sequence[str],
        counts: Counts,
    ) -> tuple["Embedding", Array]:
        """Return an embedding whose parts are centred on these texts, and the texts' vectors."""
        found = _vectors(sources, texts, counts)
        centers = [own.mean(axis=0, dtype=float).astype(np.float32) for own in found]
        embedding = cls(list(map(Part, sources, weights, centers)))
        return embedding, embedding._joined(found)

    @property
    def encoder(self) -> Encoder | None:
        return next((x.source for x in self.parts if isinstance(x.source, Encoder)), None)

    def embed(self, texts: Sequence[str], counts: Counts) -> Array:
        """Return the texts' vectors, as texts × dimensions."""
        return self._joined(_vectors([part.source for part in self.parts], texts, counts))

    def for_names(self, names: Sequence[str]) -> "Embedding":
        """Return an embedding for these names of classes, whose vectors compare with the texts'.

        The encoder's part is centred on the names instead of the texts. That removes what all the
        names share, such as their language or their brevity.
        """
        parts = []
        for part in self.parts:
            if isinstance(part.source, Encoder) and len(names) > 1:
                part = part._replace(center=part.source.vectors_of(names).mean(axis=0))
            parts.append(part)
        return Embedding(parts)

    def _joined(self, found: list[Array]) -> Array:
        """Centre each part's vectors, scale them to its weight, and return them side by side.

        A row of zeros, as for a text without a known word, stays zero.
        """
        joined = []
        for vectors, part in zip(found, self.parts, strict=True):
            if vectors.shape[1] != len(part.center):
                raise ValueError("the encoder's vectors have another length than the model expects")
            centered = np.where(vectors.any(axis=1, keepdims=True), vectors - part.center, 0)
            joined.append(part.weight * unit_rows(centered))
        return np.hstack(joined)


def _vectors(sources: Sequence[VectorSource], texts: Sequence[str], counts: Counts) -> list[Array]:
    counted_once = cache(counts)
    return [source.vectors_of(texts, counted_once) for source in sources]
