"""The one runner, for classification and clustering: plan, compute what is missing, collect."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from chisim_cli.experiment.algorithms import find_algorithm
from chisim_cli.experiment.config import Experiment, MethodSpec, Point
from chisim_cli.experiment.datasets import Pool
from chisim_cli.experiment.limits import require_feasible
from chisim_cli.experiment.provenance import estimator_digest, hardware, library_versions
from chisim_cli.experiment.records import DataFacts, PointResult, Record, Timings
from chisim_cli.experiment.splits import Split, draw_split
from chisim_cli.experiment.tasks import Outcome, Task
from chisim_cli.experiment.workers import execute
from chisim_cli.storage import Cache, digest, require_writable
from chisim_cli.terminal import progress_bar


@dataclass(frozen=True)
class Resources:
    memory_limit: float  # GiB
    jobs: int | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class Result:
    record: Record  # without the methods that failed
    timings: Timings
    failures: dict[str, str]

    @property
    def has_scores(self) -> bool:
        return all(point.scores for point in self.record.points)


@dataclass(frozen=True)
class _Plan:
    point: Point
    pool: Pool
    splits: list[Split]
    keys: dict[str, list[str]]  # for each method, the cache key of each run's outcome


def run_experiments(
    experiments: list[Experiment], resources: Resources, reuse_scores: bool = True
) -> list[Result]:
    """Outcomes are cached as they arrive, so a repeated call carries on where this one stopped."""
    cache = Cache("scores")
    require_writable(cache.folder)
    pools: dict[str, Pool] = {}
    plans = [[_plan(point, pools, resources) for point in each.points] for each in experiments]

    outcomes: dict[str, Outcome | str | None] = {}
    work = []
    for plan in (plan for group in plans for plan in group):
        for run, split in enumerate(plan.splits):
            missing = {}
            for id, spec in plan.point.config.methods.items():
                if (key := plan.keys[id][run]) not in outcomes:
                    outcomes[key] = cache.get(key) if reuse_scores else None
                    if outcomes[key] is None:
                        missing[key] = spec
            for methods in _sharing_a_fit(missing):
                task = Task(split, plan.point.config.preprocessing, methods)
                work.append((task, plan.pool.tokens))

    if work:
        finished = execute(work, resources.jobs, resources.scheduler)
        with progress_bar() as bar, closing(finished):
            for done in bar.track(finished, len(work), description="Fitting"):
                outcomes |= done
                for key, outcome in done.items():
                    if isinstance(outcome, Outcome):
                        cache.put(key, outcome)
    return [_collect(each, group, outcomes) for each, group in zip(experiments, plans, strict=True)]


def _plan(point: Point, pools: dict[str, Pool], resources: Resources) -> _Plan:
    config, pool = point.config, Pool(point.config)
    pool = pools.setdefault(pool.key, pool)
    splits = [draw_split(config, pool.summary, run) for run in range(config.protocol.runs)]
    select = config.preprocessing.select
    n_words = min(pool.summary.n_words, select.top) if select else pool.summary.n_words
    setting = digest(
        pool.key,
        config.task,
        config.dataset.model_dump(exclude={"path"}),
        config.preprocessing.model_dump(exclude={"stopwords"}),
        config.protocol.model_dump(exclude={"runs"}),
    )
    keys = {}
    for id, spec in config.methods.items():
        algorithm = find_algorithm(spec["algorithm"])
        sized = algorithm.with_run_parameters(spec, len(splits[0].classes), 0)
        require_feasible(id, sized, (len(splits[0].train), n_words), resources.memory_limit)
        code = estimator_digest(algorithm.estimator)
        keys[id] = [digest(setting, spec, code, run) for run in range(len(splits))]
    return _Plan(point, pool, splits, keys)


def _sharing_a_fit(methods: dict[str, MethodSpec]) -> list[dict[str, MethodSpec]]:
    groups: defaultdict[str, dict[str, MethodSpec]] = defaultdict(dict)
    for key, spec in methods.items():
        after_fit = find_algorithm(spec["algorithm"]).after_fit
        fit = {name: value for name, value in spec.items() if name not in after_fit}
        groups[digest(fit)][key] = spec
    return list(groups.values())


def _collect(
    experiment: Experiment, plans: list[_Plan], outcomes: dict[str, Outcome | str | None]
) -> Result:
    failures = {
        id: outcome
        for plan in plans
        for id, keys in plan.keys.items()
        for key in keys
        if isinstance(outcome := outcomes[key], str)
    }
    points, seconds = [], []
    for plan in plans:
        runs = {
            id: [outcome for key in keys if isinstance(outcome := outcomes[key], Outcome)]
            for id, keys in plan.keys.items()
            if id not in failures
        }
        points.append(_point_result(plan, runs, with_confusion=not plan.point.at))
        seconds.append({id: _by_name([o.seconds for o in done], 5) for id, done in runs.items()})
    record = Record(
        name=experiment.name,
        title=experiment.title,
        metric=experiment.metric,
        libraries=library_versions(),
        points=points,
    )
    return Result(record, Timings(hardware=hardware(), points=seconds), failures)


def _point_result(plan: _Plan, runs: dict[str, list[Outcome]], with_confusion: bool) -> PointResult:
    config, summary, split = plan.point.config, plan.pool.summary, plan.splits[0]
    confusion = {}
    if with_confusion and config.task == "classification":
        confusion = {
            id: np.array([o.confusion for o in done]).sum(axis=0).tolist()
            for id, done in runs.items()
        }
    return PointResult(
        at=plan.point.at,
        config=config.model_copy(update={"methods": {id: config.methods[id] for id in runs}}),
        data=DataFacts(
            fingerprint=summary.fingerprint,
            classes=split.classes,
            train=len(split.train),
            test=len(split.test),
            notes=summary.notes,
        ),
        scores={id: _by_name([o.scores for o in done], 10) for id, done in runs.items()},
        confusion=confusion,
    )


def _by_name(runs: list[dict[str, float]], digits: int) -> dict[str, list[float]]:
    """Rounded, which drops the last bits that differ between machines, and any −0.0."""
    shared = [name for name in runs[0] if all(name in run for run in runs)]
    return {name: [round(float(run[name]), digits) + 0.0 for run in runs] for name in shared}
