"""The task of finding groups, which may overlap."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from chisim_cli.analysis.scores import (
    clustering_scores,
    partition_scores,
)
from chisim_cli.base.arrays import Array, one_hot
from chisim_cli.experiments.protocols.fitting import (
    Trial,
    timed,
)
from chisim_cli.experiments.protocols.splits import keep_together
from chisim_cli.experiments.protocols.tasks.task import Design, Outcome, Task, Variants
from chisim_cli.experiments.registry import METHODS, MethodSpec
from chisim_cli.experiments.results.record import DataFacts, Settings


class Clustering(Task):
    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        pipeline = trial.build({})
        split = trial.split
        features = pipeline.text.fit_transform(trial.documents[split.train], split.train_labels)
        found, seconds = timed(pipeline.method.fit_predict, features)
        found = as_memberships(found)
        labels = split.train_labels
        scores = clustering_scores(labels, found)
        if (labels.sum(axis=1) == 1).all():
            # A document in several clusters counts for its strongest, or else its first.
            strengths = getattr(pipeline.method, "strengths_", found)
            clusters = np.where(found.any(axis=1), strengths.argmax(axis=1), -1)
            scores |= partition_scores(labels.argmax(axis=1), clusters)
        yield Outcome(scores, {"fit_seconds": seconds}, found)

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        shown = ["precision", "recall", "f_measure", "omega", "bcubed_f", "clusters_per_document"]
        return [name for name in (*shown, "micro_precision", "accuracy", "nmi") if name in recorded]

    def describe(self, data: DataFacts) -> str:
        return f"{data.train:,} documents in {len(data.classes)} classes."

    def design(self, config: Settings) -> Design:
        dataset = config.dataset
        notes = []
        blind = [id for id, spec in config.methods.items() if not _selects_by_label(config, spec)]
        if len(blind) < len(config.methods):
            but = f" (not for {', '.join(blind)})" if blind else ""
            notes += [f"Words were selected with the labels{but}, which leak into the clustering."]
        if dataset["documents"]:
            notes += ["The documents are a seeded stand-in, not the paper's."]
        is_sampled = (dataset["per_class"] or dataset["fraction"]) and dataset["seed"] is None
        varied = "samples" if is_sampled else "random starts on the same documents"
        return Design(varied, "paired t-test", "More runs would do better.", notes)


def _selects_by_label(config: Settings, spec: MethodSpec) -> bool:
    """Return whether the method reads words that were selected with the help of the labels."""
    select = (config.preprocessing | spec.get("preprocessing", {}))["select"]
    entry = METHODS.get(spec["algorithm"])
    reads_matrix = entry is None or entry.reads(spec) == "matrix"
    return reads_matrix and bool(select) and select["by"] != "frequency"


def as_memberships(found: Any) -> Array:
    """Return documents × clusters, from such an array or from a cluster number per document."""
    found = np.asarray(found)
    return one_hot(found, max(found.max(), 0) + 1) if found.ndim == 1 else found.astype(bool)


CLUSTERING = Clustering(
    name="clustering",
    family="clustering",
    comparison="overlap",
    metrics=(
        "f_measure",
        "precision",
        "recall",
        "omega",
        "bcubed_f",
        "micro_precision",
        "accuracy",
        "nmi",
    ),
    # Selection by information gain would show the labels to the clustering.
    preprocessing={"weighting": "tfidf", "select": None},
    splits=("random",),
    divide=keep_together,
    single_label=False,
    in_percent=False,
)
