"""Fitting a pipeline to some rows, with any settings chosen inside those rows alone."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from chisim_cli.corpora.sampling import Rows
from chisim_cli.experiment.datasets import Documents, Texts
from chisim_cli.experiment.splits import Split
from chisim_cli.methods.classification.base import inner_folds
from chisim_cli.methods.classification.training_set import rarest_labels
from chisim_cli.methods.linalg import Array

TUNING_FOLDS = 3

Setting = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """One method in one run."""

    build: Callable[[Setting], Pipeline]  # unfitted, with these parameters changed
    documents: Documents
    split: Split
    metric: str
    candidates: dict[str, list[Any]] = field(default_factory=dict)  # the config's `tune`


def fit(trial: Trial, pipeline: Pipeline, rows: Rows, targets: Array) -> float:
    """Returns the seconds that the method took, not counting its preprocessing."""
    documents, model, extra = trial.documents, pipeline["method"], {}
    if isinstance(documents, Texts) and has_fit_parameter(model, "unlabelled"):
        extra["unlabelled"] = documents[trial.split.spare] + documents.unlabelled
    features = pipeline["text"].fit_transform(documents[rows], targets)
    return timed(lambda: model.fit(features, targets, **extra))[1]


def best_setting(trial: Trial, score: Callable[[Setting, Rows, Rows], float]) -> Setting:
    """By the mean `score` over folds of the training part. Ties go to the first."""
    if not trial.candidates:
        return {}
    split, settings = trial.split, list(ParameterGrid(trial.candidates))
    if split.train_groups is None:
        folds = list(
            inner_folds(rarest_labels(split.train_labels), TUNING_FOLDS, split.random_state)
        )
    else:
        folds = list(GroupKFold(TUNING_FOLDS).split(split.train, groups=split.train_groups))
    totals = [sum(score(setting, *fold) for fold in folds) for setting in settings]
    return settings[np.argmax(np.round(totals, 10))]


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start
