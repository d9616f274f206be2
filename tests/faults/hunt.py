"""In the seeded copy: find whether each fault changes a result, and whether CI catches it.

A survey without faults notes which tests and which cells of the papers' tables reach each fault,
and what they cost. Each fault is then switched on in forks of this process, which run only those,
the cheapest first.
"""

import json
import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import hypothesis
import numpy as np
import pytest

from chisim_cli.experiments.results.record import find_record
from chisim_cli.experiments.runner.checking import check_experiments
from chisim_cli.experiments.runner.planning import Resources
from chisim_cli.experiments.tables.paper_tables import paper_tables
from tests.faults import switch

# The part of CI's tests that is about the seeded code. The others might catch still more.
TESTS = [
    "tests/papers",
    "tests/analysis/test_scores.py",
    "tests/analysis/test_scores_by_reference.py",
    "tests/experiments/test_protocols.py",
    "tests/experiments/test_runner.py",
    "tests/experiments/test_splits.py",
]
TARGET = 0.95  # the share of the faults that change a score which must be caught
RESULTS = Path("results").resolve()
# A fault that changes nothing would otherwise take all runs of all tables. A patient search begins
# nothing new after this many seconds of the processor's time.
_PATIENCE = 8
_HANGS_AFTER = 600  # seconds


@dataclass(frozen=True)
class Cell:
    """One method in one experiment of the papers' tables."""

    experiment: str
    method: str

    def __str__(self):
        return f"{self.experiment} / {self.method}"

    def effect(self, runs):
        """Check so many runs. Return "crash", "drift", "change" if `check` allows it, or None."""
        resources = Resources(memory_limit=4, jobs=1)
        try:
            [found] = check_experiments(
                RESULTS, [self.experiment], resources, most_runs=runs, methods=[self.method]
            )
        except Exception:
            return "crash"
        if found.result.failures:
            return "crash"
        if found.drifted:
            return "drift"
        [before] = find_record(RESULTS, self.experiment).points
        [now] = found.result.record.points
        for metric, values in before.scores[self.method].items():
            fresh = now.scores[self.method][metric]
            if not np.allclose(fresh, values[: len(fresh)], rtol=0, atol=1e-9):
                return "change"
        return None


def cells():
    tables = [table for table in paper_tables().values() if "on_request" not in table.layout]
    for name in dict.fromkeys(name for table in tables for name in table.experiments()):
        [point] = find_record(RESULTS, name).points
        yield from (Cell(name, method) for method in point.scores)


def fails(test):
    before = test.session.testsfailed
    test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
    return test.session.testsfailed > before


def survey(subjects, goes_wrong):
    """Return each subject's position and the faults that it reaches, the cheapest first."""
    found = []
    for position, subject in enumerate(subjects):
        switch.reached.clear()
        start = time.process_time()
        if goes_wrong(subject):
            print(f"Left out, since it differs or fails without a fault: {subject}", flush=True)
        else:
            found.append((time.process_time() - start, position, set(switch.reached)))
    return [(position, reached) for _, position, reached in sorted(found)]


def patiently(subjects):
    start = time.process_time()
    for subject in subjects:
        if time.process_time() - start > _PATIENCE:
            return
        yield subject


