"""The one place that tells the two text models from other methods, so that no job has to."""

from typing import Any

from chisim_cli.experiments.adapter import PipelineClusterer, PipelineLabeller
from chisim_cli.experiments.config.schema import Config
from chisim_cli.experiments.protocols.pipelines import build_pipeline
from chisim_cli.experiments.registry import method_of
from chisim_cli.jobs.answers.labels import AnswerOptions, ModelLabeller
from chisim_cli.jobs.answers.rows import Answerer
from chisim_cli.jobs.inputs.settings import require_model
from chisim_cli.jobs.inputs.training_set import Training


def fit_labeller(training: Training, asked: AnswerOptions, memory_limit: float) -> Answerer:
    _, spec = training.config.only_method
    if method_of(spec).keeps_model:
        return ModelLabeller(training.saved.model, asked)
    return PipelineLabeller(training, memory_limit)


def build_clusterer(config: Config, n_clusters: int | None, memory_limit: float) -> Any:
    """Unfitted: a `TextClusterer`, or its like. Without `n_clusters` it chooses the number."""
    _, spec = config.only_method
    if n_clusters and not method_of(spec).keeps_model:
        return PipelineClusterer(config, n_clusters, memory_limit)
    require_model(config, "needs -k")

    clusterer = build_pipeline(spec, None, [], config.protocol.seed).method
    return clusterer.set_params(n_clusters=spec.get("n_clusters") or n_clusters)
