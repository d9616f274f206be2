"""A trained text classifier: its arrays, and the code that applies them to new texts.

This module imports none of the code for training, so that `chisim predict` starts quickly.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.quantification import FEWEST_HELD_OUT, Evidence, Quantifier
from chisim_cli.base.arrays import Array, Csr, Labels, one_hot
from chisim_cli.classifier.calibration import Calibration
from chisim_cli.classifier.memory import Provenance, TrainingMemory
from chisim_cli.classifier.novelty import Novelty, NoveltyScores, novelty_scores
from chisim_cli.features.archive import TextBatch, read_in_batches
from chisim_cli.features.passages import Passages
from chisim_cli.features.vectors.embedding import Embedding
from chisim_cli.features.views import Views, Vocabulary
from chisim_cli.features.words import Words
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.native.kernels import call


@dataclass(frozen=True, eq=False, kw_only=True)
class TextModel:
    """Everything that training has learned. A model file holds exactly this."""

    classes: list[Any]
    labels_as_matrix: bool  # whether its labels were given as documents × classes
    passages: Passages  # these are cut out of a text before it is read
    vocabulary: Vocabulary
    embedding: Embedding
    linear: Linear  # the SVMs that see all features; they are the student's teacher
    student: Student | None
    calibration: Calibration
    novelty: Novelty  # finds the texts to flag as unlike the training documents
    no_class: Novelty  # finds the texts to answer with "none of these"
    memory: TrainingMemory
    grammar_words: frozenset[str]  # words such as "the", which are never named as reasons
    provenance: Provenance

    @property
    def multilabel(self) -> bool:
        return self.calibration.multilabel

    @property
    def reader(self) -> Linear:
        """Return the SVMs that read every text. Reasons and known words are theirs."""
        return self.student.linear if self.student else self.linear

    def score_batches(self, texts: Any) -> Iterator[ScoredTexts]:
        """Yield the margins of any number of strings or of an archive, a batch at a time."""
        return map(self.score, read_in_batches(texts, row_size=len(self.classes)))

    def score(self, batch: TextBatch) -> ScoredTexts:
        """Return the margins of one batch of texts."""
        batch = batch.without(self.passages)
        texts, words = batch.texts, batch.words
        views = self.vocabulary.views(words).with_spelling_kept()
        scales = views.scales(self.reader.squared_weights, self.reader.view_weights)
        margins = self._margins(texts, views, scales)
        return ScoredTexts(texts=texts, words=words, views=views, scales=scales, margins=margins)

    def _margins(self, texts: Sequence[str], views: Views, scales: Array) -> Array:
        """Return texts × classes. With a student, only the doubtful texts are encoded."""
        if self.student is None:
            dense = self.embedding.embed(texts, views.known_words)
            return self.linear.margins(views, dense, scales)
        of_words, of_encoder = (Embedding([part]) for part in self.embedding.parts)
        dense = of_words.embed(texts, views.known_words)
        margins = self.student.linear.margins(views, dense, scales)
        doubtful = np.flatnonzero(self.calibration.leads(margins) <= self.student.least_lead)
        if len(doubtful):
            vectors = of_encoder.embed([texts[row] for row in doubtful.tolist()], views.known_words)
            dense = np.hstack([dense[doubtful], vectors])
            margins[doubtful] = self.linear.margins(views.select(doubtful), dense)
        return margins

    def decide(self, scored: ScoredTexts) -> Decisions:
        """Turn a batch's margins into probabilities and labels."""
        modest = self.memory.margins_for_confidence(scored.words, scored.margins)
        probabilities = self.calibration.probabilities(modest)
        predicted = self.calibration.predicted(scored.margins)
        disputed = self.memory.settle_disputes(scored.words, probabilities)
        predicted[disputed] = one_hot(probabilities[disputed].argmax(axis=1), len(self.classes))
        return Decisions(self.calibration.boosted(scored.margins), probabilities, predicted)

    def unseen_margins(self, scored: ScoredTexts) -> Array:
        """Return the margins, but for a training text those from the fold that held it out."""
        return self.memory.unseen_margins(scored.words, scored.margins)

    def quantifier(self) -> Quantifier | None:
        """Return what corrects the class shares of a new batch, or None for too few labels."""
        held_out = self.memory.held_out
        if self.memory.n_held_out_labels < FEWEST_HELD_OUT:
            return None
        # Chosen texts are the hardest and guessed ones have no label, so neither shows its errors.
        is_fair = np.isin(held_out.drawn, ("", RANDOM))
        evidence = Evidence(
            typical=self.calibration.probabilities(self.memory.archive_margins.astype(float)),
            probabilities=self.calibration.probabilities(held_out.margins[is_fair].astype(float)),
            labels=held_out.labels[is_fair],
            n_labelled=held_out.labels.sum(axis=0),
        )
        return Quantifier(evidence, self.multilabel, self.provenance.unanswered_share)

    def decisions(self, texts: Any) -> Decisions:
        """Return the decisions for any number of strings, or for an archive."""
        none = np.zeros((0, len(self.classes)))
        found = [Decisions(none, none, none.astype(bool))]
        found += map(self.decide, self.score_batches(texts))
        return Decisions(*map(np.vstack, zip(*found, strict=True)))

    def margins(self, texts: Any) -> Array:
        """Return the boosted margins of any number of strings, or of an archive."""
        found = [self.calibration.boosted(scored.margins) for scored in self.score_batches(texts)]
        return np.vstack([np.zeros((0, len(self.classes))), *found])

    def novelty_scores(self, scored: ScoredTexts) -> NoveltyScores:
        return novelty_scores(scored.views, self.reader.squared_weights, scored.margins)


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredTexts:
    """A batch's margins, with the intermediate results that reasons and flags need."""

    texts: Sequence[str]
    words: Words
    views: Views
    scales: Array  # documents × views: the factor that gives each view its weighted length
    margins: Array  # documents × classes


class Decisions(NamedTuple):
    """A model's answers. Each array is documents × classes."""

    margins: Array  # with the rare classes' boost
    probabilities: Array
    predicted: Labels

    @property
    def best(self) -> Array:
        """Return the position of each document's best predicted class, or else of its best one."""
        among_predicted = np.where(self.predicted, self.margins, -np.inf).argmax(axis=1)
        return np.where(self.predicted.any(axis=1), among_predicted, self.margins.argmax(axis=1))


@dataclass(frozen=True, eq=False, kw_only=True)
class Linear:
    """One linear SVM for each class."""

    squared_weights: Array  # the square of each feature's weight; 0 if it was not learned from
    view_weights: Array  # the length that each sparse view of a document is scaled to
    coefficients: Csr  # features × classes
    dense_coefficients: Array  # dimensions × classes
    intercepts: Array

    def margins(self, views: Views, dense: Array, scales: Array | None = None) -> Array:
        """Return documents × classes, from the documents' sparse views and dense vectors."""
        if scales is None:
            scales = views.scales(self.squared_weights, self.view_weights)
        # `@` would call BLAS, whose rounding depends on how many documents come together.
        from_dense = np.einsum("ij,jk->ik", dense, self.dense_coefficients)
        margins = (from_dense + self.intercepts).astype(np.float32, order="C")
        call("add_margins", views, scales, self.coefficients, len(self.intercepts), out=[margins])
        return margins.astype(float)


class Student(NamedTuple):
    """SVMs without the encoder, which answer in their teacher's place wherever they are sure.

    How sure they must be is fixed in training, so a text's answer never depends on other texts.
    """

    linear: Linear
    least_lead: float  # a text is encoded unless its `Calibration.leads` is above this
