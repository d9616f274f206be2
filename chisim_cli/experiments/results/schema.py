"""The layout of `scores.json` and `timings.json`. A change to it needs a step in migrations.py."""

from typing import Any, Self

from pydantic import BaseModel, model_validator

from chisim_cli.analysis.paired_documents import DocumentTests
from chisim_cli.experiments.results.migrations import FORMAT_VERSION

PerRun = dict[str, dict[str, list[float]]]  # method id, then metric, then one value per run


class Settings(BaseModel):
    """A config as plain values, so that no change to the config's classes can break a record."""

    task: str
    dataset: dict[str, Any]
    preprocessing: dict[str, Any]
    protocol: dict[str, Any]
    methods: dict[str, dict[str, Any]]


class DataFacts(BaseModel):
    fingerprint: str
    classes: list[str]
    train: int  # documents in the first run; all of them, in a clustering
    test: int
    spare: int | None  # of the training part, left out by `train_per_class`; None if unknown
    notes: list[str]


class PointResult(BaseModel):
    at: dict[str, str]
    config: Settings
    data: DataFacts
    scores: PerRun
    confusion: dict[str, list[list[int]]]  # true × predicted, summed over the runs
    document_tests: DocumentTests | None  # where all runs share their test documents
    chosen: dict[str, list[dict[str, Any]]]  # by `tune`, for each method and run

    @property
    def n_splits(self) -> int:
        protocol = self.config.protocol
        return protocol["runs"] * (protocol["folds"] if protocol["split"] == "kfold" else 1)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        lengths = {len(runs) for metrics in self.scores.values() for runs in metrics.values()}
        if self.scores.keys() != self.config.methods.keys() or lengths != {self.n_splits}:
            raise ValueError("the scores don't cover the config's methods and runs")
        return self


class Record(BaseModel):
    """All that is the same whenever an experiment is repeated."""

    format_version: int = FORMAT_VERSION
    name: str
    title: str
    changes: list[str]  # that options made to the config, each as KEY=VALUE
    metric: str
    libraries: dict[str, str]
    published: dict[str, dict[str, str]]  # as the config has them; nothing measured reads them
    points: list[PointResult]


class Timings(BaseModel):
    format_version: int = FORMAT_VERSION
    hardware: str
    points: list[PerRun]
