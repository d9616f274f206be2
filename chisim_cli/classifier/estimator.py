"""`TextClassifier`, the scikit-learn estimator that learns to label texts.

It is chisim's own method, and is in neither of the papers.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from typing import Any, Literal, Self

import numpy as np

from chisim_cli.analysis.choosing import Adviser
from chisim_cli.analysis.intervals import score_with_interval, with_raised_end
from chisim_cli.base.arrays import Array, Rows, evenly_spaced, random_state_of
from chisim_cli.base.parameters import (
    Count,
    Folds,
    NonNegative,
    Positive,
    check_parameters,
    parameters,
)
from chisim_cli.classifier.calibration import Calibration
from chisim_cli.classifier.examples import Examples, read_examples
from chisim_cli.classifier.inputs import Inputs, ViewSettings, build_inputs
from chisim_cli.classifier.memory import (
    GUESSED,
    OF_FOLDS,
    OF_RANDOM_SAMPLE,
    ORIGINS,
    HeldOutTexts,
    Provenance,
    TrainingMemory,
)
from chisim_cli.classifier.model import Linear, TextModel
from chisim_cli.classifier.model_file import CLASSIFIER_FORMAT
from chisim_cli.classifier.name_guesses import Spreading, shares_from_names
from chisim_cli.classifier.novelty import Novelty, NoveltyScores
from chisim_cli.classifier.out_of_fold import (
    OutOfFold,
    calibrating_texts,
    calibration_of,
    draw_folds,
    fit_with_folds,
    held_out_share,
    most_per_fold,
)
from chisim_cli.classifier.reasons import top_words
from chisim_cli.classifier.student import can_teach, fit_with_student
from chisim_cli.classifier.supervision import Supervision
from chisim_cli.classifier.svms import SvmSettings
from chisim_cli.classifier.trials import (
    USUAL_WEIGHT,
    Trials,
    has_many_small_classes,
    why_no_encoder,
)
from chisim_cli.features.archive import Archive
from chisim_cli.features.class_names import Classes, described, texts_of_classes
from chisim_cli.features.encoders.choice import AUTO, chosen_encoder
from chisim_cli.features.encoders.encoder import Encoder
from chisim_cli.features.text_estimator import TextEstimator
from chisim_cli.features.vectors.text_space import SpaceSettings
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, is_representative

_USUAL_POWER = 0.6  # of the log-ratios
_MOST_SAMPLED = 2000  # bounds the texts that are scored, and stored, to stand for the archive


@parameters
class TextClassifier(TextEstimator):
    """Label texts in any language, with one linear SVM for each class.

    The SVMs see several *views* of a text: its words, its first words, its word pairs, its
    spelling, its vector by χ-Sim's word similarities, and its vector by a sentence encoder.

    Parameters
    ----------
    encoder : the sentence encoder. "auto" picks one for the texts' language, but none if the texts
        are long and many have labels. None or "none" uses none. Any other value is a Hugging Face
        repository, optionally with @REVISION, or a folder. It must hold an ONNX model or BERT's
        safetensors.
    C : the SVMs' cost of an error. Errors on the documents of a small class cost more.
    words, lead, pairs, spelling : the weights of the views of all words, of the first 30 words, of
        pairs of neighbouring words, and of runs of four characters. 0 leaves a view out.
    similarity : the weight of χ-Sim's view. By default it is 1.6 times the square of the share of
        texts that have no label, and half of that beside an encoder.
    encoder_weight : the weight of the encoder's view. By default it is 2, or less if held-out
        labels show that to be better, as they do for a language that the encoder does not know.
    dimensions : the length of χ-Sim's word vectors.
    log_ratio_power : each feature is weighted by its naive Bayes log-ratio to this power. With 0,
        it is weighted by its IDF alone. By default it is 0.6. But where classes are many and small,
        held-out labels may show that it is better to have 0, and no sparse view but the words.
    tol : the solver stops when the root mean square of each class's projected gradients is below
        this.
    random_state : the seed of the word vectors, the folds and the solver.
    calibration_folds : the number of held-out folds that the probabilities are learned on. 0 saves
        their time, and leaves the probabilities uncalibrated.
    classes : a list of the classes' names, or a dict from each name to a description. With these
        it also learns from the names and from the unlabelled texts, and needs no labels at all.
        A class takes what fits no other if it is `other`, `not X` beside `X`, or described as "*".
    spreading : how the names lead to guesses for the unlabelled texts. "neighbours" passes them
        from each text to those most like it. "class_columns" passes them through shared words, as
        χ-Sim does. "none" gives each text the nearest name.
    prune : makes the model smaller. A coefficient is dropped if its size, times the square root of
        the number of texts that have its feature, is below this. With fewer than 10,000 texts the
        bound shrinks in proportion. 0 keeps all coefficients, at full precision.
    cascade : whether to teach a student, which answers from the words alone wherever it is sure, so
        that only the other texts are encoded. It takes 1,000 texts, with labels or not.
    keep_boilerplate : whether to read the passages that many texts repeat, such as signatures and
        notices. By default they are cut out, of new texts too.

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
    log_ratio_power: NonNegative | None = None
    tol: Positive = 0.05
    random_state: Any = 0
    calibration_folds: Folds | Literal[0] = 5
    classes: Classes | None = None
    spreading: Spreading = "neighbours"
    prune: NonNegative = 0.1
    cascade: bool = True
    keep_boilerplate: bool = False

    _format = CLASSIFIER_FORMAT

    def fit(
        self,
        X: Iterable[str],
        y: Any = None,
        unlabelled: Iterable[str] | None = None,
        groups: Any = None,
        drawn: Any = None,
        guesses: Any = None,
        guess_confidence: Any = None,
    ) -> Self:
        """Learn from the texts X and their labels y, and return the classifier.

        Parameters
        ----------
        X : the texts. Here and in the other methods, they may be an `Archive`.
        y : a label or a list of labels for each text, or a matrix of documents × classes with 0
            and 1. A text is unlabelled if it has None, "", [] or a row of −1. A row of 0 means that
            no label applies, and the model may then answer with no label too.
        unlabelled : more texts without labels, from which it learns which words are alike.
        groups : a value for each text, such as its author. Texts with equal values are held out
            together in the calibration folds.
        drawn : how each text was picked for labelling: "random", "chosen" by active learning, or
            "" if that is not known.
        guesses : a label by an LLM, a rule or another model for each text of X, and then for each
            of `unlabelled`, in any form that y may have. They are learned from where a text has no
            label, as far as the labels bear them out. One that is not a class counts as missing.
        guess_confidence : a number for each guess, on any scale, that is higher if it is surer.
        """
        examples = self._examples(X, y, unlabelled, groups, drawn, guesses, guess_confidence)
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
        guesses: Any = None,
        guess_confidence: Any = None,
        folds: int | list[Rows],
        most_scored: int,
    ) -> OutOfFold:
        """Fit as `fit` does, but go through all folds, and return the held-out texts' margins.

        `folds` is the number of folds, or else the rows of X that each one holds out. Each fold
        scores up to `most_scored` texts beyond those that calibration needs. The result's `rows`
        are rows of X.
        """
        examples = self._examples(X, y, unlabelled, groups, drawn, guesses, guess_confidence)
        if not isinstance(folds, int):
            folds = [np.unique(examples.example_of[rows]) for rows in folds]
        found = self._fit(examples, folds, most_scored)
        # Find each example's row in `found`. Unlabelled documents have the example −1, which
        # reads the extra entry at the end.
        place = np.full(len(examples.rows) + 1, -1)
        place[found.rows] = np.arange(len(found.rows))
        documents = np.flatnonzero(place[examples.example_of] >= 0)
        return found.select(place[examples.example_of[documents]])._replace(rows=documents)

    def adviser(self, archive: Archive) -> Adviser:
        """Return an adviser on what to label next, which compares texts as this classifier does."""
        descriptions = described(self.classes, fewest=1) if self.classes else {}
        class_texts = list(texts_of_classes(descriptions).values())
        encoder = chosen_encoder(self.encoder, archive.distinct, class_texts, why_none=None)
        space = archive.distinct.space(np.arange(0), self._space_settings(encoder, self._seed()))
        return Adviser(space, partial(shares_from_names, space, how="neighbours"))

    @property
    def classes_(self) -> Array:
        return np.array(self.model_.classes)

    @property
    def calibrated_(self) -> bool:
        return self.model_.calibration.is_learned

    def decision_function(self, X: Iterable[str]) -> Array:
        """Return the margins, as documents × classes.

        With two classes and one label a text, return one number for each text, as scikit-learn
        does. It is positive for the second class.
        """
        self._require_fitted()
        margins = self.model_.margins(X)
        if margins.shape[1] == 2 and not self.model_.multilabel:
            return (margins[:, 1] - margins[:, 0]) / 2
        return margins

    def predict_proba(self, X: Iterable[str]) -> Array:
        """Return the calibrated probabilities, as documents × classes.

        With one label a text, each row sums to 1.
        """
        self._require_fitted()
        return self.model_.decisions(X).probabilities

    def predict(self, X: Iterable[str]) -> Any:
        """Return each text's label or labels, in the form in which `fit` was given them.

        A rare class may be given although `predict_proba` finds a common one likelier.
        """
        self._require_fitted()
        classes = self.classes_
        chosen = self.model_.decisions(X).predicted
        if not self.model_.multilabel:
            return classes[chosen.argmax(axis=1)]
        if self.model_.labels_as_matrix:
            return chosen.astype(int)
        return [classes[own].tolist() for own in chosen]

    def explain(self, X: Iterable[str], top: int = 5) -> list[list[tuple[str, float]]]:
        """Return, for each text, the `top` words that speak most for its best label.

        Each word comes with the amount that it adds to that label's margin.
        """
        self._require_fitted()
        reasons = []
        for scored in self.model_.score_batches(X):
            best = self.model_.decide(scored).best
            words, added = top_words(self.model_, scored, best, top)
            reasons += [list(zip(*own, strict=True)) for own in zip(words, added, strict=True)]
        return reasons

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on these texts, as scikit-learn's classifiers do."""
        from sklearn.metrics import accuracy_score

        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_label=True)
        return tags

    def _examples(
        self,
        X: Any,
        y: Any,
        unlabelled: Any,
        groups: Any,
        drawn: Any,
        guesses: Any,
        confidence: Any,
    ) -> Examples:
        check_parameters(self)
        return read_examples(
            X,
            y,
            unlabelled=unlabelled,
            groups=groups,
            drawn=drawn,
            guesses=guesses,
            guess_confidence=confidence,
            named=self.classes,
            keep_boilerplate=self.keep_boilerplate,
        )

    def _fit(self, examples: Examples, folds: int | list[Rows], most_scored: int) -> OutOfFold:
        """Run the stages of training, set `model_`, and return the examples' held-out margins."""
        seed = self._seed()
        encoder = chosen_encoder(
            self.encoder, examples.archive, examples.class_texts, why_no_encoder(examples)
        )
        wants_student = bool(encoder and self.cascade and self.calibration_folds)
        space = self._space_settings(encoder, seed)
        supervision = Supervision(examples, space, self.spreading, wants_student)
        inputs = build_inputs(examples, supervision, self._view_settings(encoder, seed))
        inputs, svms = self._after_trials(inputs, examples, supervision, seed)

        # If the archive is only partly labelled, the model will be asked about these very texts, to
        # label and count them. So it keeps the held-out margins of as many as it can.
        keeps_all = len(supervision.unlabelled) > 0 or any(examples.drawn)
        if keeps_all:
            most_scored = max(most_scored, most_per_fold(len(examples.classes)))

        @cache
        def held_out_rows() -> list[Rows]:
            return draw_folds(examples, folds, seed) if isinstance(folds, int) else folds

        def fit_to(known: Rows, fold: int | None) -> Linear:
            return supervision.targets(known).fit(inputs.features, svms)

        student = None
        if wants_student and can_teach(inputs):
            linear, student, out_of_fold = fit_with_student(
                inputs, examples, supervision, svms, held_out_rows(), most_scored
            )
        else:
            linear, out_of_fold = fit_with_folds(
                fit_to, inputs.features, supervision, held_out_rows, most_scored
            )

        is_usable = self.calibration_folds and (out_of_fold.rows < len(examples.rows)).any()
        usable = out_of_fold if is_usable else out_of_fold.select(np.arange(0))
        calibrating = calibrating_texts(usable, examples)
        calibration = calibration_of(calibrating, examples)
        novelty = NoveltyScores(calibrating.known_word_share, calibrating.margins.max(axis=1))
        memory = _training_memory(usable if keeps_all else calibrating, examples, supervision)
        model = TextModel(
            classes=examples.classes,
            labels_as_matrix=examples.labels_as_matrix,
            passages=examples.archive.passages,
            vocabulary=inputs.vocabulary,
            embedding=inputs.embedding,
            linear=linear,
            student=student,
            calibration=calibration,
            novelty=Novelty.of_wording(novelty),
            no_class=Novelty.of_class(novelty),
            memory=memory,
            grammar_words=examples.archive.grammar_words,
            provenance=_provenance(
                examples, supervision, memory.held_out, calibration, held_out_rows()
            ),
        )
        self.model_: TextModel = _with_archive_sample(model, examples)
        return out_of_fold.select(out_of_fold.rows < len(examples.rows))

    def _after_trials(
        self, inputs: Inputs, examples: Examples, supervision: Supervision, seed: int
    ) -> tuple[Inputs, SvmSettings]:
        """Return the inputs and settings that held-out labels prefer, and set `trust`."""
        svms = self._svm_settings(seed)
        trials = Trials(examples, supervision, seed)
        if inputs.embedding.encoder and self.encoder_weight is None:
            inputs = trials.with_best_encoder_weight(inputs, svms)
        if self.log_ratio_power is None and has_many_small_classes(examples):
            inputs, svms = trials.with_best_words(inputs, svms)
        if examples.guesses:
            supervision.trust = trials.best_trust(inputs, svms)
        return inputs, svms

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
            log_ratio_power=_USUAL_POWER if self.log_ratio_power is None else self.log_ratio_power,
            prune=self.prune,
            tol=float(self.tol),
            seed=seed,
        )


