"""The one runner, for every task: plan, compute what is missing, collect."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from chisim_cli.config.schema import Experiment, Point
from chisim_cli.experiment.datasets import Pool
from chisim_cli.experiment.jobs import Job
from chisim_cli.experiment.limits import require_feasible
from chisim_cli.experiment.pipelines import build_vectorizer
from chisim_cli.experiment.provenance import estimator_digest, hardware, library_versions
from chisim_cli.experiment.splits import Split, draw_split
from chisim_cli.experiment.tasks import TASKS, Outcome
from chisim_cli.experiment.workers import execute
from chisim_cli.registry import MethodSpec, method_of
from chisim_cli.results.schema import DataFacts, PointResult, Record, Settings, Timings
from chisim_cli.storage import Cache, digest, require_writable
from chisim_cli.terminal import progress_bar
from chisim_cli.text.vectorizer import TextVectorizer


@dataclass(frozen=True)
class Resources:
    memory_limit: float  # GiB
    jobs: int | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class Result:
    record: Record  # each point without the methods that failed there
    timings: Timings
    failures: list[str]


@dataclass(frozen=True)
class _Plan:
    point: Point
    pool: Pool
    words: TextVectorizer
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
                spec, pool = next(iter(methods.values())), plan.pool
                reads_text = method_of(spec).reads(spec) == "text"
                job = Job(TASKS[plan.point.config.task], split, plan.words, methods)
                work.append((job, pool.texts() if reads_text else pool.tokens(plan.words)))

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
    config, task = point.config, TASKS[point.config.task]
    pool, words = Pool(config.dataset, task.single_label), build_vectorizer(config.preprocessing)
    pool, runs = pools.setdefault(pool.key, pool), range(config.protocol.runs)
    splits = [draw_split(config, pool.summary(), run, task.divide) for run in runs]
    setting = digest(
        pool.key,
        config.task,
        config.dataset.model_dump(exclude={"path"}),
        words.get_params(),
        config.protocol.model_dump(exclude={"runs"}),
    )
    keys = {}
    for id, spec in config.methods.items():
        method = method_of(spec)
        n_words = 0 if method.reads(spec) == "text" else pool.n_words(words)
        shape = len(splits[0].train), min(n_words, words.top or n_words)
        sized = spec | method.parameters(spec, len(splits[0].classes), 0)
        require_feasible(id, sized, shape, resources.memory_limit)
        keys[id] = [digest(setting, spec, estimator_digest(method.estimator), run) for run in runs]
    return _Plan(point, pool, words, splits, keys)


def _sharing_a_fit(methods: dict[str, MethodSpec]) -> list[dict[str, MethodSpec]]:
    groups: defaultdict[str, dict[str, MethodSpec]] = defaultdict(dict)
    for key, spec in methods.items():
        after_fit = method_of(spec).after_fit
        fit = {name: value for name, value in spec.items() if name not in after_fit}
        groups[digest(fit)][key] = spec
    return list(groups.values())


def _collect(
    experiment: Experiment, plans: list[_Plan], outcomes: dict[str, Outcome | str | None]
) -> Result:
    points, seconds, failures = [], [], []
    for plan in plans:
        runs, place = {}, "".join(f" at {key}={label}" for key, label in plan.point.at.items())
        for id, keys in plan.keys.items():
            if reason := next((x for key in keys if isinstance(x := outcomes[key], str)), None):
                failures.append(f"the method {id} failed{place}: {reason}")
            else:
                runs[id] = [x for key in keys if isinstance(x := outcomes[key], Outcome)]
        if runs:
            points.append(_point_result(plan, runs))
            seconds.append({id: _by_name([o.seconds for o in x], 5) for id, x in runs.items()})
    record = Record(
        name=experiment.name,
        title=experiment.title,
        metric=experiment.metric,
        libraries=library_versions(),
        points=points,
    )
    return Result(record, Timings(hardware=hardware(), points=seconds), failures)


def _point_result(plan: _Plan, runs: dict[str, list[Outcome]]) -> PointResult:
    config, summary, split = plan.point.config, plan.pool.summary(), plan.splits[0]
    methods = {id: config.methods[id] for id in runs}
    confusion = {
        id: np.array([outcome.confusion for outcome in done]).sum(axis=0).tolist()
        for id, done in runs.items()
        if done[0].confusion is not None and not plan.point.at
    }
    return PointResult(
        at=plan.point.at,
        config=Settings(**config.model_dump(exclude={"methods"}), methods=methods),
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
