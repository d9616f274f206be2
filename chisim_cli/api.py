"""Running experiments and keeping their results, for notebooks and for the commands."""

from pathlib import Path

from chisim_cli.config.schema import Experiment
from chisim_cli.experiment.recorded import folder_for
from chisim_cli.experiment.runner import Resources, Result, run_experiments
from chisim_cli.report.experiment_files import write_tables
from chisim_cli.results.store import write_record
from chisim_cli.storage import require_writable
from chisim_cli.terminal import note


def run_and_record(experiments: list[Experiment], out: Path, resources: Resources) -> list[Result]:
    for folder in (out, *(out / experiment.name for experiment in experiments)):
        require_writable(folder)
    results = run_experiments(experiments, resources)
    for experiment, result in zip(experiments, results, strict=True):
        for message in dict.fromkeys(x for p in result.record.points for x in p.data.notes):
            note(f"{experiment.name}: {message}")
        if result.record.points:
            folder = folder_for(experiment, result.record, out)
            write_record(folder, result.record, result.timings)
            write_tables(folder, result.record)
            note(f"{experiment.name}: saved in {folder}")
    return results
