"""Strings in, labels out. Not in the papers."""

from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from chisim_cli.arrays import Array
from chisim_cli.encoders.files import pinned
from chisim_cli.models.classifier.calibration import calibrate
from chisim_cli.models.classifier.class_names import Classes
from chisim_cli.models.classifier.examples import Examples, read_examples
from chisim_cli.models.classifier.held_out import held_out_margins
from chisim_cli.models.classifier.inputs import ViewSettings, build_inputs
from chisim_cli.models.classifier.known_texts import KnownTexts
from chisim_cli.models.classifier.model import TextModel
from chisim_cli.models.classifier.novelty import Novelty
from chisim_cli.models.classifier.reasons import top_words
from chisim_cli.models.classifier.seeds import Spreading
from chisim_cli.models.classifier.svms import SvmSettings, train_svms
from chisim_cli.models.classifier.teachers import LabelTeacher, NameTeacher
from chisim_cli.models.reading.archive import read_in_batches
from chisim_cli.models.reading.text_space import SpaceSettings
from chisim_cli.parameters import Count, Folds, NonNegative, Positive, check_parameters, parameters


@parameters
class TextClassifier(ClassifierMixin, BaseEstimator):
    """Linear SVMs on five views of a text in any language, one of them χ-Sim's word similarities.

    Parameters
    ----------
    encoder : a sentence encoder to add as a view, such as "all-MiniLM-L6-v2": a Hugging Face
        repository (with @REVISION or not) or a folder, that has an ONNX model.
    C : the cost of errors. A class's own documents cost more if they are few.
    words, lead, pairs, spelling : the weights of the views of all words, the first 30, neighbouring
        words, and runs of four characters. 0 leaves a view out.
    similarity : the weight of χ-Sim's view. By default 1.6 times the square of the share of the
        documents that have no label: where all have one, it adds little.
    encoder_weight : the weight of the encoder's view.
    dimensions : the length of χ-Sim's word vectors.
    log_ratio_power : the exponent of each feature's naive Bayes log-ratio. 0 leaves only its IDF.
    tol : the solver stops when the root mean square of each class's projected gradients is less.
    random_state : seeds the word vectors, the folds and the solver.
    calibration_folds : the held-out folds that confidence is learned on. 0 saves their time, and
        leaves it uncalibrated.
    classes : the classes' names, or a dict from each name to a description. With them it also
        learns from the names and the unlabelled texts, and needs no labels at all.
    spreading : how names reach the unlabelled texts: over each text's "neighbours", through the
        words as χ-Sim's "class_columns" do, or "none" for just the nearest name.

    Attributes
    ----------
    classes_ : the labels, in the order of the columns of `predict_proba`.
    calibrated_ : whether any labelled texts could be held out to calibrate `predict_proba`.
    """

    encoder: str | None = None
    C: Positive = 3.0
    words: NonNegative = 0.7
    lead: NonNegative = 0.7
    pairs: NonNegative = 0.7
    spelling: NonNegative = 1.0
    similarity: NonNegative | None = None
    encoder_weight: NonNegative = 1.5
    dimensions: Count = 128
    log_ratio_power: NonNegative = 0.6
    tol: Positive = 0.05
    random_state: Any = 0
    calibration_folds: Folds | Literal[0] = 5
    classes: Classes | None = None
    spreading: Spreading = "neighbours"

    def fit(
        self,
        X: Iterable[str],
        y: Any = None,
        unlabelled: Iterable[str] | None = None,
        groups: Any = None,
    ) -> Self:
        """Learn from texts, and from `unlabelled` ones which words are alike.

        `y` has a label or a list of labels for each text, or is documents × classes of 0 and 1.
        A text whose label is None, "" or [] counts as unlabelled. Here and in the other methods,
        the texts may be an `Archive`. Texts with equal `groups`, such as those of one author, stay
        on one side of the calibration folds.
        """
        check_parameters(self)
        seed = check_random_state(self.random_state).randint(2**31)
        svm_settings = self._svm_settings(seed)
        views = self._view_settings(seed)

        examples = read_examples(X, y, unlabelled=unlabelled, groups=groups, named=self.classes)
        teacher = self._teacher(examples, views)
        inputs = build_inputs(examples, teacher, views)
        held_out = held_out_margins(examples, teacher, inputs, svm_settings, self.calibration_folds)
        calibration = calibrate(held_out.margins, held_out.labels, examples.multilabel)
        novelty = Novelty.learn(held_out.novelty_scores)
        linear = train_svms(inputs, teacher.lesson(np.arange(len(examples.rows))), svm_settings)

        self.model_ = TextModel(
            classes=examples.classes,
            labels_as_matrix=examples.labels_as_matrix,
            vocabulary=inputs.vocabulary,
            embedding=inputs.embedding,
            linear=linear,
            calibration=calibration,
            novelty=novelty,
            known_texts=KnownTexts.of(examples.words, examples.votes, examples.multilabel),
        )
        return self

    def _teacher(self, examples: Examples, views: ViewSettings) -> LabelTeacher:
        if not examples.class_texts:
            return LabelTeacher(examples)
        space = SpaceSettings(
            with_chisim=self.similarity != 0, encoder=views.encoder, seed=views.seed
        )
        return NameTeacher(examples, space, self.spreading)

    def _view_settings(self, seed: int) -> ViewSettings:
        return ViewSettings(
            sparse_weights=(self.words, self.lead, self.pairs, self.spelling),
            similarity=self.similarity,
            encoder=pinned(self.encoder) if self.encoder else None,
            encoder_weight=self.encoder_weight,
            dimensions=self.dimensions,
            seed=seed,
        )

    def _svm_settings(self, seed: int) -> SvmSettings:
        return SvmSettings(
            C=self.C, log_ratio_power=self.log_ratio_power, tol=float(self.tol), seed=seed
        )

    @property
    def classes_(self) -> Array:
        return np.array(self.model_.classes)

    @property
    def calibrated_(self) -> bool:
        return self.model_.calibration.is_learned

    def decision_function(self, X: Iterable[str]) -> Array:
        """Documents × classes. With one label of two, one margin each: positive for the second."""
        check_is_fitted(self)
        margins = self.model_.decisions(X).margins
        if margins.shape[1] == 2 and not self.model_.multilabel:
            return (margins[:, 1] - margins[:, 0]) / 2
        return margins

    def predict_proba(self, X: Iterable[str]) -> Array:
        """Documents × classes, calibrated on held-out folds. With one label each, rows sum to 1."""
        check_is_fitted(self)
        return self.model_.decisions(X).probabilities

    def predict(self, X: Iterable[str]) -> Any:
        """Labels in the form that `fit` got them."""
        check_is_fitted(self)
        classes = self.classes_
        chosen = self.model_.decisions(X).chosen
        if not self.model_.multilabel:
            return classes[chosen.argmax(axis=1)]
        if self.model_.labels_as_matrix:
            return chosen.astype(int)
        return [classes[own].tolist() for own in chosen]

    def explain(self, X: Iterable[str], top: int = 5) -> list[list[tuple[str, float]]]:
        """For each text, the words that speak most for its best label, and what each adds to it."""
        check_is_fitted(self)
        reasons = []
        for batch in read_in_batches(X):
            scored = self.model_.score(*batch)
            best = self.model_.decide(scored).probabilities.argmax(axis=1)
            reasons += top_words(self.model_, scored, best, top)
        return reasons

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.classifier_tags.multi_label = True
        tags.input_tags.two_d_array = False
        return tags
