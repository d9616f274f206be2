"""The jobs on a user's documents, for Python. Each does what the command of its name does.

Their `options` are the command's flags, with an underscore for each hyphen. `settings` stands for
`--set`, and is a dict of values by their dotted keys.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias, cast

import pandas as pd

from chisim_cli.annotate.grouping import asked_grouping
from chisim_cli.annotate.next_documents import next_documents
from chisim_cli.api.methods import MethodChoice, classifier_for, clusterer_for, similarity_for
from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.strings import as_texts
from chisim_cli.files.readers.frames import Frame, Source, source_of_files
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.agree import measure_agreement
from chisim_cli.jobs.answers import running_job
from chisim_cli.jobs.audit import find_wrong_labels
from chisim_cli.jobs.classify import classify_documents
from chisim_cli.jobs.cluster import find_topics
from chisim_cli.jobs.count import count_shares
from chisim_cli.jobs.drift import drift_sheet
from chisim_cli.jobs.evaluate import describe_models, evaluate_models
from chisim_cli.jobs.predict import AnswerOptions, apply_model
from chisim_cli.jobs.reading import Reading, print_notes
from chisim_cli.jobs.regress import Question, regress_classes
from chisim_cli.jobs.sampled_archive import Predicting
from chisim_cli.jobs.settings import Learning, classifier_settings
from chisim_cli.jobs.similar import find_similar_words
from chisim_cli.jobs.subsets import By
from chisim_cli.jobs.train import agreement_note, train_model

PathLike = str | os.PathLike[str]
Documents: TypeAlias = PathLike | pd.DataFrame | Iterable[str]


def train(
    data: Documents | Sequence[PathLike],
    out: PathLike,
    *,
    folds: int = 5,
    unlabelled: Documents | None = None,
    random_sample: bool = False,
    group_column: str | None = None,
    **options: Any,
) -> pd.DataFrame | None:
    """Learn from documents and save the model. Return its held-out scores, as `evaluate` does.

    Parameters
    ----------
    data : a file, a folder or a DataFrame, with texts and their labels, or a list of files.
    out : the model file to write.
    folds : the number of folds to hold out. With 0, no scores are returned.
    unlabelled : more texts, from which the model learns which words are alike.
    random_sample : whether the labelled rows were drawn from `data` at random.
    group_column : a column, such as the author, whose equal values share a fold.
    options : the other flags of `chisim train`, such as `classes`, `guess_column` or `encoder`.
    """
    reading, learning = _sorted_into(options, Reading, Learning)
    with running_job():
        source = _training_source(data)
        expected, _, agreement = train_model(
            source,
            Path(out),
            classifier_settings(source, reading, learning, group_column),
            folds=folds,
            unlabelled=_sources(unlabelled),
            random_sample=random_sample,
            other_inputs=learning.files(),
        )
    if agreement:
        print_notes(source, [f"The model's accuracy is unknown. {agreement_note(agreement)}"])
    return frame_of(expected.per_class()) if expected else None


def predict(
    model: PathLike, new: Documents, *, scheduler: str | None = None, **options: Any
) -> pd.DataFrame:
    """Apply a saved model. Return a row for each new document, with its labels or groups.

    Parameters
    ----------
    model : a model file.
    new : a file, a folder, a DataFrame or a list of texts.
    scheduler : the address of a Dask cluster to work on.
    options : the other flags of `chisim predict`, such as `top` or `min_confidence`.
    """
    reading, asked = _sorted_into(options, Reading, AnswerOptions)
    with running_job():
        return frame_of(apply_model(Path(model), _source(new), reading, asked, scheduler))


def classify(
    data: Documents,
    new: Documents,
    *,
    unlabelled: Documents | None = None,
    group_column: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Learn from some documents and label others, without saving a model.

    Parameters
    ----------
    data : the labelled documents.
    new : the documents to label.
    unlabelled, group_column : as for `train`.
    options : the other flags of `chisim classify`, such as `method`.
    """
    *flags, asked = _sorted_into(options, Reading, Learning, MethodChoice, AnswerOptions)
    reading, learning, choice = flags
    with running_job():
        source = _source(data)
        method = classifier_for(source, reading, learning, choice, group_column)
        answers, _ = classify_documents(
            source, _source(new), method, asked, folds=0, unlabelled=_sources(unlabelled)
        )
        return frame_of(answers)


