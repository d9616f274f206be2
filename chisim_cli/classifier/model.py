"""A trained text classifier: arrays, and what it takes to apply them.

It imports little, so that `chisim predict` starts quickly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.shares import Reference
from chisim_cli.arrays import Array, Labels
from chisim_cli.classifier.calibration import Calibration
from chisim_cli.classifier.known_texts import KnownTexts
from chisim_cli.classifier.linear.model import Linear
from chisim_cli.classifier.novelty import Novelty, novelty_scores
from chisim_cli.features.archive import read_in_batches
from chisim_cli.features.vectors.embedding import Embedding
from chisim_cli.features.views import Views, Vocabulary
from chisim_cli.features.words import Words
from chisim_cli.files.markup import visible_text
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
    calibration: Calibration
    novelty: Novelty  # for the flag
    no_class: Novelty  # for "none of these"
    reference: Reference
    known_texts: KnownTexts
    grammar_words: frozenset[str] | None  # never named as reasons; version 1 names any token

    @property
    def multilabel(self) -> bool:
        return self.calibration.multilabel

    def batches(self, texts: Any) -> Iterator[tuple[list[str], Words]]:
        """Strings or an archive, in the parts that `score` takes."""
        return read_in_batches(texts, self.vocabulary, len(self.classes))

    def score(self, texts: Sequence[str], words: Words | None = None) -> ScoredTexts:
        if words is None:
            texts = list(map(visible_text, texts))
            words = Words.of(texts, self.vocabulary.is_folded)
        views = self.vocabulary.views(words).with_spelling_kept()
        scales = views.scales(self.linear.squared_weights, self.linear.view_weights)
        margins = self.linear.margins(views, self.embedding.embed(views.known_words, texts), scales)
        return ScoredTexts(texts=texts, words=words, views=views, scales=scales, margins=margins)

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
        found += [self.decide(self.score(*batch)) for batch in self.batches(texts)]
        return Decisions(*map(np.vstack, zip(*found, strict=True)))

    def margins(self, texts: Any) -> Array:
        """The same, but only the margins."""
        found = [self.score(*batch).margins for batch in self.batches(texts)]
        return np.vstack([np.zeros((0, len(self.classes))), *found])

    def novelty_scores(self, scored: ScoredTexts) -> Array:
        return novelty_scores(scored.views, self.linear.squared_weights, scored.margins)
