"""A worker's job: one run of the methods that share a fit."""

from dataclasses import dataclass, field

from threadpoolctl import threadpool_limits

from chisim_cli.errors import ChisimError
from chisim_cli.experiments.protocols.datasets import Documents
from chisim_cli.experiments.protocols.fitting import Trial
from chisim_cli.experiments.protocols.splits import Split
from chisim_cli.experiments.protocols.tasks.task import Outcome, Task
from chisim_cli.experiments.registry import MethodSpec, method_of
from chisim_cli.experiments.runner.provenance import code_digest
from chisim_cli.papers.vectorizer.text_vectorizer import TextVectorizer


@dataclass(frozen=True)
class Job:
    task: Task
    split: Split
    words: TextVectorizer
    metric: str  # to tune by
    methods: dict[str, MethodSpec]  # by the key of their outcome
    code: str = field(default_factory=code_digest)


def set_after_fit(spec: MethodSpec) -> tuple[str, ...]:
    """The parameters in which methods may differ and still share one fit."""
    return () if "tune" in spec else method_of(spec).after_fit


def run_job(job: Job, documents: Documents) -> dict[str, Outcome | str]:
    """Each method's outcome, or why it failed."""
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
