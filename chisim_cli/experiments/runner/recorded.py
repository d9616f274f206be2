"""Rebuilding an experiment from its record, and choosing the folder for a new record."""

from pathlib import Path

from chisim_cli.base.errors import ChisimError
from chisim_cli.experiments.config.schema import Config, Experiment, Point
from chisim_cli.experiments.config.validation import migrated_algorithm, with_defaults
from chisim_cli.experiments.results.record import SCORES_FILE, Record, read_record
from chisim_cli.files.storage import digest


def experiment_of(record: Record) -> Experiment:
    """Return the experiment that a record came from. Keys added since get their defaults."""
    points = []
    for point in record.points:
        values = point.config.model_dump()
        for spec in values["methods"].values():
            spec["algorithm"] = migrated_algorithm(spec["algorithm"])
        values["methods"] = {id: with_defaults(spec) for id, spec in values["methods"].items()}
        try:
            points.append(Point(point.at, Config.model_validate(values)))
        except ValueError as error:
            raise ChisimError(f"the record of {record.name} is damaged: {error}") from error
    return Experiment(record.name, record.title, record.metric, points, published=record.published)


def folder_for(experiment: Experiment, record: Record, out: Path) -> Path:
    """Return `out/NAME`, or `out/NAME@HASH` if the results are of other settings than NAME's.

    Only a shipped config, run whole and as it stands, replaces a record of other settings.
    """
    plain = out / experiment.name
    points = experiment_of(record).points
    as_it_stands = not experiment.changed and points == experiment.points
    is_free = not (plain / SCORES_FILE).exists() or _points_in(plain) == points
    if as_it_stands and (is_free or experiment.shipped):
        return plain
    settings = digest([point.config.model_dump() for point in points])
    return out / f"{experiment.name}@{settings[:8]}"


def _points_in(folder: Path) -> list[Point] | None:
    try:
        return experiment_of(read_record(folder)).points
    except ChisimError:
        return None
