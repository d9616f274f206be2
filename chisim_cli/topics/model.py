"""Fitted topics: arrays, and what it takes to place a document among them."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array, Labels, Rows, row_blocks, unit_rows
from chisim_cli.features.archive import DistinctTexts, TextBatch, read_in_batches
from chisim_cli.features.counts import lead_weighted_counts, word_counts
from chisim_cli.features.vectors.embedding import Embedding
from chisim_cli.features.views import WordList
from chisim_cli.features.words import Words
from chisim_cli.topics.okm import Products, assign

_MOST_TOKENS = 10
_TIMES_USUAL = 3  # its copies, against those of the median text
_OTHER_USES = 0.1  # the most texts that may have one of its words, for each of its copies


@dataclass(frozen=True, eq=False, kw_only=True)
class Groups:
    coefficients: Array  # (dimensions + 1) × groups: from a document's vector to its scores
    typical_scores: Array  # the median score of each group's own documents
    prototypes: Array  # OKM's, among the scores scaled to length 1
    overlap_penalty: float
    min_strength: float

    def strengths(self, vectors: Array) -> Array:
        """Documents × groups, and 0 outside a document's groups. An empty vector is in none."""
        blocks = row_blocks(len(vectors), len(self.prototypes))
        return np.vstack([self._strengths(vectors[rows]) for rows in blocks])

    def _strengths(self, vectors: Array) -> Array:
        scores = _scores(vectors, self.coefficients)
        points = unit_rows(scores.clip(0)).astype(float)
        products = Products(
            own=(points**2).sum(axis=1),
            cross=np.einsum("ij,kj->ik", points, self.prototypes),
            between=self.prototypes @ self.prototypes.T,
        )
        # OKM can't tell a document on two subjects from one on neither. Its scores can.
        is_strong = (scores >= self.min_strength * self.typical_scores) & (scores > 0)
        is_member = assign(products, penalty=self.overlap_penalty) & is_strong
        is_member[np.arange(len(vectors)), scores.argmax(axis=1)] = True
        is_member[~vectors.any(axis=1)] = False
        return np.where(is_member, scores.astype(float).clip(0.01, 1), 0)

    def in_order(self, order: Array) -> "Groups":
        return replace(
            self,
            coefficients=self.coefficients[:, order],
            typical_scores=self.typical_scores[order],
            prototypes=self.prototypes[order][:, order],
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Tree:
    """The sub-topics. Topics are numbered from 0: the groups, and then these in their order."""

    parents: Array  # each one's, which has a lower number
    coefficients: Array  # (dimensions + 1) × sub-topics; a document goes to the best of siblings
    names: list[str]

    def memberships(self, vectors: Array, in_groups: Labels) -> Labels:
        """Documents × all topics, from documents × groups."""
        n_groups = in_groups.shape[1]
        found = np.hstack([in_groups, np.zeros((len(vectors), len(self.parents)), bool)])
        for parent in np.unique(self.parents):
            rows = np.flatnonzero(found[:, parent])
            children = np.flatnonzero(self.parents == parent)
            scores = _scores(vectors[rows], self.coefficients[:, children])
            found[rows, n_groups + children[scores.argmax(axis=1)]] = True
        return found

    def paths(self, n_groups: int) -> list[str]:
        """What users call each topic, such as 3 or 3.2."""
        paths = [str(group + 1) for group in range(n_groups)]
        n_children: Counter[int] = Counter()
        for parent in self.parents.tolist():
            n_children[parent] += 1
            paths.append(f"{paths[parent]}.{n_children[parent]}")
        return paths

    def leaves_of(self, memberships: Labels) -> list[list[str]]:
        """Each document's narrowest topic in each of its groups, in the groups' order."""
        paths = self.paths(memberships.shape[1] - len(self.parents))
        leaves = np.setdiff1d(np.arange(len(paths)), self.parents).tolist()
        leaves.sort(key=lambda topic: int(paths[topic].partition(".")[0]))
        names = np.array(paths, object)[leaves]
        return [names[own].tolist() for own in memberships[:, leaves]]


@dataclass(frozen=True, eq=False, kw_only=True)
class TopicModel:
    vocabulary: WordList
    lead: float
    embedding: Embedding
    groups: Groups
    names: list[str]
    tree: Tree
    placeholders: list[str]  # texts that are in no group

    def strengths(self, texts: Any) -> Array:
        """Documents × groups, for any number of strings or an archive."""
        found = [self.groups.strengths(self.embed(batch)) for batch in read_in_batches(texts)]
        return np.vstack([np.zeros((0, len(self.names))), *found])

    def embed(self, batch: TextBatch) -> Array:
        numbers = self.vocabulary.numbers(batch.words.spellings)
        counts = lead_weighted_counts(batch.words, numbers, len(self.vocabulary), self.lead)
        vectors = self.embedding.embed(batch.texts, lambda: counts)
        vectors[batch.words.lengths == 0] = 0  # an encoder has a vector even for no text
        if self.placeholders:
            vectors[is_placeholder(batch.words, self.placeholders)] = 0
        return vectors


def placeholder_rows(archive: DistinctTexts, rows: Rows, copies: Array, content: WordList) -> Rows:
    """Those of the rows that are short, repeat, and have words that other texts hardly use.

    So a real answer that many give, such as "too expensive", is none. `copies` counts each row.
    """
    usual = np.median(copies)
    lengths = archive.words.lengths[rows]
    is_candidate = (copies > usual) & (lengths > 0) & (lengths <= _MOST_TOKENS)
    if not is_candidate.any():
        return rows[:0]
    is_content = content.numbers(archive.words.spellings) >= 0
    has_word = word_counts(archive.words, rows)[:, np.flatnonzero(is_content)] > 0
    other_uses = has_word[np.flatnonzero(~is_candidate)].sum(axis=0)
    of_candidates = has_word[np.flatnonzero(is_candidate)]
    own_copies = copies[is_candidate]

    is_frequent = own_copies >= _TIMES_USUAL * usual
    is_apart = of_candidates @ other_uses <= _OTHER_USES * own_copies
    says_nothing = of_candidates.sum(axis=1) == 0
    return rows[is_candidate][(is_frequent & is_apart) | says_nothing]


def is_placeholder(words: Words, placeholders: list[str]) -> Array:
    """For each text, whether it has the same words as one of them."""
    known = Words.of(placeholders).fingerprints(np.arange(len(placeholders)))
    return np.isin(words.fingerprints(np.arange(len(words))), known)


def _scores(vectors: Array, coefficients: Array) -> Array:
    """Not by BLAS, whose sums depend on how many documents come together."""
    return np.einsum("ij,jk->ik", vectors, coefficients[:-1]) + coefficients[-1]
