"""Running jobs on this machine's cores or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Generator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial

import psutil
from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from chisim_cli.base.dask_cluster import connected
from chisim_cli.base.errors import ChisimError
from chisim_cli.experiments.protocols.datasets import Documents
from chisim_cli.experiments.protocols.fitting import Trial
from chisim_cli.experiments.protocols.splits import Split
from chisim_cli.experiments.protocols.tasks.task import Outcome, Task
from chisim_cli.experiments.registry import MethodSpec, method_of
from chisim_cli.experiments.runner.provenance import code_digest
from chisim_cli.papers.vectorizer import TextVectorizer

Finished = Generator[dict[str, Outcome | str], None, None]


@dataclass(frozen=True)
class Job:
    """One fit in one run, and the methods that share that fit."""

    task: Task
    split: Split
    words: TextVectorizer
    metric: str  # the score that tuning maximises
    methods: dict[str, MethodSpec]  # by the cache key of their outcome
    code: str = field(default_factory=code_digest)  # a worker must have the same code


Work = list[tuple[Job, Documents]]


def execute(work: Work, jobs: int | None, scheduler: str | None) -> Finished:
    """Run the jobs, and yield the outcomes of each as soon as it ends."""
    return _on_cluster(work, scheduler) if scheduler else _on_cores(work, jobs)


def set_after_fit(spec: MethodSpec) -> tuple[str, ...]:
    """Return the parameters in which methods may differ and still share one fit."""
    return () if "tune" in spec else method_of(spec).after_fit


def run_job(job: Job, documents: Documents) -> dict[str, Outcome | str]:
    """Return each method's outcome, or the message of its failure, by its cache key."""
    if job.code != code_digest():
        raise ChisimError("a worker has another version of chisim or its libraries than its client")
    specs = list(job.methods.values())
    trial = Trial(specs[0], job.words, documents, job.split, job.metric)
    try:
        variants = [{key: spec[key] for key in set_after_fit(spec)} for spec in specs]
        # One thread: the workers fill the cores, and sums keep one order whatever --jobs is.
        with threadpool_limits(1):
            return dict(zip(job.methods, job.task.evaluate(trial, variants), strict=True))
    except Exception as error:  # any estimator can fail in any way; the others go on
        return dict.fromkeys(job.methods, f"{type(error).__name__}: {error}")


def _on_cores(work: Work, jobs: int | None) -> Finished:
    # joblib replaces a worker that has grown, as after a large job. Nothing is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    with parallel_config(
        "loky",
        n_jobs=min(jobs or cpu_count(), len(work)),
        max_nbytes=None,
        initializer=_end_with_parent,
        initargs=(os.getpid(),),
    ):
        parallel = Parallel(return_as="generator_unordered", batch_size=1)
        with ExitStack() as starting:
            # The workers start here and inherit this, which leaves Ctrl-C to this process.
            if threading.current_thread() is threading.main_thread():  # no other may set it
                handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
                starting.callback(signal.signal, signal.SIGINT, handler)
            finished = parallel(delayed(run_job)(job, documents) for job, documents in work)
        yield from finished


def _end_with_parent(parent: int) -> None:
    """Make this worker exit when its parent ends, even by `kill -9` while the worker starts."""
    # The first workers inherit this setting, but one that replaces another does not.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        # Not os.getppid, which on Windows goes on naming a parent that has ended.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(work: Work, address: str) -> Finished:
    """Run the jobs on a Dask cluster.

    joblib's Dask back end is not used, since it works locally if the cluster has only one thread.
    """
    advice = " Once the cluster is back, the same command carries on from the scores saved so far."
    with connected(address, advice) as client:
        from distributed import as_completed

        corpora = list({documents for _, documents in work})
        sent = dict(zip(corpora, client.scatter(corpora, broadcast=True, hash=False), strict=True))
        # As `partial`, since Dask would take a dataclass apart in search of futures.
        futures = [client.submit(partial(run_job, job), sent[x], pure=False) for job, x in work]
        for future in as_completed(futures):
            yield future.result()
