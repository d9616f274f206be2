"""The base class of the tasks: how one is split and scored, and how tables describe it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from chisim_cli.base.arrays import Array
from chisim_cli.experiments.config.schema import TaskRules
from chisim_cli.experiments.protocols.fitting import (
    Setting,
    Trial,
)
from chisim_cli.experiments.protocols.splits import Divider
from chisim_cli.experiments.results.record import DataFacts, Settings
from chisim_cli.experiments.runner.provenance import hardware

# Settings that are applied after one shared fit. Each gives its own outcome.
Variants = list[Setting]


@dataclass(frozen=True)
class Outcome:
    """What one method gave in one run."""

    scores: dict[str, float]
    seconds: dict[str, float]
    predicted: Array  # documents × classes or clusters, bool
    chosen: Setting = field(default_factory=dict)  # the parameters that tuning chose
    hardware: str = field(default_factory=hardware)  # where the seconds were measured


class Design(NamedTuple):
    """What a table's legend says of an experiment."""

    varied: str  # what differs between the runs
    test: str  # the significance test that suits that
    stronger: str  # a design that could show smaller differences
    warnings: list[str]


@dataclass(frozen=True)
class Task(TaskRules):
    divide: Divider
    single_label: bool  # whether documents with several labels are left out
    in_percent: bool  # whether tables show scores in percent, and not as fractions

    has_best_method: ClassVar[bool] = True  # False if a higher score is not a better one

    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        """Fit the trial's method once, and yield an outcome for each variant."""
        raise NotImplementedError

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        """Return the names of those recorded scores that a table shows."""
        raise NotImplementedError

    def describe(self, data: DataFacts) -> str:
        """Return a sentence on the documents and classes, for the notes under a table."""
        raise NotImplementedError

    def design(self, config: Settings) -> Design:
        """Return what the notes under a table say about how the experiment was run."""
        raise NotImplementedError
