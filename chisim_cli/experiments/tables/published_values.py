"""The published values that an experiment's scores are set beside: a paper's, or its config's."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from chisim_cli.experiments.config.loading import load_experiment
from chisim_cli.experiments.config.method_specs import with_defaults
from chisim_cli.experiments.config.schema import Config
from chisim_cli.experiments.config.shipped import shipped_configs
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.results.schema import PointResult, Record
from chisim_cli.experiments.results.verdicts import VERDICTS, Difference, Mean
from chisim_cli.experiments.tables.cells import Published, place_of
from chisim_cli.experiments.tables.paper_tables import PUBLISHED_RUNS, PaperTable, paper_tables

_OTHER_PROTOCOL = "No published values are shown: these settings differ from the paper's protocol."


@dataclass(frozen=True)
class PublishedValues:
    point: PointResult
    values: dict[tuple[str, str], Published] = field(default_factory=dict)  # by method and metric
    notes: list[str] = field(default_factory=list)

    def aside(self, id: str, metric: str) -> str:
        """A cell's second line."""
        published = self.values.get((id, metric))
        return published.beside(self.point, self._ours(id, metric)) if published else ""

    def columns(self, id: str, metric: str) -> tuple[float | None, str | None]:
        """The value, as a fraction, and the verdict."""
        published = self.values.get((id, metric))
        if not published:
            return None, None
        return published.mean.value, Difference.of(self._ours(id, metric), published.mean).verdict

    def summary(self) -> list[str]:
        counts = Counter(self.columns(*key)[1] for key in self.values)
        parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
        return [f"Of {len(self.values)} published score(s): {parts}."] if self.values else []

    def _ours(self, id: str, metric: str) -> Mean:
        return Mean.of(self.point.scores[id][metric])


def published_values(record: Record, point: PointResult) -> PublishedValues:
    found = PublishedValues(point)
    if point.config.dataset.get("corpus") and not point.at:
        _add_those_of_papers(found, record.name)
    for id, by_place in record.published.items():
        printed = by_place.get(place_of(point))
        if printed and record.metric in point.scores.get(id, ()):
            # A config doesn't say over how many runs a published deviation is: take our number.
            found.values[id, record.metric] = Published.of(printed, point, point.n_splits)
    return found


def _add_those_of_papers(found: PublishedValues, name: str) -> None:
    """For each method that has the settings of a paper's cell, whatever it is called here."""
    point = found.point
    protocol = _protocol(Config.model_validate(point.config.model_dump()))
    is_papers_own = False
    for table in _score_tables():
        cells = [cell for cell in table.cells() if cell.get("published")]
        is_papers_own |= any(cell["experiment"] == name for cell in cells)
        matches = [
            (id, cell)
            for cell in cells
            if _protocol(paper := _config_of(cell["experiment"])) == protocol
            for id, spec in point.config.methods.items()
            if with_defaults(spec) == paper.methods[cell["method"]]
            and cell["metric"] in point.scores[id]
        ]
        for id, cell in matches:
            found.values[id, cell["metric"]] = Published.of(
                cell["published"], point, PUBLISHED_RUNS
            )
        if matches:
            found.notes.extend(table.source_notes)
    if is_papers_own and not found.values and protocol != _protocol(_config_of(name)):
        found.notes.append(_OTHER_PROTOCOL)


def _protocol(config: Config) -> dict[str, Any]:
    """All but the methods. No paper names its seed, so any will do."""
    return config.model_dump(exclude={"methods": True, "protocol": {"seed"}})


@cache
def _score_tables() -> list[PaperTable]:
    return [table for table in paper_tables().values() if not table.is_timing]


@cache
def _config_of(experiment: str) -> Config:
    return load_experiment(str(shipped_configs()[experiment]), TASKS).points[0].config
