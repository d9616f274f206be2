"""Each section yields rows of: measurement, times, result, target, and whether it is met."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import psutil


def seconds(function, *arguments, repeats=1):
    """The fastest of so many calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def speedup(what, theirs, ours, target=None):
    row = [what, f"{theirs:.3g} s / {ours:.3g} s", f"{theirs / ours:.1f}×"]
    return [*row, f"≥ {target}×", met(theirs / ours >= target)] if target else [*row, "", ""]


def at_most(what, times, value, limit, unit):
    return [what, times, f"{value:.3g}{unit}", f"≤ {limit}{unit}", met(value <= limit)]


def met(condition):
    return "yes" if condition else "**no**"


def in_own_process(function):
    """Its result, and the peak memory of a whole process that does nothing else, in GiB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as executor:
        return executor.submit(_with_peak, function).result()


def _with_peak(function):
    result, unit = function(), 1 if sys.platform == "darwin" else 1024
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30


def at_least(what, detail, value, limit, unit):
    return [what, detail, f"{value:.3g}{unit}", f"≥ {limit}{unit}", met(value >= limit)]


def whole_process(*command):
    """Its seconds, with an empty cache, and its peak memory in GiB."""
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
