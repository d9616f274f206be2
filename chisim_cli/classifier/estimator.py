"""Strings in, labels out. Not in the papers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any, Literal, Self

import numpy as np

from chisim_cli.analysis.choosing import Adviser
from chisim_cli.analysis.intervals import score_with_interval
from chisim_cli.base.arrays import Array, Rows, evenly_spaced, random_state_of
from chisim_cli.base.parameters import (
    Count,
    Folds,
    NonNegative,
    Positive,
    check_parameters,
    parameters,
)
from chisim_cli.classifier.calibration import Calibration, calibrate, fit_to_calibrate
from chisim_cli.classifier.encoder_weight import (
    USUAL_WEIGHT,
    why_no_encoder,
    with_best_encoder_weight,
)
from chisim_cli.classifier.examples import Examples, read_examples
from chisim_cli.classifier.inputs import ViewSettings, build_inputs
from chisim_cli.classifier.memory import (
    GUESSED,
    OF_FOLDS,
    OF_RANDOM_SAMPLE,
    HeldOutTexts,
    KnownTexts,
    Provenance,
)
from chisim_cli.classifier.model import FEWEST_FOR_CASCADE, TextModel
from chisim_cli.classifier.model_file import CLASSIFIER_FORMAT
from chisim_cli.classifier.novelty import Novelty, NoveltyScores
from chisim_cli.classifier.out_of_fold import (
    OutOfFold,
    draw_folds,
    fit_with_cascade,
    fit_with_folds,
    most_per_fold,
)
from chisim_cli.classifier.pseudo_labels import (
    PseudoLabelling,
    Spreading,
    Supervision,
    shares_from_names,
)
from chisim_cli.classifier.reasons import top_words
from chisim_cli.classifier.svms import SvmSettings
from chisim_cli.features.archive import Archive
from chisim_cli.features.class_names import Classes, class_text, described
from chisim_cli.features.encoders.choice import AUTO, chosen_encoder
from chisim_cli.features.encoders.encoder import Encoder
from chisim_cli.features.text_estimator import TextEstimator
from chisim_cli.features.vectors.text_space import SpaceSettings
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, is_representative

_TYPICAL = 2000  # texts


@parameters
class TextClassifier(TextEstimator):
    """Linear SVMs on five views of a text in any language, one of them χ-Sim's word similarities.

    Parameters
    ----------
    encoder : a sentence encoder to add as a view. "auto" takes one for the texts' language, or none
        for long texts with many labels. None or "none" takes none. Any other is a Hugging Face
        repository (with @REVISION or not) or a folder, with an ONNX model or BERT's safetensors.
    C : the cost of errors. A class's own documents cost more if they are few.
    words, lead, pairs, spelling : the weights of the views of all words, the first 30, neighbouring
        words, and runs of four characters. 0 leaves a view out.
    similarity : the weight of χ-Sim's view. By default 1.6 times the square of the share of the
        documents that have no label: where all have one, it adds little. Half that with an encoder.
    encoder_weight : the weight of the encoder's view. By default 2, or less if held-out labels show
        that to be better, as for a language that it does not know.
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
    cascade : whether to skip the encoder for a new text whose words leave no doubt. It takes 1,000
        held-out labels, one for each text, to learn where that is.

    Attributes
    ----------
    classes_ : the labels, in the order of the columns of `predict_proba`.
    calibrated_ : whether any labelled texts could be held out to calibrate `predict_proba`.
    """

    encoder: str | None = AUTO
    C: Positive = 3.0
    words: NonNegative = 0.7
    lead: NonNegative = 0.7
    pairs: NonNegative = 0.7
    spelling: NonNegative = 1.0
    similarity: NonNegative | None = None
    encoder_weight: NonNegative | None = None
    dimensions: Count = 128
    log_ratio_power: NonNegative = 0.6
    tol: Positive = 0.05
    random_state: Any = 0
    calibration_folds: Folds | Literal[0] = 5
    classes: Classes | None = None
    spreading: Spreading = "neighbours"
    prune: NonNegative = 0.1
    cascade: bool = True

    _format = CLASSIFIER_FORMAT

    def fit(
        self,
        X: Iterable[str],
        y: Any = None,
        unlabelled: Iterable[str] | None = None,
        groups: Any = None,
        drawn: Any = None,
    ) -> Self:
        """Learn from texts, and from `unlabelled` ones which words are alike.

        `y` has a label or a list of labels for each text, or is documents × classes of 0 and 1.
        A text whose label is None, "" or [] counts as unlabelled, and so does a row of −1. A row of
        0 means that no label applies, and the model may then answer with none. Here and in the
        other methods, the texts may be an `Archive`. Texts with equal `groups`, such as those of
        one author, stay on one side of the calibration folds. `drawn` says of each text how it was
        picked for labelling: "random", "chosen", or "" if that is not known.
        """
        examples = self._examples(X, y, unlabelled, groups, drawn)
        self._fit(examples, self.calibration_folds, most_scored=0)
        return self

    def fit_out_of_fold(
        self,
        X: Iterable[str],
        y: Any,
        *,
        unlabelled: Iterable[str] | None = None,
        groups: Any = None,
        drawn: Any = None,
        folds: int | list[Rows],
        most_scored: int,
    ) -> OutOfFold:
        """As `fit`, but it goes on through all folds, and gives the margins of the held-out texts.

        `folds` is their number, or the rows of X that each holds out. The result has rows of X,
        up to `most_scored` of each fold.
        """
        examples = self._examples(X, y, unlabelled, groups, drawn)
        if not isinstance(folds, int):
            folds = [np.unique(examples.example_of[rows]) for rows in folds]
        found = self._fit(examples, folds, most_scored)
        place = np.full(len(examples.rows) + 1, -1)  # the last is for the unlabelled
        place[found.rows] = np.arange(len(found.rows))
        documents = np.flatnonzero(place[examples.example_of] >= 0)
        return found.select(place[examples.example_of[documents]])._replace(rows=documents)

    def _examples(self, X: Any, y: Any, unlabelled: Any, groups: Any, drawn: Any) -> Examples:
        check_parameters(self)
        return read_examples(
            X, y, unlabelled=unlabelled, groups=groups, drawn=drawn, named=self.classes
        )

    def _fit(self, examples: Examples, folds: int | list[Rows], most_scored: int) -> OutOfFold:
        """The stages, in order."""
        seed = self._seed()
        svms = self._svm_settings(seed)
        encoder = chosen_encoder(
            self.encoder, examples.archive, examples.class_texts, why_no_encoder(examples)
        )
        supervision = self._supervision(examples, self._space_settings(encoder, seed))
        inputs = build_inputs(examples, supervision, self._view_settings(encoder, seed))
        if encoder and self.encoder_weight is None:
            inputs = with_best_encoder_weight(inputs, examples, supervision, svms)

        def held_out_rows() -> list[Rows]:
            return draw_folds(examples, folds, seed) if isinstance(folds, int) else folds

        # Counting and confidence will ask for each text of an archive that is partly labelled.
        keeps_all = len(supervision.guessed) > 0 or any(examples.drawn)
        if keeps_all:
            most_scored = max(most_scored, most_per_fold(len(examples.classes)))

        cascade = None
        if inputs.embedding.encoder and self._may_cascade(examples):
            linear, out_of_fold, cascade = fit_with_cascade(
                inputs, supervision, svms, held_out_rows(), most_scored
            )
        else:
            linear, out_of_fold = fit_with_folds(
                inputs.features, supervision, svms, held_out_rows, most_scored
            )

        usable = out_of_fold if self.calibration_folds else out_of_fold.select(np.arange(0))
        calibrating = calibrating_texts(usable, examples)
        margins, labels = calibrating.margins, examples.labels[calibrating.rows]
        calibration = calibrate(margins, labels, examples.multilabel, examples.may_be_empty)
        novelty = NoveltyScores(calibrating.known_word_share, margins.max(axis=1))
        held_out = held_out_texts(usable if keeps_all else calibrating, examples, supervision)
        fingerprints = examples.archive.words.fingerprints(examples.rows)
        model = TextModel(
            classes=examples.classes,
            labels_as_matrix=examples.labels_as_matrix,
            vocabulary=inputs.vocabulary,
            embedding=inputs.embedding,
            linear=linear,
            cascade=cascade,
            calibration=calibration,
            novelty=Novelty.of_wording(novelty),
            no_class=Novelty.of_class(novelty),
            held_out=held_out,
            typical_margins=np.zeros((0, len(examples.classes)), np.float16),
            known_texts=KnownTexts.of(fingerprints, examples.votes, examples.multilabel),
            grammar_words=examples.archive.grammar_words,
            provenance=provenance_of(examples, held_out, calibration),
        )
        self.model_: TextModel = replace(model, typical_margins=typical_margins(model, examples))
        return out_of_fold.select(out_of_fold.rows < len(examples.rows))

    def _may_cascade(self, examples: Examples) -> bool:
        is_wanted = self.cascade and self.calibration_folds > 0
        return is_wanted and not examples.multilabel and len(examples.rows) >= FEWEST_FOR_CASCADE

    def _supervision(self, examples: Examples, space: SpaceSettings) -> Supervision:
        if not examples.class_texts:
            return Supervision(examples)
        return PseudoLabelling(examples, space, self.spreading)

    def adviser(self, archive: Archive) -> Adviser:
        """For choosing what to label, in the space in which this classifier spreads class names."""
        descriptions = described(self.classes, fewest=1) if self.classes else {}
        class_texts = [class_text(*item) for item in descriptions.items()]
        encoder = chosen_encoder(self.encoder, archive.distinct, class_texts, why_none=None)
        space = archive.distinct.space(np.arange(0), self._space_settings(encoder, self._seed()))
        return Adviser(space, partial(shares_from_names, space, how="neighbours"))

    def _space_settings(self, encoder: Encoder | None, seed: int) -> SpaceSettings:
        return SpaceSettings(with_chisim=self.similarity != 0, encoder=encoder, seed=seed)

    def _seed(self) -> int:
        return random_state_of(self.random_state).randint(2**31)

    def _view_settings(self, encoder: Encoder | None, seed: int) -> ViewSettings:
        return ViewSettings(
            sparse_weights=(self.words, self.lead, self.pairs, self.spelling),
            similarity=self.similarity,
            encoder=encoder,
            encoder_weight=USUAL_WEIGHT if self.encoder_weight is None else self.encoder_weight,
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
        for scored in self.model_.score_batches(X):
            best = self.model_.decide(scored).probabilities.argmax(axis=1)
            words, added = top_words(self.model_, scored, best, top)
            reasons += [list(zip(*own, strict=True)) for own in zip(words, added, strict=True)]
        return reasons

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """The accuracy, as for any of scikit-learn's classifiers."""
        from sklearn.metrics import accuracy_score

        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_label=True)
        return tags


