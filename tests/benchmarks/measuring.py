"""Each section yields rows of: measurement, times, result, target, and whether it is met."""

import io
import multiprocessing
import os
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from unittest.mock import patch

import psutil

from tests.benchmarks import sizes


def seconds(function, *arguments, repeats=1):
    """The fastest of so many calls."""
    times = []
    for _ in range(sizes.repeated(repeats)):
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def speedup(what, theirs, ours, target=None):
    row = [what, f"{theirs:.3g} s / {ours:.3g} s", f"{theirs / ours:.1f}×"]
    return [*row, f"≥ {target}×", met(theirs / ours >= target)] if target else [*row, "", ""]


def at_most(what, times, value, limit, unit):
    return [what, times, f"{value:.3g}{unit}", f"≤ {limit}{unit}", met(value <= limit)]


def not_measured(what, ours, module):
    """The row of a comparison whose rival is not installed. It still has chisim's own figure."""
    return [what, ours, f"needs {module}", "", ""]


def met(condition):
    return "yes" if condition else "**no**"


def in_own_process(function):
    """Its result, and the peak memory of a whole process that does nothing else, in GiB."""
    if sizes.IS_TINY:
        return _with_peak(function)
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as executor:
        return executor.submit(_with_peak, function).result()


def _with_peak(function):
    result, unit = function(), 1 if sys.platform == "darwin" else 1024
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30


def at_least(what, detail, value, limit, unit):
    return [what, detail, f"{value:.3g}{unit}", f"≥ {limit}{unit}", met(value >= limit)]


def whole_process(*command):
    """Its seconds, with an empty cache, and its peak memory in GiB."""
    if sizes.IS_TINY:
        return _with_peak(lambda: seconds(_in_this_process, command))
    with tempfile.TemporaryDirectory() as cache:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [str(part) for part in command],
            env=os.environ | {"CHISIM_CACHE": cache},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0, command
    return time.perf_counter() - start, peak / 2**30


def output_of(*command, **variables):
    """What a whole process prints, with these variables added to its environment."""
    if sizes.IS_TINY:
        return _in_this_process(command)
    options = {"capture_output": True, "text": True, "env": os.environ | variables}
    return subprocess.run([str(part) for part in command], check=True, **options).stdout


def _in_this_process(command):
    """Run a Python command, and return what it prints. A new process would import for longer."""
    arguments = [str(part) for part in command[command.index(sys.executable) + 1 :]]
    with redirect_stdout(io.StringIO()) as output:
        if arguments[:2] == ["-m", "chisim_cli"]:
            from chisim_cli.cli.main import main

            assert not main(arguments[2:], standalone_mode=False), command
        else:
            is_module = arguments[0] == "-m"
            with patch("sys.argv", arguments[1:] if is_module else arguments):
                run = runpy.run_module if is_module else runpy.run_path
                run(sys.argv[0], run_name="__main__")
    return output.getvalue()
