"""Strings in, labels out. Not in the papers."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from chisim_cli.methods.classification.base import inner_folds
from chisim_cli.methods.classification.confidence import Confidence
from chisim_cli.methods.classification.explanation import weightiest
from chisim_cli.methods.classification.novelty import Novelty, familiarity
from chisim_cli.methods.classification.text_model import Reading, TextModel
from chisim_cli.methods.classification.trainer import Trainer
from chisim_cli.methods.classification.training_set import TrainingSet, rarest_labels
from chisim_cli.methods.kernels.word_vectors import word_vectors
from chisim_cli.methods.linalg import Array, Csr
from chisim_cli.parameters import Count, NonNegative, Positive, check_parameters, parameters
from chisim_cli.text.embedding import Embedding
from chisim_cli.text.encoder import pinned
from chisim_cli.text.views import VIEWS, Vocabulary, word_counts
from chisim_cli.text.words import as_texts, batches

_log = logging.getLogger(__name__)

_MOST_COEFFICIENTS = 2**25  # of word pairs: bounds a model's size
_MOST_GIB = 4
_SIMILARITY_DOCUMENTS = 50_000  # word similarities are learned from no more
_FOLDS, _ENOUGH_HELD_OUT, _MOST_HELD_OUT = 5, 2000, 10_000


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

    Attributes
    ----------
    classes_ : the labels, in the order of the columns of `predict_proba`.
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

    def fit(self, X: Iterable[str], y: Any, unlabelled: Iterable[str] | None = None) -> Self:
        """Learn from texts, and from `unlabelled` ones which words are alike.

        `y` has a label or a list of labels for each text, or is documents × classes of 0 and 1.
        A text whose label is None, "" or [] counts as unlabelled.
        """
        check_parameters(self)
        seed = check_random_state(self.random_state).randint(2**31)
        _log.info("Reading words")
        data = TrainingSet.of(X, y, unlabelled)
        if not data.words.ids.size:
            raise ValueError("the texts have no words")
        _log.info("Learning word similarities")
        embedding, dense, view_weights = self._embed(data, seed)
        _log.info("Counting features")
        vocabulary, features = _features(data)
        trainer = Trainer(
            features, vocabulary.starts, view_weights, dense, data.labels,
            self.C, self.log_ratio_power, float(self.tol), seed,
        )  # fmt: skip
        confidence, novelty = _calibrate(trainer, data)
        linear = trainer.train(np.arange(len(data.labels)), "Training")
        as_indicator = (
            data.several and getattr(y, "ndim", 1) == 2 and data.classes.dtype.kind == "i"
        )
        self.model_ = TextModel(
            _as_list(data.classes), vocabulary, embedding, linear, confidence, novelty, as_indicator
        )
        return self

    def _embed(self, data: TrainingSet, seed: int) -> tuple[Embedding, Array, Array]:
        """The embedding, the labelled documents' dense rows, and the sparse views' weights."""
        n, n_labelled = len(data.words), len(data.labels)
        similarity = (
            1.6 * round((1 - n_labelled / n) ** 2, 1)
            if self.similarity is None
            else self.similarity
        )
        weights = [
            *(getattr(self, view) for view in VIEWS),
            similarity,
            self.encoder_weight * bool(self.encoder),
        ]
        shares = (np.array(weights) / (np.linalg.norm(weights) or 1)).astype(np.float32)
        # Documents are in the order of their hashes, so these are a random sample.
        sample = np.arange(0, n if similarity else 0, -(-n // _SIMILARITY_DOCUMENTS))
        vectors = word_vectors(word_counts(data.words.select(sample)), self.dimensions, seed)
        embedding = Embedding(
            *vectors, self.encoder and pinned(self.encoder), shares[-2:].tolist(), np.zeros(0), []
        )
        counts = word_counts(data.words.select(np.arange(n_labelled), None if similarity else 0))
        parts = embedding.parts(counts, data.texts[:n_labelled])
        embedding = embedding.centered_on(parts)
        return embedding, embedding.join(parts), shares[: len(VIEWS)]

    @property
    def classes_(self) -> Array:
        return np.array(self.model_.classes)

    def _readings(self, X: Iterable[str]) -> Iterator[Reading]:
        check_is_fitted(self)
        return map(self.model_.read, batches(as_texts(X)))

    def _margins(self, X: Iterable[str]) -> Array:
        margins = [reading.margins for reading in self._readings(X)]
        return np.vstack([np.zeros((0, len(self.model_.classes))), *margins])

    def decision_function(self, X: Iterable[str]) -> Array:
        """Documents × classes. With one label of two, one margin each: positive for the second."""
        margins = self._margins(X)
        is_binary = margins.shape[1] == 2 and self.model_.confidence.cut is None
        return (margins[:, 1] - margins[:, 0]) / 2 if is_binary else margins

    def predict_proba(self, X: Iterable[str]) -> Array:
        """Documents × classes, calibrated on held-out folds. With one label each, rows sum to 1."""
        margins = self._margins(X)
        return self.model_.confidence.probabilities(margins)

    def predict(self, X: Iterable[str]) -> Any:
        """Labels in the form that `fit` got them."""
        margins, classes = self._margins(X), self.classes_
        if self.model_.confidence.cut is None:
            return classes[margins.argmax(axis=1)]
        chosen = self.model_.confidence.chosen(margins)
        return (
            chosen.astype(int)
            if self.model_.as_indicator
            else [classes[x].tolist() for x in chosen]
        )

    def explain(self, X: Iterable[str], top: int = 5) -> list[list[tuple[str, float]]]:
        """For each text, the words that speak most for its best label, and what each adds to it."""
        return [
            own for reading in self._readings(X) for own in weightiest(self.model_, reading, top)
        ]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.classifier_tags.multi_label = True
        tags.input_tags.two_d_array = False
        return tags


def _as_list(classes: Array) -> list[Any]:
    """NumPy would turn its dates into numbers."""
    return list(classes) if classes.dtype.kind in "mM" else classes.tolist()


def _features(data: TrainingSet) -> tuple[Vocabulary, Csr]:
    """Those of the labelled documents."""
    rows, words = np.arange(len(data.labels)), data.words.spellings
    vocabulary = Vocabulary.of(data.words, rows, _MOST_COEFFICIENTS // len(data.classes))
    if (size := 4 * int(vocabulary.starts[-1]) * len(data.classes) / 2**30) > _MOST_GIB:
        raise ValueError(
            f"a model of so many words and classes would take {size:.0f} GiB,"
            f" over the limit of {_MOST_GIB}: use a sample, or fewer classes"
        )
    numbers, grams = vocabulary.numbers(words), vocabulary.spell(words)
    return vocabulary, vocabulary.features(data.words, numbers, grams, rows)


def _calibrate(trainer: Trainer, data: TrainingSet) -> tuple[Confidence, Novelty]:
    """On as many folds as it takes to hold out enough documents."""

    def judge(fitting: Array, held_out: Array) -> tuple[Array, Array, Array]:
        linear, own = trainer.train(fitting, "Calibrating"), trainer.features_of(held_out)
        margins = linear.margins(own, trainer.dense[held_out])
        signs = familiarity(data.words.select(held_out), own, linear.squared_weights, margins)
        return margins, signs, data.labels[held_out]

    parts = [(np.zeros((0, len(data.classes))), np.zeros((0, 2)), data.labels[:0])]
    for fitting, held_out in inner_folds(rarest_labels(data.labels), _FOLDS, trainer.seed):
        if sum(len(truth) for _, _, truth in parts) < _ENOUGH_HELD_OUT:
            parts.append(judge(fitting, held_out[:: 1 + len(held_out) // _MOST_HELD_OUT]))
    margins, signs, truth = map(np.vstack, zip(*parts, strict=True))
    return Confidence.learn(margins, truth, data.several), Novelty.learn(signs)
