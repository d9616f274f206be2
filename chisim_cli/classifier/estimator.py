"""Strings in, labels out. Not in the papers.

It follows scikit-learn's conventions without importing it, which takes longer than a small job.
The public class, in apply/estimators.py, adds scikit-learn's base classes.
"""

from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np

from chisim_cli.analysis.shares import Reference
from chisim_cli.arrays import Array, random_state_of
from chisim_cli.classifier.calibration import calibrate
from chisim_cli.classifier.examples import Examples, read_examples
from chisim_cli.classifier.inputs import ViewSettings, build_inputs
from chisim_cli.classifier.known_texts import KnownTexts
from chisim_cli.classifier.linear.svms import SvmSettings
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.novelty import Novelty
from chisim_cli.classifier.out_of_fold import train_and_hold_out
from chisim_cli.classifier.pseudo_labels import LabelTeacher, NameTeacher
from chisim_cli.classifier.reasons import top_words
from chisim_cli.classifier.seeds import Spreading
from chisim_cli.features.class_names import Classes
from chisim_cli.features.encoders.files import pinned
from chisim_cli.features.vectors.text_space import SpaceSettings
from chisim_cli.parameters import (
    Count,
    Folds,
    NonNegative,
    Positive,
    check_parameters,
    parameter_types,
    parameters,
)


@parameters
class TextClassifier:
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
    prune : a coefficient is dropped if its size, times the root of the number of texts that have
        its feature, is less. Below 10,000 texts the bound shrinks in proportion. 0 keeps them all,
        at full precision.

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
    prune: NonNegative = 0.1

    is_multilabel_classifier = True

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        own_class: type = type(self)
        return {name: getattr(self, name) for name in parameter_types(own_class)}

    def set_params(self, **parameters: Any) -> Self:
        for name in parameters.keys() - self.get_params().keys():
            raise ValueError(f"Invalid parameter {name!r} for {type(self).__name__}")
        vars(self).update(parameters)
        return self

    def fit(
        self,
        X: Iterable[str],
        y: Any = None,
        unlabelled: Iterable[str] | None = None,
        groups: Any = None,
    ) -> Self:
        """Learn from texts, and from `unlabelled` ones which words are alike.

        `y` has a label or a list of labels for each text, or is documents × classes of 0 and 1.
        A text whose label is None, "" or [] counts as unlabelled, and so does a row of −1. A row of
        0 means that no label applies, and the model may then answer with none. Here and in the
        other methods, the texts may be an `Archive`. Texts with equal `groups`, such as those of
        one author, stay on one side of the calibration folds.
        """
        check_parameters(self)
        seed = self._seed()
        svm_settings = self._svm_settings(seed)
        views = self._view_settings(seed)

        examples = read_examples(X, y, unlabelled=unlabelled, groups=groups, named=self.classes)
        teacher = self._teacher(examples, views)
        inputs = build_inputs(examples, teacher, views)
        linear, held_out = train_and_hold_out(
            examples, teacher, inputs, svm_settings, self.calibration_folds
        )
        calibration = calibrate(
            held_out.margins, held_out.labels, examples.multilabel, examples.may_be_empty
        )
        fingerprints = examples.archive.words.fingerprints(examples.rows)

        self.model_ = TextModel(
            classes=examples.classes,
            labels_as_matrix=examples.labels_as_matrix,
            vocabulary=inputs.vocabulary,
            embedding=inputs.embedding,
            linear=linear,
            calibration=calibration,
            novelty=Novelty.of_wording(held_out.novelty_scores),
            no_class=Novelty.of_class(held_out.novelty_scores),
            reference=Reference.of(held_out.margins, held_out.labels),
            known_texts=KnownTexts.of(fingerprints, examples.votes, examples.multilabel),
            grammar_words=examples.archive.grammar_words,
        )
        return self

    def _teacher(self, examples: Examples, views: ViewSettings) -> LabelTeacher:
        if not examples.class_texts:
            return LabelTeacher(examples)
        return NameTeacher(examples, self._space_settings(views), self.spreading)

    def space_settings(self) -> SpaceSettings:
        """Those of the space in which it spreads class names, so that others can share that."""
        return self._space_settings(self._view_settings(self._seed()))

    def _space_settings(self, views: ViewSettings) -> SpaceSettings:
        with_chisim = self.similarity != 0
        return SpaceSettings(with_chisim=with_chisim, encoder=views.encoder, seed=views.seed)

    def _seed(self) -> int:
        return random_state_of(self.random_state).randint(2**31)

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
            C=self.C,
            log_ratio_power=self.log_ratio_power,
            prune=self.prune,
            tol=float(self.tol),
            seed=seed,
        )

    @property
    def classes_(self) -> Array:
        return np.array(self.model_.classes)

    @property
    def calibrated_(self) -> bool:
        return self.model_.calibration.is_learned

    def decision_function(self, X: Iterable[str]) -> Array:
        """Documents × classes. With one label of two, one margin each: positive for the second."""
        self._require_fitted()
        margins = self.model_.margins(X)
        if margins.shape[1] == 2 and not self.model_.multilabel:
            return (margins[:, 1] - margins[:, 0]) / 2
        return margins

    def predict_proba(self, X: Iterable[str]) -> Array:
        """Documents × classes, calibrated on held-out folds. With one label each, rows sum to 1."""
        self._require_fitted()
        return self.model_.decisions(X).probabilities

    def predict(self, X: Iterable[str]) -> Any:
        """Labels in the form that `fit` got them."""
        self._require_fitted()
        classes = self.classes_
        chosen = self.model_.decisions(X).chosen
        if not self.model_.multilabel:
            return classes[chosen.argmax(axis=1)]
        if self.model_.labels_as_matrix:
            return chosen.astype(int)
        return [classes[own].tolist() for own in chosen]

    def explain(self, X: Iterable[str], top: int = 5) -> list[list[tuple[str, float]]]:
        """For each text, the words that speak most for its best label, and what each adds to it."""
        self._require_fitted()
        reasons = []
        for batch in self.model_.batches(X):
            scored = self.model_.score(*batch)
            best = self.model_.decide(scored).probabilities.argmax(axis=1)
            words, added = top_words(self.model_, scored, best, top)
            reasons += [list(zip(*own, strict=True)) for own in zip(words, added, strict=True)]
        return reasons

    def _require_fitted(self) -> None:
        if not hasattr(self, "model_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet.")