def _training_memory(
    found: OutOfFold, examples: Examples, supervision: Supervision
) -> TrainingMemory:
    """Return the record of the examples, and of the held-out texts in `found`."""
    n_guessed = len(supervision.unlabelled)
    labels = np.pad(examples.labels, [(0, n_guessed), (0, 0)])
    drawn = [*examples.drawn, *[GUESSED] * n_guessed]
    origins = np.array([ORIGINS.index(origin) for origin in drawn], np.uint8)
    words = examples.archive.words
    held_out = HeldOutTexts(
        fingerprints=words.fingerprints(supervision.rows[supervision.positions[found.rows]]),
        margins=found.margins,
        labels=labels[found.rows],
        origins=origins[found.rows],
    )
    labelled = words.fingerprints(examples.rows)
    return TrainingMemory.of(labelled, examples.votes, held_out, examples.multilabel)


def _with_archive_sample(model: TextModel, examples: Examples) -> TextModel:
    """Return the model with the margins of an even sample of the archive, if it needs them.

    The held-out texts usually stand for the archive. Chosen texts are the hardest, so they can't.
    """
    if CHOSEN not in model.memory.held_out.drawn or not len(examples.unlabelled_rows):
        return model
    rows = np.union1d(examples.rows, examples.unlabelled_rows)
    sample = rows[evenly_spaced(len(rows), at_most=_MOST_SAMPLED)]
    batches = model.score_batches([examples.archive.whole_texts[row] for row in sample])
    margins = np.vstack([model.unseen_margins(scored) for scored in batches])
    return replace(model, memory=replace(model.memory, sample_margins=margins.astype(np.float16)))


def _provenance(
    examples: Examples,
    supervision: Supervision,
    held_out: HeldOutTexts,
    calibration: Calibration,
    folds: list[Rows],
) -> Provenance:
    """Return how the model was made, with its score on the representative held-out texts."""
    tested = is_representative(held_out.drawn)
    share = held_out_share(folds, examples)
    score = None
    if tested.any():
        given = calibration.predicted(held_out.margins[tested])
        score = score_with_interval(held_out.labels[tested], given, examples.multilabel)
        score = with_raised_end(score, held_out.labels[tested], share)
    counts = Counter(examples.drawn)
    return Provenance(
        chisim_version=version("chisim"),
        n_random=counts[RANDOM],
        n_chosen=counts[CHOSEN],
        n_unlabelled=len(examples.unlabelled_rows),
        n_guessed=supervision.n_given_guesses(),
        has_class_names=bool(examples.class_texts),
        score=score,
        scored_on=OF_FOLDS if "" in held_out.drawn[tested] else OF_RANDOM_SAMPLE,
        held_out_share=share,
    )
