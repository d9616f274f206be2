"""Fitted topics: arrays, and what it takes to place a document among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chisim_cli.methods.clustering.overlap import Products, assign
from chisim_cli.methods.linalg import Array
from chisim_cli.text.embedding import Embedding, unit_rows
from chisim_cli.text.views import Vocabulary, stressed_counts
from chisim_cli.text.words import Words


@dataclass(frozen=True, eq=False)
class Groups:
    coefficients: Array  # (dimensions + 1) × groups: from a document's vector to its scores
    typical: Array  # the median score of each group's own documents
    prototypes: Array  # OKM's, among the scores scaled to length 1
    overlap_penalty: float
    min_strength: float

    def place(self, E: Array) -> tuple[Array, Array]:
        """Memberships and strengths, documents × groups. An empty row of `E` is in none."""
        # Not by BLAS, whose sums depend on how many documents come together.
        scores = np.einsum("ij,jk->ik", E, self.coefficients[:-1]) + self.coefficients[-1]
        at, P = unit_rows(scores.clip(0)).astype(float), self.prototypes
        products = Products((at**2).sum(axis=1), np.einsum("ij,kj->ik", at, P), P @ P.T)
        # OKM can't tell a document on two subjects from one on neither. Its scores can.
        is_strong = scores >= self.min_strength * self.typical
        members = assign(products, penalty=self.overlap_penalty) & is_strong & (scores > 0)
        members[np.arange(len(E)), scores.argmax(axis=1)] = True
        members &= E.any(axis=1, keepdims=True)
        return members, members * scores.astype(float).clip(0.01, 1)


@dataclass(frozen=True, eq=False)
class TopicModel:
    vocabulary: Vocabulary
    lead: float
    embedding: Embedding
    groups: Groups
    names: list[str]

    def read(self, texts: Sequence[str]) -> tuple[Array, Array]:
        counts = stressed_counts(Words.of(texts), self.vocabulary, self.lead)
        return self.groups.place(self.embedding.join(self.embedding.parts(counts, texts)))
