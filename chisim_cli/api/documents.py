"""The jobs on a user's documents. Each does what the command of its name does."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from chisim_cli.annotate.next_documents import next_documents
from chisim_cli.api.calling import Documents, PathLike, as_files, frame_of, options_of
from chisim_cli.jobs.answers.labels import AnswerOptions
from chisim_cli.jobs.answers.rows import tell
from chisim_cli.jobs.answers.subsets import By
from chisim_cli.jobs.audit import audit as audit_job
from chisim_cli.jobs.classify import classify as classify_job
from chisim_cli.jobs.cluster import cluster as cluster_job
from chisim_cli.jobs.count import count as count_job
from chisim_cli.jobs.evaluate import describe_models
from chisim_cli.jobs.evaluate import evaluate as evaluate_job
from chisim_cli.jobs.predict import predict as predict_job
from chisim_cli.jobs.similar import similar as similar_job
from chisim_cli.jobs.train import train as train_job


def train(
    data: Documents,
    out: PathLike,
    *,
    folds: int = 5,
    unlabelled: Documents | None = None,
    **options: Any,
) -> pd.DataFrame | None:
    """Learn from labelled documents, and save the model. Returns `evaluate`'s rows for its folds.

    Parameters
    ----------
    data : a file, a folder or a DataFrame.
    out : the model file to write.
    folds, unlabelled, options : as the command's options. `settings` is a dict for `--set`.
    """
    with as_files(data, *_if_given(unlabelled)) as (path, *more):
        expected, _ = train_job(path, Path(out), options_of(options), folds=folds, unlabelled=more)
    return frame_of(expected.per_class()) if expected else None


def predict(model: PathLike, new: Documents, **options: Any) -> pd.DataFrame:
    """A row for each new document, with its labels or groups.

    Parameters
    ----------
    model : a model file.
    new : a file, a folder, a DataFrame or a list of texts.
    options : as the command's options.
    """
    asked = AnswerOptions.taken_from(options)
    with as_files(new) as [path]:
        return frame_of(predict_job(Path(model), path, options_of(options), asked))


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
    with as_files(data, new, *_if_given(unlabelled)) as (path, new_path, *more):
        answers, _ = classify_job(
            path, new_path, options_of(options), asked, folds=0, unlabelled=more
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
    with as_files(data, *_if_given(unlabelled)) as (path, *more):
        return frame_of(audit_job(path, options_of(options), folds=folds, unlabelled=more))


def label(docs: Documents, *, next: int, **options: Any) -> pd.DataFrame:
    """The unlabelled documents that are most worth labelling, as `chisim label --next` lists them.

    Parameters
    ----------
    docs : documents, with labels for none or some.
    next : how many to list.
    options : as the command's options.
    """
    with as_files(docs) as [path]:
        return frame_of(next_documents(path, next, options_of(options)))


def evaluate(
    models: PathLike | Sequence[PathLike], data: Documents | None = None, **options: Any
) -> pd.DataFrame:
    """Each model's scores, on the whole and by class; without `data`, what its file holds.

    Parameters
    ----------
    models : a model file, or several.
    data : labelled documents.
    options : as the command's options.
    """
    paths = [Path(models)] if isinstance(models, str | os.PathLike) else list(map(Path, models))
    if data is None:
        return frame_of(describe_models(paths))
    with as_files(data) as [path]:
        evaluation = evaluate_job(paths, path, options_of(options))
    tell(path, evaluation.notes)
    return frame_of(evaluation.per_class())


def count(
    model: PathLike,
    new: Documents,
    *,
    by: str | None = None,
    per: str | None = None,
    date_order: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Each class's share of the new documents, corrected for the model's errors, with intervals.

    Parameters
    ----------
    model, new : a model file, and the documents to count.
    by, per, date_order, options : as the command's options.
    """
    asked = By(by=by, per=per, date_order=date_order)
    with as_files(new) as [path]:
        return frame_of(count_job(Path(model), path, options_of(options), asked).sheet())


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
    with as_files(docs) as [path]:
        topics = cluster_job(path, options_of(options), n_clusters=n_clusters, save=model, by=By())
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
    with as_files(docs) as [path]:
        given = options_of(options)
        return frame_of(similar_job(path, word, given, count=top, n_words=words, n_iter=iterations))


def _if_given(documents: Documents | None) -> list[Documents]:
    return [] if documents is None else [documents]
