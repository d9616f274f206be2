"""`make spread`: run recorded experiments as other processors would, and record what moves.

It needs an x86 processor and the OpenBLAS of NumPy's and SciPy's wheels, which has a kernel for
each family of processors. The kernels add up their products in different orders.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from threadpoolctl import threadpool_info

from chisim_cli.experiments.results.record import find_folder, read_record, recorded_folders
from chisim_cli.experiments.runner.checking import check_experiments
from chisim_cli.experiments.runner.planning import Resources
from chisim_cli.experiments.runner.spread import Spread, measured_spread


def kernels_in_use():
    return {x["architecture"] for x in threadpool_info() if x["internal_api"] == "openblas"}


def rerun(arguments):
    """Return the name of this process's kernel, and a fresh record of each experiment."""
    [kernel] = kernels_in_use()
    resources = Resources(memory_limit=4, jobs=arguments.jobs)
    checks = check_experiments(
        arguments.results, arguments.names, resources, methods=arguments.method
    )
    for found in checks:
        if found.result.failures or found.changed_keys:
            raise SystemExit(f"{found.name} does not run as it was recorded: see `chisim check`.")
    return kernel, [found.result.record for found in checks]


def main():
    parser = argparse.ArgumentParser(prog="make spread", description=__doc__)
    parser.add_argument("names", nargs="*", help="The experiments. The default is all of them.")
    parser.add_argument("--results", type=Path, default=Path("results"), help="Their folder.")
    parser.add_argument("--method", action="append", default=[], help="Measure only this method.")
    parser.add_argument("--kernels", nargs="+", default=["Sandybridge", "Nehalem"])
    parser.add_argument("--jobs", type=int, help="The number of processes.")
    arguments = parser.parse_args()
    arguments.names = arguments.names or [x.name for x in recorded_folders(arguments.results)]

    # A record that is out of date would otherwise have its drift written down as spread.
    resources = Resources(memory_limit=4, jobs=arguments.jobs)
    here = check_experiments(
        arguments.results, arguments.names, resources, most_runs=1, methods=arguments.method
    )
    for name, found in zip(arguments.names, here, strict=True):
        record = read_record(find_folder(arguments.results, name))
        if measured_spread(record, {"here": found.result.record}):
            raise SystemExit(f"{name} has other scores here than in its record: record it again.")

    records = {}
    for wanted in arguments.kernels:
        os.environ["OPENBLAS_CORETYPE"] = wanted  # which OpenBLAS reads when a process loads it
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            kernel, found = process.submit(rerun, arguments).result()
        if kernel in records.keys() | kernels_in_use():
            raise SystemExit(f"Asked for {wanted}, OpenBLAS took {kernel}, which is nothing new.")
        records[kernel] = found

    for position, name in enumerate(arguments.names):
        folder = find_folder(arguments.results, name)
        record = read_record(folder)
        moved = measured_spread(record, {x: found[position] for x, found in records.items()})
        before = Spread.read(folder).cells
        kept = [x for x in before if arguments.method and x.method not in arguments.method]
        Spread(cells=kept + moved).write(folder)
        spreads = [f"{x.method} has a spread of {x.scores[record.metric]:.4f}" for x in moved]
        print(f"{name}: {'; '.join(spreads) or 'no score moved'}")


if __name__ == "__main__":
    main()