def in_fork(function, **variables):
    """Return the function's result from a fork with these variables, or None if the fork dies."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work():
        os.environ.update(variables)
        sender.send(function())

    process = context.Process(target=work)
    process.start()
    process.join()  # the results are small enough to wait in the pipe
    return receiver.recv() if receiver.poll() else None


@dataclass(frozen=True)
class Trial:
    """One fault, with the tests and the cells that reach it."""

    number: int
    changes_documents: bool  # whether the cached, tokenised documents could hide it
    tests: list
    cells: list

    def verdict(self):
        """Return "crash", "change" or "same", and what catches the fault, if anything does."""
        caught = self._failing_test(patiently(self.tests))
        # The first run of each cell is what CI checks. To give up early on a fault that no test has
        # caught might flatter the count, so that one gets all the cells.
        effect, cell = self._first_effect(patiently(self.cells) if caught else self.cells, runs=1)
        if effect in ("crash", "drift"):
            return "crash" if effect == "crash" else "change", caught or f"check {cell}"
        if not effect:
            effect, cell = self._first_effect(patiently(self.cells), runs=None)
        if not effect:
            return "same", caught
        # The fault matters, so whatever CI would run gets its chance.
        caught = caught or self._failing_test(self.tests) or self._drifting_cell()
        return "change", caught

    def _failing_test(self, tests):
        def search():
            return next((test.nodeid for test in tests if fails(test)), "")

        found = self._with_fault(search)
        if found and in_fork(lambda: fails(next(x for x in self.tests if x.nodeid == found))):
            raise RuntimeError(f"{found} also fails without the fault")
        return "a test that crashes or hangs" if found is None else found

    def _first_effect(self, cells, runs):
        def search():
            effects = ((cell.effect(runs), cell) for cell in cells)
            return next((pair for pair in effects if pair[0]), (None, None))

        return self._with_fault(search) or ("crash", "crashes or hangs")

    def _drifting_cell(self):
        def search():
            drifting = (cell for cell in self.cells if cell.effect(1) in ("crash", "drift"))
            return next((f"check {cell}" for cell in drifting), "")

        return self._with_fault(search)

    def _with_fault(self, function):
        def limited():
            signal.alarm(_HANGS_AFTER)  # its signal ends the process
            return function()

        with TemporaryDirectory() as empty:
            cache = empty if self.changes_documents else os.environ["CHISIM_CACHE"]
            return in_fork(limited, **{switch.VARIABLE: str(self.number), "CHISIM_CACHE": cache})


class Hunt:
    """A pytest plugin that takes over once the tests are collected, so that forks share them."""

    def __init__(self, faults):
        self.faults = faults
        self.counts = Counter()  # by the effect, and by whether the fault was caught

    def pytest_collection(self):
        # Whether a test fails is enough here, and shrinking its example would take long.
        phases = [hypothesis.Phase.explicit, hypothesis.Phase.generate]
        hypothesis.settings.register_profile("unshrunk", hypothesis.settings(), phases=phases)
        hypothesis.settings.load_profile("unshrunk")

    def pytest_runtestloop(self, session):
        tests = session.items
        all_cells = list(cells())
        # The libraries that these load stay loaded for the forks.
        cell_survey = survey(all_cells, lambda cell: cell.effect(runs=1))
        test_survey = survey(tests, fails)
        for fault in self.faults:
            number = fault["number"]
            trial = Trial(
                number,
                changes_documents=fault["area"] == "preprocessing",
                tests=[tests[i] for i, reached in test_survey if number in reached],
                cells=_methods_in_turn(all_cells[i] for i, x in cell_survey if number in x),
            )
            effect, caught = trial.verdict()
            self.counts[effect, bool(caught)] += 1
            outcome = f"caught by {caught}" if caught else "not caught"
            print(f"{number:3} {fault['name']}\n    {effect}: {outcome}", flush=True)
        return True

    def report(self):
        """Print the counts, and return whether they meet the target."""
        headings = {
            "change": "change a score",
            "crash": "stop a method with an error",
            "same": "changed no score that was tried",
        }
        print()
        for effect, heading in headings.items():
            caught, missed = self.counts[effect, True], self.counts[effect, False]
            print(f"{caught + missed:3} faults {heading}, and {caught} of them are caught.")
        caught, missed = self.counts["change", True], self.counts["change", False]
        return caught > 0 and caught >= TARGET * (caught + missed)


def _methods_in_turn(cells):
    """Put each method's cheapest cell before any method's second, so that all are soon tried."""
    seen = Counter()
    turns = {}
    for cell in cells:
        turns[cell] = seen[cell.method]
        seen[cell.method] += 1
    return sorted(turns, key=turns.get)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    hunt = Hunt(json.loads(Path("faults.json").read_text()))
    quiet = ["-p", "no:terminal", "-p", "no:faulthandler", "-o", "addopts=", "--capture=sys"]
    pytest.main([*quiet, *TESTS], plugins=[hunt])
    sys.exit(0 if hunt.report() else 1)