def audit(
    data: Documents,
    *,
    folds: int = 5,
    unlabelled: Documents | None = None,
    group_column: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Return the rows whose label is probably wrong, the likeliest mistake first.

    Parameters
    ----------
    data : the labelled documents.
    folds, unlabelled, group_column : as for `train`.
    options : the other flags of `chisim audit`.
    """
    reading, learning = _sorted_into(options, Reading, Learning)
    with running_job():
        source = _source(data)
        settings = classifier_settings(source, reading, learning, group_column)
        more = _sources(unlabelled)
        return frame_of(find_wrong_labels(source, settings, folds=folds, unlabelled=more))


def label(
    docs: Documents,
    *,
    next: int,
    choose: bool = False,
    only_random: bool = False,
    by: str | Sequence[str] | None = None,
    per: str | None = None,
    date_order: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """List the documents to label next, as `chisim label --next` does.

    Parameters
    ----------
    docs : documents, with labels for none or some.
    next : how many to list.
    choose : whether to choose those that teach a model most, and draw only every fifth at random.
    only_random : whether to draw all at random, which is the default and overrides `choose`.
    by : a column, or several to cross, from each of whose values as many are drawn.
    per, date_order : the period by which dates are grouped, and how they are read, as for `count`.
    options : the other flags of `chisim label`, such as `classes` or `seed`.
    """
    reading, learning = _sorted_into(options, Reading, Learning)
    chooses = choose and not only_random
    groups = asked_grouping(_names(by), per, date_order)
    with running_job():
        return frame_of(next_documents(_source(docs), next, reading, learning, chooses, groups))


def evaluate(
    models: PathLike | Sequence[PathLike] | pd.DataFrame,
    data: Documents | None = None,
    *,
    details: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Return each model's scores, on the whole and by class.

    Parameters
    ----------
    models : a model file, or several. With `guess_column` there need be none, and the documents may
        then come first.
    data : labelled documents. Without labels, the result says what to expect of the documents, and
        how they have drifted. Without `data`, it says what each model file holds.
    details : whether the report on drift has the share of every class, and not just of ten.
    options : the flags that say how to read `data`, such as `text_column` or `guess_column`.
    """
    [reading] = _sorted_into(options, Reading)
    if reading.guess_column and data is None:
        models, data = (), cast(Documents, models)
    paths = [Path(models)] if isinstance(models, str | os.PathLike) else list(map(Path, models))
    if not paths and not reading.guess_column:
        raise ChisimError("give a model to score, or name a `guess_column`")
    if data is None:
        return frame_of(describe_models(paths))
    with running_job():
        source = _source(data)
        found = evaluate_models(paths, source, reading)
    if isinstance(found, list):
        return frame_of(drift_sheet(found, details))
    print_notes(source, found.notes)
    return frame_of(found.per_class())


def count(
    model: Documents,
    new: Documents | None = None,
    *,
    by: str | Sequence[str] | None = None,
    per: str | None = None,
    date_order: str | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Return each class's share of the documents, corrected for the errors of prediction.

    The result's `attrs["methods"]` is a paragraph for a methods section.

    Parameters
    ----------
    model : a model file. Documents that hold a random labelled sample need none, and come first.
    new : the documents to count.
    by : a column, or several to cross, for each of whose values the shares are given.
    per : "day", "week", "month" or "year", for a column of dates.
    date_order : "dmy", "mdy" or "ymd", where the dates do not show it.
    scheduler : the address of a Dask cluster to work on.
    options : the other flags of `chisim count`, such as `random_sample` or `guess_column`.
    """
    reading, predicting = _sorted_into(options, Reading, Predicting)
    groups = By(columns=_names(by), per=per, date_order=date_order)
    path = None if new is None else Path(cast(PathLike, model))
    with running_job():
        source = _source(model if new is None else new)
        table = count_shares(path, source, reading, groups, predicting, scheduler)
    shares = frame_of(table.sheet())
    shares.attrs["methods"] = table.paragraph
    return shares


def regress(
    docs: Documents,
    on: str | Sequence[str],
    *,
    logistic: bool = False,
    group_column: str | None = None,
    date_order: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Return each class's coefficients, with their standard errors and 95% intervals.

    The result's `attrs["methods"]` is a paragraph for a methods section.

    Parameters
    ----------
    docs : a file or a DataFrame that holds a random labelled sample.
    on : the column, or the columns, to regress on.
    logistic : whether to give log-odds, and not differences of share.
    group_column : a column, such as the author, by which the standard errors are clustered.
    date_order : "dmy", "mdy" or "ymd", where the dates do not show it.
    options : the other flags of `chisim regress`, such as `random_sample` or `guess_column`.
    """
    reading, predicting = _sorted_into(options, Reading, Predicting)
    question = Question(
        on=_names(on), logistic=logistic, group_column=group_column, date_order=date_order
    )
    with running_job():
        found = regress_classes(_source(docs), reading, question, predicting)
    coefficients = frame_of(found.sheet())
    coefficients.attrs["methods"] = found.paragraph
    return coefficients


def agree(
    *files: Documents,
    coder_column: str | Sequence[str] | None = None,
    out: PathLike | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Return how well coders agree, on the whole and by class.

    Parameters
    ----------
    files : each coder's labelled documents, or a model file.
    coder_column : the columns of one file that hold the coders' labels, which may be an LLM's.
    out : a file to which to write the documents on which they differ.
    options : the flags that say how to read the files, such as `label_column`.
    """
    [reading] = _sorted_into(options, Reading)
    with running_job():
        sources = list(map(_source, files))
        path = Path(out) if out else None
        return frame_of(measure_agreement(sources, reading, path, _names(coder_column)))


def cluster(
    docs: Documents,
    n_clusters: int | None = None,
    *,
    save: PathLike | None = None,
    depth: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Find the topics of documents. Return a row for each document, with its groups' names.

    Parameters
    ----------
    docs : a file, a folder, a DataFrame or a list of texts.
    n_clusters : the number of groups. None chooses it from the data.
    save : a model file to write. To get the groups' shares, give that to `count`.
    depth : the most levels of topics. 1 gives no sub-topics.
    options : the other flags of `chisim cluster`, such as `encoder` or `method`.
    """
    reading, learning, choice = _sorted_into(options, Reading, Learning, MethodChoice)
    with running_job():
        source = _source(docs)
        method = clusterer_for(
            source, reading, learning, choice, n_clusters=n_clusters, depth=depth
        )
        model = None if save is None else Path(save)
        inputs = learning.files() + choice.files()
        topics = find_topics(source, method, By(), save=model, other_inputs=inputs)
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
    """Return the words that are nearest to a word.

    Parameters
    ----------
    docs : the documents from which to learn which words are alike.
    word : one of their words.
    top : how many words to return.
    words, iterations : settings of the paper's own equations, which are used if either is given.
    options : the other flags of `chisim similar`, such as `stopwords`.
    """
    reading, choice = _sorted_into(options, Reading, MethodChoice)
    with running_job():
        equations = similarity_for(choice, words, iterations)
        nearest = find_similar_words(
            _source(docs), word, reading, count=top, stopwords=choice.stopwords, equations=equations
        )
        return frame_of(nearest)


def _sorted_into(options: dict[str, Any], *groups: Any) -> list[Any]:
    """Build each dataclass from the keywords that are its fields, and refuse any others."""
    names = [[field.name for field in fields(group)] for group in groups]
    known = [name for own in names for name in own]
    values = {}
    for name, value in options.items():
        if name not in known:
            raise ChisimError(f"unknown option '{name}'; {nearest_name(name, known)}")
        if name in ("text_column", "label_column"):
            value = tuple(map(str, value if isinstance(value, list | tuple) else [value]))
        if name == "encoder" and value is None:  # among the flags, None means not given
            value = "none"
        values[name] = os.fspath(value) if isinstance(value, os.PathLike) else value
    return [
        group(**{name: values[name] for name in own if name in values})
        for group, own in zip(groups, names, strict=True)
    ]


def _names(columns: str | Sequence[str] | None) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(map(str, columns or ()))


def _source(documents: Documents) -> Source:
    if isinstance(documents, str | os.PathLike):
        return Path(documents)
    if isinstance(documents, pd.DataFrame):
        return Frame(documents)
    return Frame(pd.DataFrame({"text": as_texts(documents)}))


def _training_source(documents: Documents | Sequence[PathLike]) -> Source:
    """Do as `_source`, but take a list for one of files if any item is a path or names a file."""
    if isinstance(documents, list | tuple) and documents:
        are_files = [isinstance(x, os.PathLike) or os.path.isfile(str(x)) for x in documents]
        if any(are_files):
            return source_of_files([Path(name) for name in documents])
    return _source(cast(Documents, documents))


def _sources(documents: Documents | None) -> list[Source]:
    return [] if documents is None else [_source(documents)]


def frame_of(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame(list(sheet.rows), columns=list(sheet.header))
