"""Choose the method that a call asks for. This is the one door between the two wings.

By default a job gets the settings of one of the two text models. Any other method belongs to the
experiments, which take flags as config keys, and are imported only for such a call.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.yaml_source import Override
from chisim_cli.jobs.classify import OtherClassifier
from chisim_cli.jobs.reading import Reading
from chisim_cli.jobs.settings import (
    CLASSIFIER_ID,
    CLUSTERER_ID,
    Learning,
    Settings,
    classifier_settings,
    clusterer_settings,
    given_flags,
    names_another_method,
    refuse_contradictions,
)

_USUAL_STEMS = 2000  # as in the χ-Sim paper
_USUAL_ITERATIONS = 3  # likewise
# The config key that each flag stands for. Any other flag is the key of its name in `dataset`.
_KEYS = {
    "runs": "protocol.runs",
    "seed": "protocol.seed",
    "encoder": "methods.*.encoder",
    "classes": "methods.*.classes",
    "keep_boilerplate": "methods.*.keep_boilerplate",
    "depth": "methods.*.depth",
    "stemming": "preprocessing.stemming",
    "stopwords": "preprocessing.stopwords",
}


@dataclass(frozen=True, kw_only=True)
class MethodChoice:
    """The flag `--method`, and the flags for the methods of the experiments."""

    method: str | None = None
    stemming: str | None = None
    stopwords: str | None = None
    memory_limit: float = 2.0  # GiB

    def files(self) -> list[Path]:
        """List the files that these flags may name, which no output must replace."""
        return [Path(self.stopwords)] if self.stopwords and os.path.isfile(self.stopwords) else []


def classifier_for(
    data: Source,
    reading: Reading,
    learning: Learning,
    choice: MethodChoice,
    group_column: str | None,
) -> Settings | OtherClassifier:
    if not names_another_method(choice.method, learning, CLASSIFIER_ID):
        _note_unused(CLASSIFIER_ID, stemming=choice.stemming, stopwords=choice.stopwords)
        return classifier_settings(data, reading, learning, group_column)
    from chisim_cli.experiments.adapter import AnyClassifier

    return AnyClassifier(_method_call(data, reading, learning, choice, group_column=group_column))


def clusterer_for(
    docs: Source,
    reading: Reading,
    learning: Learning,
    choice: MethodChoice,
    *,
    n_clusters: int | None,
    depth: int | None,
) -> Any:
    """Return the settings of the default, or another method that acts as a `TextClusterer`."""
    if not names_another_method(choice.method, learning, CLUSTERER_ID):
        _note_unused(CLUSTERER_ID, stemming=choice.stemming)
        return clusterer_settings(
            docs, reading, learning, n_clusters=n_clusters, depth=depth, stopwords=choice.stopwords
        )
    call = _method_call(docs, reading, learning, choice, depth=depth)
    if not n_clusters:
        raise ChisimError(f"only {CLUSTERER_ID} chooses the number of groups: this one needs -k")
    from chisim_cli.experiments.adapter import AnyClusterer

    return AnyClusterer(call, n_clusters)


def similarity_for(
    choice: MethodChoice, n_words: int | None, n_iter: int | None
) -> Callable[[list[str], str], Any] | None:
    """Return the paper's own equations if any of their settings is given, and else None."""
    if not (n_words or n_iter or choice.stemming):
        return None
    from chisim_cli.experiments.adapter import neighbours_by_equations

    return partial(
        neighbours_by_equations,
        stemming=choice.stemming,
        stopwords=choice.stopwords,
        n_words=n_words or _USUAL_STEMS,
        n_iter=n_iter or _USUAL_ITERATIONS,
        memory_limit=choice.memory_limit,
    )


def as_config_keys(reading: Reading, learning: Learning, **more_flags: Any) -> list[Override]:
    """Turn the flags that were given into changes to an experiment's config."""
    flags = given_flags(reading) | given_flags(learning, _KEYS) | more_flags
    overrides = learning.overrides()
    for name, value in flags.items():
        if value is not None:
            key = _KEYS.get(name, f"dataset.{name}")
            flag = f"--{name.replace('_', '-')}"
            overrides.append(
                Override(key, list(value) if isinstance(value, tuple) else value, flag)
            )
    refuse_contradictions(overrides)
    return overrides


def _method_call(
    source: Source, reading: Reading, learning: Learning, choice: MethodChoice, **more_flags: Any
) -> Any:
    from chisim_cli.experiments.adapter import MethodCall

    preprocessing = {"stemming": choice.stemming, "stopwords": choice.stopwords}
    overrides = as_config_keys(reading, learning, **preprocessing, **more_flags)
    return MethodCall(str(source), choice.method, overrides, choice.memory_limit)


def _note_unused(method: str, **flags: str | None) -> None:
    for name, value in flags.items():
        if value:
            note(f"{method} reads the text as it is, so --{name} has no effect")
