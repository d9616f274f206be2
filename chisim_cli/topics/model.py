"""A fitted topic model, and how it places a document in its groups and their sub-topics.

A "group" is a topic of the top level. A "placeholder" is a repeated non-answer, such as
"No comment", which is kept out of all groups.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array, Labels, Rows, row_blocks, unit_rows
from chisim_cli.features.archive import DistinctTexts, TextBatch, read_in_batches
from chisim_cli.features.counts import lead_weighted_counts, word_counts
from chisim_cli.features.passages import Passages
from chisim_cli.features.vectors.embedding import Embedding
from chisim_cli.features.views import WordList
from chisim_cli.features.words import Words
from chisim_cli.topics.okm import Products, assign

# These three define a placeholder. They are a rule, and were not fitted to data.
_MOST_PLACEHOLDER_WORDS = 10
_LEAST_COPIES = 3  # it has at least this many times the copies of the median text
_MOST_OTHER_USES = 0.1  # other texts use its words at most this often for each of its copies


@dataclass(frozen=True, eq=False, kw_only=True)
class Groups:
    """The topics of the top level. A document may be in several."""

    coefficients: Array  # (dimensions + 1) × groups: from a document's vector to its scores
    typical_scores: Array  # the median score of each group's own documents
    prototypes: Array  # groups × groups: OKM's prototypes, in the space of scores of length 1
    overlap_penalty: float
    min_strength: float

    def strengths(self, vectors: Array) -> Array:
        """Return how strongly each document belongs to each group, as documents × groups.

        The strength is 0 outside a document's groups. A document whose vector is 0 is in none.
        """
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
        # At length 1, a document on two subjects looks like one on neither. So to join a further
        # group, a document must also have a high enough score for it.
        is_strong = (scores >= self.min_strength * self.typical_scores) & (scores > 0)
        is_member = assign(products, penalty=self.overlap_penalty) & is_strong
        is_member[np.arange(len(vectors)), scores.argmax(axis=1)] = True
        is_member[~vectors.any(axis=1)] = False
        return np.where(is_member, scores.astype(float).clip(0.01, 1), 0)

    def in_order(self, order: Array) -> "Groups":
        """Return the same groups, renumbered so that group `order[i]` becomes group i."""
        return replace(
            self,
            coefficients=self.coefficients[:, order],
            typical_scores=self.typical_scores[order],
            prototypes=self.prototypes[order][:, order],
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Tree:
    """The sub-topics. Topics are numbered from 0: the groups, and then these in their order."""

    parents: Array  # the number of each sub-topic's parent, which is lower than its own
    coefficients: Array  # (dimensions + 1) × sub-topics; a document goes to the best of siblings
    names: list[str]

    def memberships(self, vectors: Array, in_groups: Labels) -> Labels:
        """Return the memberships as documents × all topics, given those as documents × groups."""
        n_groups = in_groups.shape[1]
        found = np.hstack([in_groups, np.zeros((len(vectors), len(self.parents)), bool)])
        for parent in np.unique(self.parents):
            rows = np.flatnonzero(found[:, parent])
            children = np.flatnonzero(self.parents == parent)
            scores = _scores(vectors[rows], self.coefficients[:, children])
            found[rows, n_groups + children[scores.argmax(axis=1)]] = True
        return found

    def paths(self, n_groups: int) -> list[str]:
        """Return the number that users see for each topic, such as "3" or "3.2"."""
        paths = [str(group + 1) for group in range(n_groups)]
        n_children: Counter[int] = Counter()
        for parent in self.parents.tolist():
            n_children[parent] += 1
            paths.append(f"{paths[parent]}.{n_children[parent]}")
        return paths

    def leaves_of(self, memberships: Labels) -> list[list[str]]:
        """Return the paths of each document's narrowest topics, one for each of its groups."""
        paths = self.paths(memberships.shape[1] - len(self.parents))
        leaves = np.setdiff1d(np.arange(len(paths)), self.parents).tolist()
        leaves.sort(key=lambda topic: int(paths[topic].partition(".")[0]))
        names = np.array(paths, object)[leaves]
        return [names[own].tolist() for own in memberships[:, leaves]]


@dataclass(frozen=True, eq=False, kw_only=True)
class TopicModel:
    """All that is saved of a fitted `TextClusterer`."""

    passages: Passages  # these are cut out of a text before it is read
    vocabulary: WordList
    lead: float  # the extra weight of a text's first words
    embedding: Embedding
    groups: Groups
    names: list[str]
    tree: Tree
    placeholders: list[str]  # texts that are in no group

    def strengths(self, texts: Any) -> Array:
        """Return the strengths of strings or of an `Archive`, as documents × groups."""
        found = [self.groups.strengths(self.embed(batch)) for batch in read_in_batches(texts)]
        return np.vstack([np.zeros((0, len(self.names))), *found])

    def embed(self, batch: TextBatch) -> Array:
        """Return the texts' vectors, which are 0 for placeholders and for texts without words."""
        batch = batch.without(self.passages)
        numbers = self.vocabulary.numbers(batch.words.spellings)
        counts = lead_weighted_counts(batch.words, numbers, len(self.vocabulary), self.lead)
        vectors = self.embedding.embed(batch.texts, lambda: counts)
        vectors[batch.words.lengths == 0] = 0  # an encoder has a vector even for no text
        if self.placeholders:
            vectors[_is_placeholder(batch.words, self.placeholders)] = 0
        return vectors


def placeholder_rows(archive: DistinctTexts, rows: Rows, copies: Array, content: WordList) -> Rows:
    """Return those of the `rows` that are placeholders. `copies` says how often each row occurs.

    A placeholder is short and repeats, and other texts hardly use its `content` words. The last
    condition spares a real answer that many people give, such as "too expensive".
    """
    usual = np.median(copies)
    lengths = archive.words.lengths[rows]
    is_candidate = (copies > usual) & (lengths > 0) & (lengths <= _MOST_PLACEHOLDER_WORDS)
    if not is_candidate.any():
        return rows[:0]
    is_content = content.numbers(archive.words.spellings) >= 0
    has_word = word_counts(archive.words, rows)[:, np.flatnonzero(is_content)] > 0
    other_uses = has_word[np.flatnonzero(~is_candidate)].sum(axis=0)
    candidate_words = has_word[np.flatnonzero(is_candidate)]
    own_copies = copies[is_candidate]

    is_frequent = own_copies >= _LEAST_COPIES * usual
    is_apart = candidate_words @ other_uses <= _MOST_OTHER_USES * own_copies
    says_nothing = candidate_words.sum(axis=1) == 0
    return rows[is_candidate][(is_frequent & is_apart) | says_nothing]


def _is_placeholder(words: Words, placeholders: list[str]) -> Array:
    """Tell for each text whether it has the same words as one of the placeholders."""
    known = Words.of(placeholders).fingerprints(np.arange(len(placeholders)))
    return np.isin(words.fingerprints(np.arange(len(words))), known)


def _scores(vectors: Array, coefficients: Array) -> Array:
    """Return the scores as documents × topics, the same to the last bit in a batch of any size.

    `regression.scores_of` is quicker, but BLAS rounds differently for different numbers of rows.
    """
    return np.einsum("ij,jk->ik", vectors, coefficients[:-1]) + coefficients[-1]
