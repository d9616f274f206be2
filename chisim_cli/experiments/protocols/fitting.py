"""Fitting a pipeline to some rows, with any settings chosen inside those rows alone."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, ParameterGrid

from chisim_cli.analysis.folds import rarest_labels, stratified_folds
from chisim_cli.arrays import Array, Rows
from chisim_cli.experiments.protocols.datasets import Documents, Texts
from chisim_cli.experiments.protocols.pipelines import Pipeline, build_pipeline
from chisim_cli.experiments.protocols.splits import Split
from chisim_cli.experiments.registry import MethodSpec
from chisim_cli.papers.vectorizer.text_vectorizer import TextVectorizer

TUNING_FOLDS = 3

Setting = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """One method in one run."""

    spec: MethodSpec
    words: TextVectorizer
    documents: Documents
    split: Split
    metric: str  # to tune by

    def build(self, setting: Setting) -> Pipeline:
        """The unfitted pipeline, with these parameters changed."""
        split = self.split
        return build_pipeline(self.spec | setting, self.words, split.classes, split.random_state)


def fit(trial: Trial, pipeline: Pipeline, positions: Rows, targets: Array) -> float:
    """To those positions in the training part. Returns the seconds after preprocessing."""
    documents = trial.documents
    split = trial.split
    method = pipeline.method
    takes = inspect.signature(method.fit).parameters
    extra = {}
    if isinstance(documents, Texts) and "unlabelled" in takes:
        extra["unlabelled"] = documents[np.append(split.spare, documents.unlabelled_rows)]
    if split.train_groups is not None and "groups" in takes:
        extra["groups"] = split.train_groups[positions]
    features = pipeline.text.fit_transform(documents[split.train[positions]], targets)
    _, seconds = timed(lambda: method.fit(features, targets, **extra))
    return seconds


def best_setting(trial: Trial, score: Callable[[Setting, Rows, Rows], float]) -> Setting:
    """Of those under `tune`, by the mean score over folds of the training part.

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
    """The function's result, and the seconds that it took."""
    start = time.perf_counter()
    result = function(*arguments)
    return result, time.perf_counter() - start
