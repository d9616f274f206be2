"""Running experiments: plan their runs, compute those that are not cached, and collect them."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any

from chisim_cli.base.terminal import progress_bar
from chisim_cli.experiments.config.schema import Experiment, Point
from chisim_cli.experiments.protocols.datasets import Documents, Pool
from chisim_cli.experiments.protocols.fitting import build_vectorizer
from chisim_cli.experiments.protocols.splits import draw_split
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.protocols.tasks.task import Outcome
from chisim_cli.experiments.registry import METHODS, MethodSpec, method_of
from chisim_cli.experiments.runner.collecting import Outcomes, Plan, Result, collect
from chisim_cli.experiments.runner.limits import require_feasible
from chisim_cli.experiments.runner.provenance import estimator_digest
from chisim_cli.experiments.runner.workers import Job, execute, set_after_fit
from chisim_cli.features.encoders.choice import AUTO, encoder_name, pinned
from chisim_cli.files.cache import Cache, trim_cache
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.storage import digest, require_writable


@dataclass(frozen=True)
class Resources:
    """Where an experiment runs, and what it may use."""

    memory_limit: float  # in GiB, for each dense square matrix
    jobs: int | None = None  # the number of processes; None for one on each core
    scheduler: str | None = None  # the address of a Dask cluster to use instead
    caches_texts: bool = True  # whether the documents may be stored in the cache


def run_experiments(
    experiments: list[Experiment], resources: Resources, reuse_scores: bool = True
) -> list[Result]:
    """Run the experiments, and return their results in the same order.

    Outcomes are cached as they arrive, so a repeated call carries on where this one stopped.
    """
    cache = Cache("scores")
    require_writable(cache.folder)
    pools: dict[str, Pool] = {}
    plans = [
        [_plan(point, experiment.metric, pools, resources) for point in experiment.points]
        for experiment in experiments
    ]
    outcomes: Outcomes = {}
    work = []
    for plan in chain.from_iterable(plans):
        work += _missing_work(plan, outcomes, cache if reuse_scores else None)
    if work:
        with closing(execute(work, resources.jobs, resources.scheduler)) as finished:
            for done in progress_bar(finished, total=len(work), desc="Fitting"):
                outcomes |= done
                for key, outcome in done.items():
                    if isinstance(outcome, Outcome):
                        cache.put(key, outcome)
        trim_cache()
    return [collect(each, own, outcomes) for each, own in zip(experiments, plans, strict=True)]


def _missing_work(
    plan: Plan, outcomes: Outcomes, cache: Cache | None
) -> list[tuple[Job, Documents]]:
    """Return the jobs for the outcomes that are neither cached nor already planned.

    Cached outcomes are put in `outcomes`, and the missing ones are entered there as None.
    """
    work = []
    for run in range(len(plan.splits)):
        missing = {}
        for id, spec in plan.point.config.methods.items():
            key = plan.keys[id][run]
            if key in outcomes:
                continue
            outcomes[key] = cache.get(key, Outcome) if cache else None
            if outcomes[key] is None:
                missing[id] = spec
        work += [_job(plan, run, ids) for ids in _sharing_a_fit(missing)]
    return work


def _plan(point: Point, metric: str, pools: dict[str, Pool], resources: Resources) -> Plan:
    """Draw a point's splits, refuse what cannot work, and give each outcome its cache key.

    The key is a digest of all that the outcome depends on: the data, the settings and the code.
    """
    config = point.config
    task = TASKS[config.task]
    pool = Pool(config.dataset, task.single_label, resources.caches_texts)
    pool = pools.setdefault(pool.key, pool)
    vectorizers = {
        id: build_vectorizer(config.preprocessing_of(spec)) for id, spec in config.methods.items()
    }
    runs = range(config.protocol.n_splits)
    splits = [draw_split(config, pool.summary(), run, task.divide) for run in runs]
    data_key = digest(
        pool.key,
        config.task,
        config.dataset.model_dump(exclude={"path", "test_path"}),
        config.protocol.model_dump(exclude={"runs"}),
    )
    keys = {}
    for id, spec in config.methods.items():
        method = method_of(spec)
        words = vectorizers[id]
        if spec.get("classes") and task.family == "classification":
            descriptions_of(splits[0].classes, spec["classes"])  # raises if they don't match
        n_words = 0 if method.reads(spec) == "text" else pool.n_words(words)
        shape = len(splits[0].train), min(n_words, words.top or n_words)
        sized = spec | method.parameters(spec, len(splits[0].classes), seed=0)
        require_feasible(id, sized, shape, resources.memory_limit)
        tuned_by = metric if "tune" in spec else None
        code = estimator_digest(method.estimator), _encoder_digests(spec)
        method_key = digest(spec, tuned_by, words.get_params(), code)
        keys[id] = [digest(data_key, method_key, run) for run in runs]
    return Plan(point=point, metric=metric, pool=pool, words=vectorizers, splits=splits, keys=keys)


def _encoder_digests(spec: MethodSpec) -> list[Any]:
    """Return the digests of each encoder that the method may use. A name can get new weights."""
    if spec["algorithm"] not in METHODS:
        return []
    names = [spec.get("encoder"), *spec.get("tune", {}).get("encoder", [])]
    # What `auto` may take is pinned in the source, which the key covers.
    return [pinned(x).digests if x and x != AUTO else x for x in map(encoder_name, names)]


def _sharing_a_fit(methods: dict[str, MethodSpec]) -> list[list[str]]:
    """Group the ids of the methods that differ only in parameters set after the fit."""
    sets = defaultdict(list)
    for id, spec in methods.items():
        before_fit = {key: value for key, value in spec.items() if key not in set_after_fit(spec)}
        sets[digest(before_fit)].append(id)
    return list(sets.values())


def _job(plan: Plan, run: int, ids: list[str]) -> tuple[Job, Documents]:
    config = plan.point.config
    words = plan.words[ids[0]]
    spec = config.methods[ids[0]]
    job = Job(
        task=TASKS[config.task],
        split=plan.splits[run],
        words=words,
        metric=plan.metric,
        methods={plan.keys[id][run]: config.methods[id] for id in ids},
    )
    reads_text = method_of(spec).reads(spec) == "text" or config.protocol.labels
    return job, plan.pool.texts() if reads_text else plan.pool.tokens(words)
