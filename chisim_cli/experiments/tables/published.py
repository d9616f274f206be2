"""Finding the published scores that an experiment's own can be compared with."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from chisim_cli.experiments.config.loading import load_experiment
from chisim_cli.experiments.config.schema import Config
from chisim_cli.experiments.config.shipped import shipped_configs
from chisim_cli.experiments.config.validation import with_defaults
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.results.record import PointResult, Record
from chisim_cli.experiments.tables.paper_tables import (
    PUBLISHED_RUNS,
    Compared,
    PaperTable,
    paper_tables,
)

_OTHER_PROTOCOL = "No published values are shown: these settings differ from the paper's protocol."


@dataclass
class Published:
    """What is published for one point of an experiment."""

    compared: dict[tuple[str, str], Compared] = field(default_factory=dict)  # by method and metric
    quoted: dict[str, str] = field(default_factory=dict)  # scores of methods that were not run
    caveats: list[str] = field(default_factory=list)  # what a reader must know to trust a verdict
    sources: list[str] = field(default_factory=list)  # the longer notes


def published_for(record: Record, point: PointResult) -> Published:
    """Collect a point's published scores, from the papers' tables and from its own config."""
    found = Published()
    if point.config.dataset.get("corpus") and not point.at:
        _add_scores_of_papers(found, point, record.name)
    for id, by_place in record.published.items():
        printed = by_place.get(", ".join(point.at.values()))
        scores = point.scores.get(id, {}).get(record.metric)
        if printed and scores:
            # A config doesn't say over how many runs a published deviation is: take our number.
            found.compared[id, record.metric] = Compared.of(point, scores, printed, point.n_splits)
        elif printed:
            found.quoted[f"{id} (published)"] = printed
    return found


def _add_scores_of_papers(found: Published, point: PointResult, name: str) -> None:
    """Add a paper's score for each method that was run with the paper's settings, under any id."""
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
            scores = point.scores[id][cell["metric"]]
            compared = Compared.of(point, scores, cell["published"], PUBLISHED_RUNS)
            found.compared[id, cell["metric"]] = compared
        if matches:
            _, cell = matches[0]
            found.caveats += cell.get("caveats", [])
            found.sources += [
                *cell.get("notes", []),
                *cell.get("as_printed", []),
                table.source_note,
            ]
    if is_papers_own and not found.compared and protocol != _protocol(_config_of(name)):
        found.caveats.append(_OTHER_PROTOCOL)


def _protocol(config: Config) -> dict[str, Any]:
    """Return the settings that must equal a paper's. The seed is free, as no paper names one."""
    return config.model_dump(exclude={"methods": True, "protocol": {"seed"}})


@cache
def _score_tables() -> list[PaperTable]:
    return [table for table in paper_tables().values() if not table.is_timing]


@cache
def _config_of(experiment: str) -> Config:
    return load_experiment(str(shipped_configs()[experiment]), TASKS).points[0].config
