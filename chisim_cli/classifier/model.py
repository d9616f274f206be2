"""A trained text classifier: arrays, and what it takes to apply them.

It imports little, so that `chisim predict` starts quickly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.quantification import HeldOutMargins
from chisim_cli.arrays import Array, Labels
from chisim_cli.classifier.calibration import Calibration, calibrate
from chisim_cli.classifier.cascade import Cascade
from chisim_cli.classifier.known_texts import KnownTexts
from chisim_cli.classifier.linear.model import Linear
from chisim_cli.classifier.novelty import Novelty, NoveltyScores, novelty_scores
from chisim_cli.features.archive import read_in_batches
from chisim_cli.features.batch import TextBatch
from chisim_cli.features.vectors.embedding import Embedding
from chisim_cli.features.views import Views, Vocabulary
from chisim_cli.features.words import Words
from chisim_cli.label_matrices import one_hot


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
    held_out: HeldOutMargins  # to correct class shares by
    known_texts: KnownTexts
    grammar_words: frozenset[str]  # never named as reasons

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
        probabilities = self.calibration.probabilities(scored.margins)
        chosen = self.calibration.chosen(scored.margins)
        disputed = self.known_texts.settle(scored.words, probabilities)
        chosen[disputed] = one_hot(probabilities[disputed].argmax(axis=1), len(self.classes))
        return Decisions(scored.margins, probabilities, chosen)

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

    def recalibrated(self, texts: Any, labels: Labels) -> "TextModel":
        """With all that it learned from its folds learned from these held-out texts instead.

        Its labels stay as they are, so a threshold does too.
        """
        scored = list(self.score_batches(texts))
        margins = np.vstack([batch.margins for batch in scored])
        novelty = NoveltyScores(
            *map(np.concatenate, zip(*map(self.novelty_scores, scored), strict=True))
        )
        calibration = calibrate(margins, labels, self.multilabel, self.calibration.may_be_empty)
        return replace(
            self,
            calibration=replace(calibration, threshold=self.calibration.threshold),
            novelty=Novelty.of_wording(novelty),
            no_class=Novelty.of_class(novelty),
            held_out=HeldOutMargins.of(margins, labels),
        )
