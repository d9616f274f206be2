"""What a task knows: its defaults, splits and scores, and how tables speak of them."""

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

Variants = list[Setting]  # parameters to set after the fit; each gives an outcome


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, float]
    seconds: dict[str, float]
    predicted: Array  # documents × classes or clusters, bool
    chosen: Setting = field(default_factory=dict)  # by tuning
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
    single_label: bool
    in_percent: bool

    has_best_method: ClassVar[bool] = True  # or else no score is one to maximise

    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        raise NotImplementedError

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        """Which of the recorded scores a table shows."""
        raise NotImplementedError

    def describe(self, data: DataFacts) -> str:
        raise NotImplementedError

    def design(self, config: Settings) -> Design:
        raise NotImplementedError
