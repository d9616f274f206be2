"""Collecting the outcomes of an experiment's runs into its record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chisim_cli.analysis.significance import compare_on_documents
from chisim_cli.base.arrays import Array
from chisim_cli.experiments.config.schema import Experiment, Point
from chisim_cli.experiments.protocols.datasets import Pool
from chisim_cli.experiments.protocols.splits import Split
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.protocols.tasks.task import Outcome
from chisim_cli.experiments.results.record import DataFacts, PointResult, Record, Settings, Timings
from chisim_cli.experiments.runner.provenance import library_versions
from chisim_cli.papers.vectorizer import TextVectorizer

# For each cache key: the outcome, the message of its failure, or None until it is computed.
Outcomes = dict[str, Outcome | str | None]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All the runs of one point of an experiment."""

    point: Point
    metric: str
    pool: Pool
    words: dict[str, TextVectorizer]  # for each method
    splits: list[Split]
    keys: dict[str, list[str]]  # for each method, the cache key of each run's outcome


@dataclass(frozen=True)
class Predictions:
    """What each method predicted for each document, at one point of an experiment."""

    at: dict[str, str]
    names: Sequence[str]  # of the pool's documents
    splits: list[Split]
    predicted: dict[str, list[Array]]  # by method and run: documents × classes or clusters

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield a row for each method, run and document, with its true and predicted labels."""
        for id, runs in self.predicted.items():
            for run, (split, found) in enumerate(zip(self.splits, runs, strict=True), start=1):
                if len(split.test):
                    rows = split.test
                    truth = split.test_labels
                    given = split.classes
                else:
                    rows = split.train
                    truth = split.train_labels
                    given = [str(number + 1) for number in range(found.shape[1])]
                for row, true, own in zip(rows, truth, found, strict=True):
                    yield self.at | {
                        "run": run,
                        "method": id,
                        "document": self.names[row],
                        "true": ";".join(split.classes[i] for i in true.nonzero()[0]),
                        "predicted": ";".join(given[i] for i in own.nonzero()[0]),
                    }


@dataclass(frozen=True)
class Result:
    record: Record  # a method that failed at a point is left out of that point
    timings: Timings
    failures: list[str]
    predictions: list[Predictions]


def collect(experiment: Experiment, plans: list[Plan], outcomes: Outcomes) -> Result:
    """Return an experiment's result, from the plan of each point and the outcomes of all runs."""
    points = []
    seconds = []
    failures: list[str] = []
    predictions = []
    machines = set()
    for plan in plans:
        runs = _finished_runs(plan, outcomes, failures)
        if not runs:
            continue
        predicted = {id: [run.predicted for run in own] for id, own in runs.items()}
        names = plan.pool.summary().names
        predictions.append(Predictions(plan.point.at, names, plan.splits, predicted))
        points.append(_point_result(plan, runs, predicted, _keeps_confusion(plan, plans)))
        machines |= {run.hardware for own in runs.values() for run in own}
        seconds.append({id: _by_name([run.seconds for run in own], 5) for id, own in runs.items()})
    record = Record(
        name=experiment.name,
        title=experiment.title,
        changes=list(experiment.changes),
        metric=experiment.metric,
        libraries=library_versions(),
        published=experiment.published,
        points=points,
    )
    timings = Timings(hardware="; ".join(sorted(machines)), points=seconds)
    return Result(record, timings, failures, predictions)


def _finished_runs(plan: Plan, outcomes: Outcomes, failures: list[str]) -> dict[str, list[Outcome]]:
    """Return the outcomes of each method that never failed. Add the others to `failures`."""
    place = "".join(f" at {key}={label}" for key, label in plan.point.at.items())
    runs = {}
    for id, keys in plan.keys.items():
        found = [outcomes[key] for key in keys]
        reasons = [outcome for outcome in found if isinstance(outcome, str)]
        if reasons:
            failures.append(f"the method {id} failed{place}: {reasons[0]}")
        else:
            runs[id] = [outcome for outcome in found if isinstance(outcome, Outcome)]
    return runs


def _keeps_confusion(plan: Plan, plans: list[Plan]) -> bool:
    """Return whether the point's confusion matrices are recorded.

    They are for a dataset's only point, or the last of its learning curve. A sweep over other keys
    would have too many.
    """
    at = plan.point.at
    of_dataset = [other for other in plans if other.point.at.get("dataset") == at.get("dataset")]
    return plan is of_dataset[-1] and at.keys() <= {"dataset", "protocol.train_per_class"}


def _point_result(
    plan: Plan,
    runs: dict[str, list[Outcome]],
    predicted: dict[str, list[Array]],
    with_confusion: bool,
) -> PointResult:
    config = plan.point.config
    summary = plan.pool.summary()
    split = plan.splits[0]
    confusion = {}
    if TASKS[config.task].single_label and with_confusion and len(split.test):
        truth = np.vstack([each.test_labels for each in plan.splits]).T.astype(float)
        for id, own in predicted.items():
            confusion[id] = (truth @ np.vstack(own)).astype(int).tolist()
    tests = None
    has_one_test_part = all(np.array_equal(each.test, split.test) for each in plan.splits)
    if config.protocol.split == "standard" and has_one_test_part:
        tests = compare_on_documents(plan.metric, split.test_labels, predicted)
    methods = {id: config.methods[id] for id in runs}
    return PointResult(
        at=plan.point.at,
        config=Settings(**config.model_dump(exclude={"methods"}), methods=methods),
        data=DataFacts(
            fingerprint=summary.fingerprint,
            classes=split.classes,
            train=len(split.train),
            test=len(split.test),
            spare=len(split.spare),
            notes=summary.notes + _shortfall(split, config.protocol.train_per_class),
        ),
        scores={id: _by_name([run.scores for run in own], 10) for id, own in runs.items()},
        confusion=confusion,
        document_tests=tests,
        chosen={id: [run.chosen for run in own] for id, own in runs.items() if own[0].chosen},
    )


def _shortfall(split: Split, per_class: int | None) -> list[str]:
    """Return a note if some classes have fewer training documents than were asked for."""
    sizes = split.train_labels.sum(axis=0)
    if not per_class or not len(split.test) or sizes.min() >= per_class:
        return []
    short = f"{(sizes < per_class).sum()} of {len(sizes)} classes have fewer training documents"
    return [f"train_per_class is {per_class}, but {short} (as few as {sizes.min()})"]


def _by_name(runs: list[dict[str, float]], digits: int) -> dict[str, list[float]]:
    """Return each value that all runs have, as a list over the runs.

    Rounding drops the last bits, which differ between machines, and adding 0.0 drops any −0.0.
    """
    shared = [name for name in runs[0] if all(name in run for run in runs)]
    return {name: [round(float(run[name]), digits) + 0.0 for run in runs] for name in shared}
