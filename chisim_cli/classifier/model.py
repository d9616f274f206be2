"""A trained text classifier: arrays, and what it takes to apply them.

It imports little, so that `chisim predict` starts quickly.

Asking the encoder only about the texts that SVMs of the words alone leave in doubt.

The bound is the model's own, so a text's answer does not depend on the other texts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.quantification import FEWEST_HELD_OUT, Evidence, Quantifier
from chisim_cli.base.arrays import Array, Csr, Labels, Rows, evenly_spaced, leads, one_hot
from chisim_cli.classifier.calibration import Calibration
from chisim_cli.classifier.memory import HeldOutTexts, KnownTexts, Provenance
from chisim_cli.classifier.novelty import Novelty, NoveltyScores, novelty_scores
from chisim_cli.features.archive import TextBatch, read_in_batches
from chisim_cli.features.vectors.embedding import Embedding
from chisim_cli.features.views import Views, Vocabulary
from chisim_cli.features.words import Words
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.native.kernels import call

_MOST_TYPICAL = 4000  # texts, by which shares are corrected

FEWEST_FOR_CASCADE = 1000  # texts, to measure so small a share as this:
_MOST_CHANGED = 0.003  # of the held-out texts, whose label may differ for the cascade


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredTexts:
    """Some texts' margins, with the steps to them, which reasons and flags need."""

    texts: Sequence[str]
    words: Words
    views: Views
    scales: Array  # documents × views
    margins: Array  # documents × classes


class Decisions(NamedTuple):
    """Each is documents × classes."""

    margins: Array
    probabilities: Array
    chosen: Labels


@dataclass(frozen=True, eq=False, kw_only=True)
class Linear:
    """One SVM for each class."""

    squared_weights: Array  # of the features
    view_weights: Array
    coefficients: Csr  # features × classes
    dense_coefficients: Array  # dimensions × classes
    intercepts: Array

    def margins(self, views: Views, dense: Array, scales: Array | None = None) -> Array:
        """Documents × classes, from their sparse views and dense rows."""
        if scales is None:
            scales = views.scales(self.squared_weights, self.view_weights)
        # Not by BLAS, whose sums depend on how many documents come together.
        from_dense = np.einsum("ij,jk->ik", dense, self.dense_coefficients)
        margins = (from_dense + self.intercepts).astype(np.float32, order="C")
        call("add_margins", views, scales, self.coefficients, len(self.intercepts), out=[margins])
        return margins.astype(float)


@dataclass(frozen=True, eq=False)
class Cascade:
    of_words: Linear  # its features are weighted as those of the SVMs that have the encoder
    least_lead: float  # of its best class over the second, to do without the encoder

    @classmethod
    def fit(cls, of_words: Linear, by_words: Array, margins: Array) -> "Cascade | None":
        """From held-out texts × classes, by the words alone and with the encoder too.

        None if the texts are too few, or if it would spare few of them.
        """
        if len(margins) < FEWEST_FOR_CASCADE:
            return None
        lead = leads(by_words)
        surest_first = np.argsort(-lead, kind="stable")
        is_changed = by_words.argmax(axis=1) != margins.argmax(axis=1)
        sure = surest_first[is_changed[surest_first].cumsum() <= _MOST_CHANGED * len(margins)]
        return cls(of_words, float(lead[sure[-1]])) if len(sure) > len(margins) / 10 else None

    def is_sure(self, by_words: Array) -> Array:
        return leads(by_words) > self.least_lead


