"""Strings in, overlapping groups out, in time linear in the documents. Not in the papers."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from chisim_cli.methods.clustering.first_groups import choose_number, first_groups
from chisim_cli.methods.clustering.okm import OverlappingKMeans
from chisim_cli.methods.clustering.topic_model import Groups, TopicModel
from chisim_cli.methods.kernels.topic_vectors import topic_vectors
from chisim_cli.methods.linalg import Array, row_blocks
from chisim_cli.parameters import Count, NonNegative, Share, check_parameters, parameters
from chisim_cli.text.embedding import Embedding, unit_rows
from chisim_cli.text.encoder import pinned
from chisim_cli.text.naming import name_of, telling_words
from chisim_cli.text.stop_words import function_words, listed_words, stop_words
from chisim_cli.text.views import Vocabulary, stressed_counts
from chisim_cli.text.words import Words, as_texts, batches, is_word
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)

MOST_GROUPS = 500
_MOST_WORDS = 50_000
_LEARNED_FROM = 10_000  # documents, for the word vectors and for OKM's prototypes
_ROUNDS, _RIDGE = 5, 0.3
_LEAST_SHARED = 0.3
_LEAST_RIDGE = 3  # or few documents are each learned by heart, and none overlaps


@parameters
class TextClusterer(BaseEstimator):
    """Overlapping topics of texts in any language: OKM on vectors from χ-Sim's word similarities.

    Parameters
    ----------
    n_clusters : the number of groups. None chooses it from the data, between 2 and 40.
    encoder : a sentence encoder to add, as for `TextClassifier`.
    stopwords : what to leave out of the texts: a language such as "french", a list of words,
        or "none". By default, the function words of the languages found in the texts.
    similarity : χ-Sim's share of a document's vector. LSA has the rest.
    spelling : the weight of runs of four characters, against that of the words.
    lead : the extra weight of a document's first words.
    encoder_weight : the weight of the encoder's vector, against that of the words'.
    dimensions : of χ-Sim's and of LSA's vectors, if there are three times as many documents.
    overlap_penalty : as in `OverlappingKMeans`.
    min_strength : the score needed to join a further group, as a share of its documents' median.
    random_state : seeds the samples and the starts.

    Attributes
    ----------
    memberships_ : documents × groups, bool, the largest group first. A text without known words
        is in none.
    strengths_ : documents × groups, from 0 to 1, and 0 outside the document's groups.
    names_, telling_words_ : each group's name, and the longer list that it is the start of.
    embedding_ : documents × dimensions.
    choice_ : without `n_clusters`, the `modularity` of each number tried, the `best` and `rivals`.
    """

    n_clusters: Count | None = None
    encoder: str | None = None
    stopwords: str | list[str] | None = None
    similarity: Share = 0.25
    spelling: NonNegative = 0.8
    lead: NonNegative = 3.0
    encoder_weight: NonNegative = 1.0
    dimensions: Count = 150
    overlap_penalty: NonNegative = 0.3
    min_strength: NonNegative = 0.5
    random_state: Any = 0

    def fit(self, X: Iterable[str], y: None = None) -> Self:
        """Find the groups. The texts' order changes nothing, and a repeated one counts once."""
        check_parameters(self)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        texts = as_texts(X)
        if (k := self.n_clusters or 1) > min(len(texts), MOST_GROUPS):
            limit = f"documents ({len(texts):,})" if k > len(texts) else f"the limit, {MOST_GROUPS}"
            raise ValueError(f"more clusters ({k:,}) than {limit}")
        _log.info("Reading words")
        words = Words.of(texts).alphabetical()
        firsts, copy_of = words.distinct()
        words, texts = words.select(firsts), [texts[i] for i in firsts]
        vocabulary = self._vocabulary(words)
        embedding, E = self._embed(words, texts, vocabulary, rng)
        known = E if E.any(axis=1).all() else E[E.any(axis=1)]
        if len(known) < k:
            raise ValueError(
                f"only {len(known)} different texts share words: too few for {k} groups"
            )

        self.choice_ = None if self.n_clusters else choose_number(known, rng)
        _log.info("Finding groups")
        groups = self._groups(known, self.choice_.best if self.choice_ else k, rng)
        placed = [groups.place(E[rows]) for rows in row_blocks(len(E), len(groups.typical))]
        members, strengths = map(np.vstack, zip(*placed, strict=True))
        order = np.argsort(-members[copy_of].sum(axis=0), kind="stable")
        members, strengths = members[:, order], strengths[:, order]
        groups = replace(
            groups,
            coefficients=groups.coefficients[:, order],
            typical=groups.typical[order],
            prototypes=groups.prototypes[order][:, order],
        )
        _log.info("Naming groups")
        self.telling_words_ = telling_words(texts, words, members, stop_words(self.stopwords or ()))
        names = [name_of(own) for own in self.telling_words_]
        self.model_ = TopicModel(vocabulary, float(self.lead), embedding, groups, names)
        self.memberships_, self.strengths_ = members[copy_of], strengths[copy_of]
        self.embedding_ = E[copy_of]
        return self

    def _vocabulary(self, words: Words) -> Vocabulary:
        """The commonest words."""
        dropped = stop_words(self.stopwords or ())
        counts = np.bincount(words.ids, minlength=len(words.spellings))
        if self.stopwords is None:
            counts *= ~function_words(counts, listed_words(words.spellings))
        counts *= np.array([is_word(x) and x not in dropped for x in words.spellings], bool)
        if not counts.any():
            raise ValueError("the texts have no words, but for numbers, letters and stop words")
        kept = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_WORDS)]
        none = np.zeros(0, np.int64)
        return Vocabulary([words.spellings[i] for i in np.sort(kept)], none, none)

    def _embed(
        self, words: Words, texts: list[str], vocabulary: Vocabulary, rng: np.random.Generator
    ) -> tuple[Embedding, Array]:
        _log.info("Learning word similarities")
        counts = stressed_counts(words, vocabulary, self.lead)
        sample = np.sort(rng.permutation(len(words))[:_LEARNED_FROM])
        dimensions = min(self.dimensions, max(len(words) // 3, self.n_clusters or 2))
        seed = int(rng.integers(2**31))
        lsa, alike = topic_vectors(
            counts[sample], vocabulary.words, self.spelling, dimensions, seed
        )
        shares = np.array(
            [1 - self.similarity, self.similarity, self.encoder_weight**2 * bool(self.encoder)]
        )
        embedding = Embedding(
            np.arange(len(lsa)), np.hstack([lsa, alike]), self.encoder and pinned(self.encoder),
            np.sqrt(shares / shares.sum()).tolist(), np.zeros(0), [lsa.shape[1]],
        )  # fmt: skip
        parts = embedding.parts(counts[sample], [texts[i] for i in sample])
        embedding = embedding.centered_on(parts, spared=1)

        def embed(rows: slice) -> Array:
            _log.info("Placing documents, %d of %d", rows.start, len(texts))
            return embedding.join(embedding.parts(counts[rows], texts[rows]))

        return embedding, np.vstack([*in_threads(embed, row_blocks(len(texts), 256))])

    def _groups(self, E: Array, k: int, rng: np.random.Generator) -> Groups:
        """Ridge regression carries the sample's groups to all documents, and sharpens them."""
        rows, nearest = first_groups(E, k, rng)
        regress, shares = _regression(E[rows]), nearest[:, None] == np.unique(nearest)
        for turn in range(_ROUNDS):
            coefficients = regress(shares)
            scores = E @ coefficients[:-1] + coefficients[-1]
            nearest, best = scores.argmax(axis=1), scores.max(axis=1, keepdims=True)
            # A document between two groups teaches both, or it would be pulled into one.
            shares = scores >= np.minimum(best, np.maximum(best / 2, _LEAST_SHARED))
            shares = shares / shares.sum(axis=1, keepdims=True)
            regress = regress if turn else _regression(E)
        used = np.unique(nearest)
        scores, coefficients = scores[:, used], coefficients[:, used]
        at, own = unit_rows(scores.clip(0)), [nearest == group for group in used]
        start = np.array([at[members].mean(axis=0) for members in own])
        okm = OverlappingKMeans(len(used), start, tol=1e-4, overlap_penalty=self.overlap_penalty)
        okm.fit(at[rng.permutation(len(at))[:_LEARNED_FROM]])
        typical = np.array([np.median(scores[members, i]) for i, members in enumerate(own)])
        return Groups(
            coefficients,
            typical,
            okm.cluster_centers_,
            float(self.overlap_penalty),
            float(self.min_strength),
        )

    @property
    def names_(self) -> list[str]:
        return self.model_.names

    def fit_predict(self, X: Iterable[str], y: None = None) -> Array:
        """The memberships of the texts."""
        return self.fit(X).memberships_

    def predict(self, X: Iterable[str]) -> Array:
        """The memberships of new texts."""
        return self.transform(X) > 0

    def transform(self, X: Iterable[str]) -> Array:
        """The strengths of new texts."""
        check_is_fitted(self)
        strengths = (self.model_.read(batch)[1] for batch in batches(as_texts(X)))
        return np.vstack([np.zeros((0, len(self.names_))), *strengths])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _regression(E: Array) -> Callable[[Array], Array]:
    """From targets for the rows of `E` to ridge coefficients, with the intercepts last."""
    mean, gram = E.mean(axis=0, dtype=float), (E.T @ E).astype(float)
    gram -= len(E) * np.outer(mean, mean)
    inverse = linalg.inv(gram + max(_LEAST_RIDGE, _RIDGE * len(E) / len(gram)) * np.eye(len(gram)))

    def coefficients(targets: Array) -> Array:
        found = inverse @ (E.T @ targets.astype(E.dtype) - np.outer(mean, targets.sum(axis=0)))
        return np.vstack([found, targets.mean(axis=0) - mean @ found]).astype(np.float32)

    return coefficients
