"""Run experiments and load datasets, from Python and for the commands."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from chisim_cli.api.documents import frame_of
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.experiments.config.from_python import with_frames_as_files
from chisim_cli.experiments.config.loading import load_experiment
from chisim_cli.experiments.config.schema import Experiment
from chisim_cli.experiments.config.shipped import find_config
from chisim_cli.experiments.corpora import download
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.protocols.datasets import Pool
from chisim_cli.experiments.protocols.splits import draw_split
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.results.record import Record, write_record
from chisim_cli.experiments.runner.collecting import Result
from chisim_cli.experiments.runner.planning import Resources, run_experiments
from chisim_cli.experiments.runner.recorded import folder_for
from chisim_cli.experiments.tables.experiment_files import write_tables
from chisim_cli.experiments.tables.experiment_tables import (
    SUMMARY_COLUMNS,
    comparison_sheet,
    render,
    summary_rows,
)
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.storage import require_writable
from chisim_cli.files.writers.rows import deliver


@dataclass(frozen=True, repr=False)
class Results:
    """What `run` returns. Scores are fractions. Each key of a `grid` is one more column."""

    _result: Result
    folder: Path | None

    @property
    def scores(self) -> pd.DataFrame:
        """Every run's scores, in the columns method, run, metric and value."""
        return pd.DataFrame(
            point.at | {"method": id, "run": run, "metric": metric, "value": value}
            for point in self._result.record.points
            for id, metrics in point.scores.items()
            for metric, values in metrics.items()
            for run, value in enumerate(values, start=1)
        )

    @property
    def summary(self) -> pd.DataFrame:
        """The columns of `--format csv`: the mean of each method and metric, and its verdict."""
        record = self._result.record
        return pd.DataFrame(
            dict(zip(SUMMARY_COLUMNS, row, strict=True)) | point.at
            for point in record.points
            for row in summary_rows(record, point)
        )

    @property
    def comparisons(self) -> pd.DataFrame:
        """A significance test for each pair of methods.

        The columns are metric, method, other, difference, low, high, p, p_holm and test.
        """
        return frame_of(comparison_sheet(self._result.record))

    @property
    def predictions(self) -> pd.DataFrame:
        """Every answer, in the columns run, method, document, true and predicted."""
        return pd.DataFrame(row for point in self._result.predictions for row in point.rows())

    @property
    def chosen(self) -> pd.DataFrame:
        """The values that `tune` chose, in the columns method, run, parameter and value."""
        return pd.DataFrame(
            point.at | {"method": id, "run": run, "parameter": name, "value": value}
            for point in self._result.record.points
            for id, settings in point.chosen.items()
            for run, setting in enumerate(settings, start=1)
            for name, value in setting.items()
        )

    def table(self, form: str = "text", *, details: bool = False) -> str:
        """Return the table of results as "text", "markdown", "latex", "csv" or "json".

        With `details`, it has every metric, the intervals and all the notes, as with `--details`.
        """
        return render([self._result.record], form, details)

    def __repr__(self) -> str:
        return self.table()


def run(
    config: str | os.PathLike[str] | dict[str, Any],
    out: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    memory_limit: float = 2.0,
    plot_format: Literal["png", "pdf", "svg"] = "png",
) -> Results:
    """Run an experiment, as `chisim run` does. A method that fails raises a ChisimError.

    Parameters
    ----------
    config : a file, a shipped config's name, or a dict. A dict may have estimators or functions
        as `algorithm`, and DataFrames as `dataset`, `dataset.path` or `dataset.test_path`.
    out : the results folder to write to, if any. A DataFrame is kept there, in `frames/`.
    jobs, scheduler, memory_limit, plot_format : as the command's options.
    """
    if plot_format not in ("png", "pdf", "svg"):
        raise ChisimError(f"plot_format is png, pdf or svg, not {plot_format!r}")
    results = None if out is None else Path(out)
    with tempfile.TemporaryDirectory() as scratch:
        frames = (results or Path(scratch)) / "frames"  # kept so that `check` can run it again
        target = (
            with_frames_as_files(config, frames) if isinstance(config, dict) else os.fspath(config)
        )
        resources = Resources(memory_limit, jobs, scheduler, caches_texts=not frames.exists())
        [(result, folder)] = run_and_record(
            [load_experiment(target, TASKS)], results, resources, plot_formats=[plot_format]
        )
    if result.failures:
        raise ChisimError("\n".join(result.failures))
    return Results(result, folder)


