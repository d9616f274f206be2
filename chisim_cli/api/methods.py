"""The door between the wings: another method than the default, for a job on users' documents.

The experiments are imported only for a call that names one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.classify import OtherClassifier
from chisim_cli.jobs.settings import (
    CLASSIFIER,
    CLUSTERER,
    Options,
    names_another_method,
    overrides_of,
)

_USUAL_STEMS = 2000
_USUAL_ITERATIONS = 3


def other_classifier(data: Source, options: Options) -> OtherClassifier | None:
    if not names_another_method(options, CLASSIFIER):
        return None
    from chisim_cli.experiments.adapter import AnyClassifier

    return AnyClassifier(_call(data, options))


def other_clusterer(docs: Source, options: Options, n_clusters: int | None) -> Any:
    if not n_clusters or not names_another_method(options, CLUSTERER):
        return None
    from chisim_cli.experiments.adapter import AnyClusterer

    return AnyClusterer(_call(docs, options), n_clusters)


def other_similarity(
    options: Options, n_words: int | None, n_iter: int | None
) -> Callable[[list[str], str], Any] | None:
    """The paper's own equations, if any of their settings is given."""
    if not (n_words or n_iter or options.stemming):
        return None
    from chisim_cli.experiments.adapter import neighbours_by_equations

    return partial(
        neighbours_by_equations,
        stemming=options.stemming,
        stopwords=options.stopwords,
        n_words=n_words or _USUAL_STEMS,
        n_iter=n_iter or _USUAL_ITERATIONS,
        memory_limit=options.memory_limit,
    )


def _call(source: Source, options: Options) -> Any:
    from chisim_cli.experiments.adapter import MethodCall

    return MethodCall(str(source), options.method, overrides_of(options), options.memory_limit)
