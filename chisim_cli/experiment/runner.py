"""The one runner, for every task: plan, compute what is missing, collect."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from chisim_cli.config.schema import Experiment, Point
from chisim_cli.experiment.datasets import Documents, Pool
from chisim_cli.experiment.jobs import Job
from chisim_cli.experiment.limits import require_feasible
from chisim_cli.experiment.paired_documents import compare_on_documents
from chisim_cli.experiment.pipelines import build_vectorizer
from chisim_cli.experiment.predictions import Predictions
from chisim_cli.experiment.provenance import estimator_digest, library_versions
from chisim_cli.experiment.splits import Split, draw_split
from chisim_cli.experiment.tasks import TASKS, Outcome
from chisim_cli.experiment.workers import execute
from chisim_cli.methods.linalg import Array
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
    predictions: list[Predictions]


@dataclass(frozen=True)
class _Plan:
    point: Point
    metric: str
    pool: Pool
    words: dict[str, TextVectorizer]  # for each method
    splits: list[Split]
    keys: dict[str, list[str]]  # for each method, the cache key of each run's outcome


def run_experiments(
    experiments: list[Experiment], resources: Resources, reuse_scores: bool = True
) -> list[Result]:
    """Outcomes are cached as they arrive, so a repeated call carries on where this one stopped."""
    cache = Cache("scores")
    require_writable(cache.folder)
    pools: dict[str, Pool] = {}
    plans = [
        [_plan(point, each.metric, pools, resources) for point in each.points]
        for each in experiments
    ]

    outcomes: dict[str, Outcome | str | None] = {}
    work: list[tuple[Job, Documents]] = []
    for plan in (plan for group in plans for plan in group):
        for run in range(len(plan.splits)):
            missing = {}
            for id, spec in plan.point.config.methods.items():
                if (key := plan.keys[id][run]) not in outcomes:
                    outcomes[key] = cache.get(key) if reuse_scores else None
                    if outcomes[key] is None:
                        missing[id] = spec
            work += [_job(plan, run, ids) for ids in _sharing_a_fit(missing)]

    if work:
        finished = execute(work, resources.jobs, resources.scheduler)
        with progress_bar() as bar, closing(finished):
            for done in bar.track(finished, len(work), description="Fitting"):
                outcomes |= done
                for key, outcome in done.items():
                    if isinstance(outcome, Outcome):
                        cache.put(key, outcome)
    return [_collect(each, group, outcomes) for each, group in zip(experiments, plans, strict=True)]


def _plan(point: Point, metric: str, pools: dict[str, Pool], resources: Resources) -> _Plan:
    config, task = point.config, TASKS[point.config.task]
    pool = Pool(config.dataset, task.single_label)
    vectorizers = {
        id: build_vectorizer(config.preprocessing_of(x)) for id, x in config.methods.items()
    }
    pool, runs = pools.setdefault(pool.key, pool), range(config.protocol.n_splits)
    splits = [draw_split(config, pool.summary(), run, task.divide) for run in runs]
    setting = digest(
        pool.key,
        config.task,
        config.dataset.model_dump(exclude={"path", "test_path"}),
        config.protocol.model_dump(exclude={"runs"}),
    )
    keys = {}
    for id, spec in config.methods.items():
        method, words = method_of(spec), vectorizers[id]
        n_words = 0 if method.reads(spec) == "text" else pool.n_words(words)
        shape = len(splits[0].train), min(n_words, words.top or n_words)
        sized = spec | method.parameters(spec, len(splits[0].classes), 0)
        require_feasible(id, sized, shape, resources.memory_limit)
        own = digest(
            spec, "tune" in spec and metric, words.get_params(), estimator_digest(method.estimator)
        )
        keys[id] = [digest(setting, own, run) for run in runs]
    return _Plan(point, metric, pool, vectorizers, splits, keys)


def _sharing_a_fit(methods: dict[str, MethodSpec]) -> list[list[str]]:
    groups = defaultdict(list)
    for id, spec in methods.items():
        after_fit = () if "tune" in spec else method_of(spec).after_fit
        groups[digest({k: v for k, v in spec.items() if k not in after_fit})].append(id)
    return list(groups.values())


def _job(plan: _Plan, run: int, ids: list[str]) -> tuple[Job, Documents]:
    config, words = plan.point.config, plan.words[ids[0]]
    methods, spec = {plan.keys[id][run]: config.methods[id] for id in ids}, config.methods[ids[0]]
    reads_text = method_of(spec).reads(spec) == "text"
    documents = plan.pool.texts() if reads_text else plan.pool.tokens(words)
    return Job(TASKS[config.task], plan.splits[run], words, plan.metric, methods), documents


def _collect(
    experiment: Experiment, plans: list[_Plan], outcomes: dict[str, Outcome | str | None]
) -> Result:
    points, seconds, failures, predictions, machines = [], [], [], [], set()
    for plan in plans:
        runs, place = {}, "".join(f" at {key}={label}" for key, label in plan.point.at.items())
        for id, keys in plan.keys.items():
            if reason := next((x for key in keys if isinstance(x := outcomes[key], str)), None):
                failures.append(f"the method {id} failed{place}: {reason}")
            else:
                runs[id] = [x for key in keys if isinstance(x := outcomes[key], Outcome)]
        if runs:
            found = {id: [outcome.predicted for outcome in done] for id, done in runs.items()}
            predictions.append(
                Predictions(plan.point.at, plan.pool.summary().names, plan.splits, found)
            )
            points.append(_point_result(plan, runs, found, _is_headline(plan, plans)))
            machines |= {outcome.hardware for done in runs.values() for outcome in done}
            seconds.append({id: _by_name([o.seconds for o in x], 5) for id, x in runs.items()})
    record = Record(
        name=experiment.name,
        title=experiment.title,
        metric=experiment.metric,
        libraries=library_versions(),
        published=experiment.published,
        points=points,
    )
    return Result(
        record, Timings(hardware="; ".join(sorted(machines)), points=seconds), failures, predictions
    )


def _is_headline(plan: _Plan, plans: list[_Plan]) -> bool:
    """A dataset's only point, or the last of its learning curve: not one of a sweep."""
    at = plan.point.at
    last = [other for other in plans if other.point.at.get("dataset") == at.get("dataset")][-1]
    return plan is last and at.keys() <= {"dataset", "protocol.train_per_class"}