def run_and_record(
    experiments: list[Experiment],
    out: Path | None,
    resources: Resources,
    *,
    predictions: bool = False,
    plot_formats: Sequence[str] = (),
) -> list[tuple[Result, Path | None]]:
    """Run the experiments, and return each result with the folder that it was saved in, if any."""
    if out:
        for folder in (out, *(out / experiment.name for experiment in experiments)):
            require_writable(folder)
    recorded: list[tuple[Result, Path | None]] = []
    results = run_experiments(experiments, resources)
    for experiment, result in zip(experiments, results, strict=True):
        _print_data_notes(experiment.name, result.record)
        if out and result.record.points:
            recorded.append(
                (result, _save_result(experiment, result, out, predictions, plot_formats))
            )
        else:
            recorded.append((result, None))
    return recorded


def _print_data_notes(name: str, record: Record) -> None:
    """Print what was merged or left out of each dataset, once however many points share it."""
    lines = []
    for point in record.points:
        dataset = point.at.get("dataset")
        prefix = f"{name}: {dataset}" if dataset else name
        lines += [f"{prefix}: {message}" for message in point.data.notes]
    for line in dict.fromkeys(lines):
        note(line)


def _save_result(
    experiment: Experiment,
    result: Result,
    out: Path,
    predictions: bool,
    plot_formats: Sequence[str],
) -> Path:
    """Write the record, the tables and, if asked, the predictions. Return their folder."""
    folder = folder_for(experiment, result.record, out)
    write_record(folder, result.record, result.timings)
    write_tables(folder, result.record, plot_formats)
    if predictions:
        rows = (row for point in result.predictions for row in point.rows())
        first = next(rows)
        values = (list(row.values()) for row in chain([first], rows))
        deliver(Sheet(list(first), values), folder / "predictions.csv", "csv", "")
    note(f"{experiment.name}: saved in {folder}")
    return folder


def load(name: str) -> pd.DataFrame:
    """Return a shipped dataset or corpus, with the columns text, label and split.

    A dataset that is sampled or split at random comes as its first run has it. Where documents may
    have several labels, each label is a list.
    """
    is_corpus = name in CORPORA and not find_config(name, Path())
    rows, multilabel = _corpus_rows(name) if is_corpus else _dataset_rows(name)
    frame = pd.DataFrame(rows, columns=["text", "label", "split"])
    return frame if multilabel else frame.assign(label=[own[0] for own in frame.label])


def _corpus_rows(name: str) -> tuple[list[Row], bool]:
    """Return each document's text, labels and part, and whether the corpus is multilabel."""
    _, documents = download.fetch(CORPORA[name])
    rows: list[Row] = [(d.text, sorted(d.labels), d.part) for d in documents]
    return rows, any(len(document.labels) != 1 for document in documents)


def _dataset_rows(name: str) -> tuple[list[Row], bool]:
    """Return the rows of the first split of a config's dataset, and whether it is multilabel."""
    config = load_experiment(name, TASKS).points[0].config
    task = TASKS[config.task]
    pool = Pool(config.dataset, task.single_label)
    split = draw_split(config, pool.summary(), 0, task.divide)
    parts = {"train": (split.train, split.train_labels), "test": (split.test, split.test_labels)}
    rows: list[Row] = []
    for part, (documents, labels) in parts.items():
        for text, own in zip(pool.texts()[documents], labels, strict=True):
            rows.append((text, [split.classes[i] for i in np.flatnonzero(own)], part))
    return rows, not (task.single_label or config.dataset.single_label)