@dataclass(frozen=True, eq=False, kw_only=True)
class TextModel:
    classes: list[Any]
    labels_as_matrix: bool  # whether its labels were given as documents × classes
    vocabulary: Vocabulary
    embedding: Embedding
    linear: Linear
    cascade: Cascade | None
    calibration: Calibration
    novelty: Novelty  # for the flag
    no_class: Novelty  # for "none of these"
    held_out: HeldOutTexts
    typical_margins: Array  # of a sample of its archive; none if the held-out texts are one
    known_texts: KnownTexts
    grammar_words: frozenset[str]  # never named as reasons
    provenance: Provenance | None  # if its file records it

    @property
    def multilabel(self) -> bool:
        return self.calibration.multilabel

    def score_batches(self, texts: Any) -> Iterator[ScoredTexts]:
        """Any number of strings or an archive, a part at a time."""
        return map(self.score, read_in_batches(texts, row_size=len(self.classes)))

    def score(self, batch: TextBatch) -> ScoredTexts:
        texts, words = batch
        views = self.vocabulary.views(words).with_spelling_kept()
        scales = views.scales(self.linear.squared_weights, self.linear.view_weights)
        margins = self._margins(texts, views, scales)
        return ScoredTexts(texts=texts, words=words, views=views, scales=scales, margins=margins)

    def _margins(self, texts: Sequence[str], views: Views, scales: Array) -> Array:
        if self.cascade is None:
            dense = self.embedding.embed(texts, views.known_words)
            return self.linear.margins(views, dense, scales)
        of_words, of_encoder = (Embedding([part]) for part in self.embedding.parts)
        dense = of_words.embed(texts, views.known_words)
        margins = self.cascade.of_words.margins(views, dense, scales)
        doubtful = np.flatnonzero(~self.cascade.is_sure(margins))
        if len(doubtful):
            vectors = of_encoder.embed([texts[row] for row in doubtful.tolist()], views.known_words)
            dense = np.hstack([dense[doubtful], vectors])
            margins[doubtful] = self.linear.margins(views.select(doubtful), dense, scales[doubtful])
        return margins

    def decide(self, scored: ScoredTexts) -> Decisions:
        probabilities = self.calibration.probabilities(self._modest_margins(scored))
        chosen = self.calibration.chosen(scored.margins)
        disputed = self.known_texts.settle(scored.words, probabilities)
        chosen[disputed] = one_hot(probabilities[disputed].argmax(axis=1), len(self.classes))
        return Decisions(scored.margins, probabilities, chosen)

    def _modest_margins(self, scored: ScoredTexts) -> Array:
        """A text learned as a guess gets its held-out margins, in its classes' own order."""
        if not self.held_out.has_guesses:
            return scored.margins
        found = self.held_out.find(scored.words.fingerprints())
        rows = np.flatnonzero((found >= 0) & self.held_out.is_guessed[found])
        order = np.argsort(-scored.margins[rows], axis=1, kind="stable")
        margins = scored.margins.copy()
        margins[rows[:, None], order] = -np.sort(-self.held_out.margins[found[rows]], axis=1)
        return margins

    def unseen_margins(self, scored: ScoredTexts) -> Array:
        """As if it had learned from none of the texts, as far as its folds held them out."""
        found = self.held_out.find(scored.words.fingerprints())
        margins = scored.margins.copy()
        margins[found >= 0] = self.held_out.margins[found[found >= 0]]
        return margins

    def knows_by_heart(self, words: Words) -> Array:
        """Whether it may have learned each text's label, and has no held-out margins for it."""
        was_seen = self.known_texts.were_seen(words) | (not self.known_texts.is_recorded)
        return was_seen & (self.held_out.find(words.fingerprints()) < 0)

    @property
    def archive_margins(self) -> Array:
        """Of a sample of the texts that it was trained among, as if it had not seen them."""
        margins = self.typical_margins if len(self.typical_margins) else self.held_out.margins
        return margins[evenly_spaced(len(margins), at_most=_MOST_TYPICAL)]

    def quantifier(self) -> Quantifier | None:
        """None if too few labels were held out."""
        held_out = self.held_out
        if (~held_out.is_guessed).sum() < FEWEST_HELD_OUT:
            return None
        is_fair = np.isin(held_out.drawn, ("", RANDOM))
        evidence = Evidence(
            typical=self.calibration.probabilities(self.archive_margins.astype(float)),
            probabilities=self.calibration.probabilities(held_out.margins[is_fair].astype(float)),
            labels=held_out.labels[is_fair],
            n_labelled=held_out.labels.sum(axis=0),
        )
        return Quantifier(evidence, self.multilabel)

    def decisions(self, texts: Any) -> Decisions:
        """For any number of strings or an archive."""
        none = np.zeros((0, len(self.classes)))
        found = [Decisions(none, none, none.astype(bool))]
        found += map(self.decide, self.score_batches(texts))
        return Decisions(*map(np.vstack, zip(*found, strict=True)))

    def margins(self, texts: Any) -> Array:
        """The same, but only the margins."""
        found = [scored.margins for scored in self.score_batches(texts)]
        return np.vstack([np.zeros((0, len(self.classes))), *found])

    def novelty_scores(self, scored: ScoredTexts) -> NoveltyScores:
        return novelty_scores(scored.views, self.linear.squared_weights, scored.margins)


class Features(NamedTuple):
    """Some documents, weighted so that each has length 1."""

    views: Views
    view_weights: Array
    dense: Array  # documents × dimensions

    def select(self, documents: Rows) -> "Features":
        return Features(self.views.select(documents), self.view_weights, self.dense[documents])
