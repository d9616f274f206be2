"""Building a method's pipeline, tuning it and fitting it, all without the test documents."""

import inspect
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from chisim_cli.analysis.folds import rarest_labels, stratified_folds
from chisim_cli.base.arrays import Array, Labels, Rows, dense, one_hot
from chisim_cli.base.errors import nearest_name
from chisim_cli.experiments import imported
from chisim_cli.experiments.config.schema import Preprocessing
from chisim_cli.experiments.protocols.datasets import Documents, Guesses, Texts
from chisim_cli.experiments.protocols.splits import Split
from chisim_cli.experiments.registry import MethodSpec, method_of
from chisim_cli.features.languages import named_stop_words
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.papers.vectorizer import TextVectorizer

TUNING_FOLDS = 3  # as in the estimators that tune themselves; each fold costs a fit per setting

Setting = dict[str, Any]  # values for some of an estimator's parameters


class Pipeline(NamedTuple):
    text: Any  # a transformer from strings to what the method reads
    method: Any

    def predict(self, texts: Any) -> Any:
        return self.method.predict(self.text.transform(texts))


@dataclass(frozen=True)
class Trial:
    """All that is needed to score one method in one run."""

    spec: MethodSpec
    words: TextVectorizer
    documents: Documents
    split: Split
    metric: str  # the score that tuning maximises
    drawn: Array | None = None  # how each training document was picked, if the method is told

    def build(self, setting: Setting) -> Pipeline:
        """Return the unfitted pipeline, with the setting's parameters changed."""
        split = self.split
        return build_pipeline(self.spec | setting, self.words, split.classes, split.random_state)

    def with_own_guesses(self) -> "Trial":
        """Return the trial with the guesses that its spec asks for, which may be none.

        Random and adversarial ones stand in for the dataset's, to measure what bad guesses cost.
        """
        if not isinstance(self.documents, Texts):
            return self
        use = self.spec.get("guesses")
        guesses = self.documents.guesses if use else None
        if use == "random":
            n_texts, n_classes = len(self.documents.strings), len(self.split.classes)
            rng = np.random.default_rng(self.split.random_state)
            classes = one_hot(rng.integers(n_classes, size=n_texts), n_classes)
            guesses = Guesses(classes, confidence=rng.random(n_texts))
        elif guesses and use == "adversarial":  # each guess names the next class instead
            guesses = guesses._replace(classes=np.roll(guesses.classes, 1, axis=1))
        return replace(self, documents=replace(self.documents, guesses=guesses))

    @property
    def guesses(self) -> Guesses | None:
        return self.documents.guesses if isinstance(self.documents, Texts) else None


def fit(
    trial: Trial, pipeline: Pipeline, positions: Rows, as_targets: Callable[[Labels], Array]
) -> float:
    """Fit the pipeline to those positions in the training part.

    `as_targets` brings labels into the form that the method takes. Return the seconds that the
    method took, without the preprocessing.
    """
    documents = trial.documents
    split = trial.split
    method = pipeline.method
    takes = inspect.signature(method.fit).parameters
    rows = split.train[positions]
    targets: Any = as_targets(split.train_labels[positions])
    extra = {}
    if isinstance(documents, Texts) and "unlabelled" in takes:
        unlabelled = np.append(split.spare, documents.unlabelled_rows)
        extra["unlabelled"] = documents[unlabelled]
        rows = np.append(rows, unlabelled)
    if trial.guesses:
        guessed, extra["guess_confidence"] = trial.guesses.select(rows)
        extra["guesses"] = as_targets(guessed)
        if extra["guesses"].ndim == 1:
            extra["guesses"] = np.where(guessed.any(axis=1), extra["guesses"].astype(object), None)
        if trial.spec["guesses"] == "alone":
            targets = None
    if trial.drawn is not None and "drawn" in takes:
        extra["drawn"] = trial.drawn[positions]
    if split.train_groups is not None and "groups" in takes:
        extra["groups"] = split.train_groups[positions]
    features = pipeline.text.fit_transform(documents[split.train[positions]], targets)
    _, seconds = timed(lambda: method.fit(features, targets, **extra))
    return seconds


def best_setting(trial: Trial, score: Callable[[Setting, Rows, Rows], float]) -> Setting:
    """Return the setting under `tune` that scores best over folds of the training part.

    `score` takes a setting, the rows to fit and the rows to test. Ties go to the first setting.
    """
    if not trial.spec.get("tune") or not len(trial.split.train):
        return {}

    split = trial.split
    settings = list(ParameterGrid(trial.spec["tune"]))
    if split.train_groups is None:
        codes = rarest_labels(split.train_labels)
        folds = list(stratified_folds(codes, TUNING_FOLDS, split.random_state))
    else:
        folds = list(GroupKFold(TUNING_FOLDS).split(split.train, groups=split.train_groups))
    totals = [sum(score(setting, *fold) for fold in folds) for setting in settings]
    return settings[np.argmax(np.round(totals, 10))]


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Call the function. Return its result and the seconds that it took."""
    start = time.perf_counter()
    result = function(*arguments)
    return result, time.perf_counter() - start


def build_vectorizer(preprocessing: Preprocessing) -> TextVectorizer:
    words = TextVectorizer(
        stopwords=named_stop_words(preprocessing.stopwords),
        stemming=preprocessing.stemming,
        weighting=preprocessing.weighting,
    )
    select = preprocessing.select
    if select is None:
        return words.set_params(select="frequency", top=None)
    return words.set_params(
        select=select.by,
        top=select.top,
        min_documents=select.min_documents,
        min_share=select.min_share,
    )


def build_pipeline(
    spec: MethodSpec, words: TextVectorizer, classes: Sequence[str], seed: int
) -> Pipeline:
    """Return an unfitted pipeline: a step that prepares the strings, and then the method.

    A classifier is to be fitted to positions in `classes`, or to their names if its spec has
    `classes`. A clusterer looks for as many clusters as there are classes, unless its spec says
    otherwise.
    """
    method = method_of(spec)
    parameters = method.parameters(spec, len(classes), seed)
    if spec.get("classes") and method.task == "classification":
        parameters["classes"] = descriptions_of(classes, spec["classes"])
    model = imported.build(method.estimator, parameters)
    for name, value in imported.nested_parameters(model).items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: seed})
        elif name.endswith("class_weight") and isinstance(value, dict):
            model.set_params(**{name: {_position(str(x), classes): w for x, w in value.items()}})
    reads = method.reads(spec)
    if reads == "text":
        return Pipeline(_Unchanged(), model)
    return Pipeline(_word_step(words, reads, model), model)


class _Unchanged:
    """The first step for a method that reads text."""

    def fit_transform(self, texts: Any, labels: Any = None) -> Any:
        return texts

    def transform(self, texts: Any) -> Any:
        return texts


def _word_step(words: TextVectorizer, output: str, model: Any) -> Any:
    """Return the step that turns strings into the matrix or the tokens that the model reads."""
    step = clone(words).set_params(output=output)
    is_scikit_learns = type(model).__module__.startswith("sklearn.")
    if output == "matrix" and is_scikit_learns and not get_tags(model).input_tags.sparse:
        return make_pipeline(step, FunctionTransformer(dense))  # for GaussianNB and its like
    return step


def _position(label: str, classes: Sequence[str]) -> int:
    """Return the position of a class that `class_weight` gives by name or by position."""
    if label in classes:
        return classes.index(label)
    if label.isdecimal() and int(label) < len(classes):
        return int(label)
    raise ValueError(f"class_weight: no class '{label}'; {nearest_name(label, classes)}")