def calibrating_texts(found: OutOfFold, examples: Examples) -> OutOfFold:
    labelled = found.select(found.rows < len(examples.rows))
    drawn = examples.drawn[labelled.rows]
    if RANDOM in drawn and CHOSEN in drawn:
        return labelled.select(fit_to_calibrate(drawn, order=labelled.rows))
    return labelled.select(labelled.is_calibrating)


def held_out_texts(found: OutOfFold, examples: Examples, supervision: Supervision) -> HeldOutTexts:
    n_guessed = len(supervision.guessed)
    labels = np.pad(examples.labels, [(0, n_guessed), (0, 0)])
    drawn = np.append(examples.drawn, np.full(n_guessed, GUESSED, object))
    rows = supervision.rows[supervision.positions[found.rows]]
    fingerprints = examples.archive.words.fingerprints(rows)
    return HeldOutTexts.of(fingerprints, found.margins, labels[found.rows], drawn[found.rows])


def typical_margins(model: TextModel, examples: Examples) -> Array:
    """Of a sample of all the texts, where the held-out ones were chosen and so are none."""
    rows = np.union1d(examples.rows, examples.unlabelled_rows)
    is_needed = CHOSEN in model.held_out.drawn and len(examples.unlabelled_rows)
    sample = rows[evenly_spaced(len(rows), at_most=_TYPICAL)] if is_needed else rows[:0]
    batches = model.score_batches([examples.archive.texts[row] for row in sample])
    margins = [model.unseen_margins(scored) for scored in batches]
    return np.vstack([model.typical_margins, *margins]).astype(np.float16)


def provenance_of(
    examples: Examples, held_out: HeldOutTexts, calibration: Calibration
) -> Provenance:
    tested = is_representative(held_out.drawn)
    score = None
    if tested.any():
        given = calibration.chosen(held_out.margins[tested])
        score = score_with_interval(held_out.labels[tested], given, examples.multilabel)
    counts = Counter(examples.drawn)
    return Provenance(
        chisim_version=version("chisim"),
        n_random=counts[RANDOM],
        n_chosen=counts[CHOSEN],
        n_unlabelled=len(examples.unlabelled_rows),
        has_class_names=bool(examples.class_texts),
        score=score,
        scored_on=OF_FOLDS if "" in held_out.drawn[tested] else OF_RANDOM_SAMPLE,
    )