def _point_result(
    plan: _Plan,
    runs: dict[str, list[Outcome]],
    predictions: dict[str, list[Array]],
    with_confusion: bool,
) -> PointResult:
    config, summary, split = plan.point.config, plan.pool.summary(), plan.splits[0]
    methods = {id: config.methods[id] for id in runs}
    confusion, tests = {}, None
    if TASKS[config.task].single_label and with_confusion:
        truth = np.vstack([each.test_labels for each in plan.splits]).T.astype(float)
        confusion = {
            id: (truth @ np.vstack(x)).astype(int).tolist() for id, x in predictions.items()
        }
    if config.protocol.split == "standard" and all(
        np.array_equal(x.test, split.test) for x in plan.splits
    ):
        tests = compare_on_documents(plan.metric, split.test_labels, predictions)
    return PointResult(
        at=plan.point.at,
        config=Settings(**config.model_dump(exclude={"methods"}), methods=methods),
        data=DataFacts(
            fingerprint=summary.fingerprint,
            classes=split.classes,
            train=len(split.train),
            test=len(split.test),
            spare=len(split.spare),
            notes=summary.notes + _shortfall(split, config.protocol.train_per_class),
        ),
        scores={id: _by_name([o.scores for o in done], 10) for id, done in runs.items()},
        confusion=confusion,
        document_tests=tests,
        chosen={id: [o.chosen for o in done] for id, done in runs.items() if done[0].chosen},
    )


def _shortfall(split: Split, per_class: int | None) -> list[str]:
    sizes = split.train_labels.sum(axis=0)
    if not per_class or not len(split.test) or sizes.min() >= per_class:
        return []
    short = f"{(sizes < per_class).sum()} of {len(sizes)} classes have fewer training documents"
    return [f"train_per_class is {per_class}, but {short} (as few as {sizes.min()})"]


def _by_name(runs: list[dict[str, float]], digits: int) -> dict[str, list[float]]:
    """Rounded, which drops the last bits that differ between machines, and any −0.0."""
    shared = [name for name in runs[0] if all(name in run for run in runs)]
    return {name: [round(float(run[name]), digits) + 0.0 for run in runs] for name in shared}
