"""A worker's job: one run of the methods that share a fit."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from chisim_cli.errors import ChisimError
from chisim_cli.experiment.algorithms import build_estimator, find_algorithm, takes_sequences
from chisim_cli.experiment.config import MethodSpec, Preprocessing
from chisim_cli.experiment.datasets import require_words
from chisim_cli.experiment.provenance import code_digest
from chisim_cli.experiment.scores import classification_scores, clustering_scores
from chisim_cli.experiment.splits import Split
from chisim_cli.methods.linalg import Array, as_csr
from chisim_cli.text.features import select_words, weigh
from chisim_cli.text.tokens import Tokens

# Data is imbalanced when its largest class is more than this many times its smallest.
_IMBALANCE = 1.5


@dataclass(frozen=True)
class Task:
    split: Split
    preprocessing: Preprocessing
    methods: dict[str, MethodSpec]  # by the key of their outcome
    code: str = field(default_factory=code_digest)


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, float]
    seconds: dict[str, float]
    confusion: Array | None = None


def run_task(task: Task, documents: Tokens) -> dict[str, Outcome | str]:
    """Each method's outcome, or why it failed."""
    if task.code != code_digest():
        raise ChisimError(
            "a worker has another version of chisim or its libraries than this client"
        )
    split, first = task.split, next(iter(task.methods.values()))
    algorithm = find_algorithm(first["algorithm"])
    if takes_sequences(first):
        inputs: list[Any] = [documents.sequences(split.train)]
    else:
        parts = [documents.counts[rows] for rows in (split.train, split.test) if len(rows)]
        inputs = matrices(task.preprocessing, split.train_labels, *parts)[1]
    # One thread: the workers fill the cores, and sums keep one order whatever --jobs is.
    with threadpool_limits(1):
        try:
            model = build_estimator(first, len(split.classes), split.random_state)
            evaluate = _classify if algorithm.task == "classification" else _cluster
            return dict(zip(task.methods, evaluate(model, task, *inputs), strict=True))
        except Exception as error:  # any estimator can fail in any way; the others go on
            return dict.fromkeys(task.methods, f"{type(error).__name__}: {error}")


def matrices(
    preprocessing: Preprocessing, labels: Array, *counts: sparse.csr_array
) -> tuple[Array, list[sparse.csr_array]]:
    """The chosen columns and the weighted matrices, all learned from the first counts alone."""
    select = preprocessing.select
    by, top = (select.by, select.top) if select else ("", None)
    columns = select_words(counts[0], labels, by, top)
    require_words(len(columns), "the training documents")
    weighted = weigh(preprocessing.weighting, *(part[:, columns] for part in counts))
    return columns, [as_csr(matrix) for matrix in weighted]


def _classify(model: Any, task: Task, train: Any, test: Any) -> list[Outcome]:
    split, outcomes = task.split, []
    sizes = split.train_labels.sum(axis=0) + split.test_labels.sum(axis=0)
    named_classes = split.classes if sizes.max() > _IMBALANCE * sizes.min() else None
    train, test = (as_accepted(model, matrix) for matrix in (train, test))
    fit_seconds = _timed(model.fit, train, split.train_labels.argmax(axis=1))[1]
    for spec in task.methods.values():
        model.set_params(**{key: spec[key] for key in find_algorithm(spec["algorithm"]).after_fit})
        predicted, predict_seconds = _timed(model.predict, test)
        confusion = np.zeros((len(sizes), len(sizes)), dtype=int)
        np.add.at(confusion, (split.test_labels.argmax(axis=1), np.ravel(predicted)), 1)
        seconds = {"fit_seconds": fit_seconds, "predict_seconds": predict_seconds}
        outcomes.append(
            Outcome(classification_scores(confusion, named_classes), seconds, confusion)
        )
    return outcomes


def _cluster(model: Any, task: Task, documents: Any) -> list[Outcome]:
    memberships, seconds = _timed(fit_memberships, model, documents)
    scores = clustering_scores(task.split.train_labels, memberships)
    return [Outcome(scores, {"fit_seconds": seconds})]


def fit_memberships(model: Any, documents: Any) -> Array:
    """Documents × clusters, from overlapping and ordinary clusterers alike."""
    found = np.asarray(model.fit_predict(as_accepted(model, documents)))
    return found[:, None] == np.arange(found.max() + 1) if found.ndim == 1 else found.astype(bool)


def as_accepted(model: Any, documents: Any) -> Any:
    """A dense matrix for scikit-learn's estimators that take no sparse one, such as GaussianNB."""
    is_theirs = type(model).__module__.startswith("sklearn.")
    if is_theirs and not model.__sklearn_tags__().input_tags.sparse:
        return documents.toarray()
    return documents


def _timed(function: Any, *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start
