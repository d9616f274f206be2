"""The jobs on a user's documents. Each does what the command of its name does."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from chisim_cli.annotate.next_documents import next_documents
from chisim_cli.api.calling import Documents, PathLike, frame_of, options_of, source_of
from chisim_cli.api.methods import other_classifier, other_clusterer, other_similarity
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.agree import agree as agree_job
from chisim_cli.jobs.answers import tell, working
from chisim_cli.jobs.audit import audit as audit_job
from chisim_cli.jobs.classify import classify as classify_job
from chisim_cli.jobs.cluster import cluster as cluster_job
from chisim_cli.jobs.count import count as count_job
from chisim_cli.jobs.drift import drift_sheet
from chisim_cli.jobs.evaluate import describe_models
from chisim_cli.jobs.evaluate import evaluate as evaluate_job
from chisim_cli.jobs.predict import AnswerOptions
from chisim_cli.jobs.predict import predict as predict_job
from chisim_cli.jobs.similar import similar as similar_job
from chisim_cli.jobs.subsets import By
from chisim_cli.jobs.train import train as train_job


def train(
    data: Documents,
    out: PathLike,
    *,
    folds: int = 5,
    unlabelled: Documents | None = None,
    random_sample: bool = False,
    **options: Any,
) -> pd.DataFrame | None:
    """Learn from labelled documents, and save the model. Returns `evaluate`'s rows for its folds.

    Parameters
    ----------
    data : a file, a folder or a DataFrame.
    out : the model file to write.
    folds, unlabelled, random_sample, options : as the command's. `settings` is a dict for `--set`.
    """
    with working():
        expected, _ = train_job(
            source_of(data),
            Path(out),
            options_of(options),
            folds=folds,
            unlabelled=_sources(unlabelled),
            random_sample=random_sample,
        )
    return frame_of(expected.per_class()) if expected else None


def predict(
    model: PathLike, new: Documents, *, scheduler: str | None = None, **options: Any
) -> pd.DataFrame:
    """A row for each new document, with its labels or groups.

    Parameters
    ----------
    model : a model file.
    new : a file, a folder, a DataFrame or a list of texts.
    scheduler, options : as the command's options.
    """
    asked = AnswerOptions.taken_from(options)
    with working():
        source = source_of(new)
        return frame_of(predict_job(Path(model), source, options_of(options), asked, scheduler))


def classify(
    data: Documents,
    new: Documents,
    *,
    unlabelled: Documents | None = None,
    **options: Any,
) -> pd.DataFrame:
    """`train` and `predict` in one, with any classifier.

    Parameters
    ----------
    data, new : the labelled documents, and those to label.
    unlabelled, options : as the command's options.
    """
    asked = AnswerOptions.taken_from(options)
    given = options_of(options)
    with working():
        source = source_of(data)
        answers, _ = classify_job(
            source,
            source_of(new),
            given,
            asked,
            folds=0,
            unlabelled=_sources(unlabelled),
            other=other_classifier(source, given),
        )
        return frame_of(answers)


def audit(
    data: Documents, *, folds: int = 5, unlabelled: Documents | None = None, **options: Any
) -> pd.DataFrame:
    """The rows whose label is probably wrong, the likeliest mistake first.

    Parameters
    ----------
    data : the labelled documents.
    folds, unlabelled, options : as the command's options.
    """
    given = options_of(options)
    with working():
        return frame_of(
            audit_job(source_of(data), given, folds=folds, unlabelled=_sources(unlabelled))
        )


def label(docs: Documents, *, next: int, only_random: bool = False, **options: Any) -> pd.DataFrame:
    """The unlabelled documents that are most worth labelling, as `chisim label --next` lists them.

    Parameters
    ----------
    docs : documents, with labels for none or some.
    next : how many to list.
    only_random, options : as the command's options.
    """
    with working():
        source = source_of(docs)
        return frame_of(next_documents(source, next, options_of(options), only_random))


def evaluate(
    models: PathLike | Sequence[PathLike], data: Documents | None = None, **options: Any
) -> pd.DataFrame:
    """Each model's scores, on the whole and by class; without `data`, what its file holds.

    Parameters
    ----------
    models : a model file, or several.
    data : documents. Without labels, it says what to expect of them and how they have drifted.
    options : as the command's options.
    """
    paths = [Path(models)] if isinstance(models, str | os.PathLike) else list(map(Path, models))
    if data is None:
        return frame_of(describe_models(paths))
    with working():
        source = source_of(data)
        found = evaluate_job(paths, source, options_of(options))
    if isinstance(found, list):
        return frame_of(drift_sheet(found))
    tell(source, found.notes)
    return frame_of(found.per_class())


def count(
    model: PathLike,
    new: Documents,
    *,
    by: str | Sequence[str] | None = None,
    per: str | None = None,
    date_order: str | None = None,
    scheduler: str | None = None,
    random_sample: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Each class's share of the new documents, corrected for the model's errors, with intervals.

    Parameters
    ----------
    model, new : a model file, and the documents to count.
    by, per, date_order, scheduler, random_sample, options : as the command's options.
    """
    columns = (by,) if isinstance(by, str) else tuple(by or ())
    asked = By(columns=columns, per=per, date_order=date_order)
    with working():
        source = source_of(new)
        table = count_job(Path(model), source, options_of(options), asked, random_sample, scheduler)
    shares = frame_of(table.sheet())
    shares.attrs["methods"] = table.paragraph
    return shares


def agree(*files: Documents, out: PathLike | None = None, **options: Any) -> pd.DataFrame:
    """How well coders agree, on the whole and by class.

    Parameters
    ----------
    files : each coder's labelled documents, or a model file.
    out, options : as the command's options.
    """
    with working():
        sources = list(map(source_of, files))
        return frame_of(agree_job(sources, options_of(options), Path(out) if out else None))


def cluster(
    docs: Documents, n_clusters: int | None = None, *, save: PathLike | None = None, **options: Any
) -> pd.DataFrame:
    """A row for each document, with its groups and their names.

    Parameters
    ----------
    docs : a file, a folder, a DataFrame or a list of texts.
    n_clusters : the number of groups. None chooses it from the data.
    save, options : as the command's options. For shares, give the saved model to `count`.
    """
    model = None if save is None else Path(save)
    with working():
        source = source_of(docs)
        given = options_of(options)
        other = other_clusterer(source, given, n_clusters)
        topics = cluster_job(source, given, n_clusters=n_clusters, save=model, by=By(), other=other)
    return frame_of(topics.per_document())


def similar(
    docs: Documents,
    word: str,
    *,
    top: int = 20,
    words: int | None = None,
    iterations: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The words nearest to a word.

    Parameters
    ----------
    docs, word : the documents, and one of their words.
    top, words, iterations, options : as the command's options.
    """
    with working():
        source = source_of(docs)
        given = options_of(options)
        other = other_similarity(given, words, iterations)
        return frame_of(similar_job(source, word, given, count=top, other=other))


def _sources(documents: Documents | None) -> list[Source]:
    return [] if documents is None else [source_of(documents)]
