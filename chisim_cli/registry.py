"""The methods that a config can name. A new one is a class in methods/ and one entry here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from chisim_cli.errors import ChisimError, nearest_name

MethodSpec = dict[str, Any]  # `algorithm`, and the estimator's parameters

# Unless a config gives them, these are the number of classes and the run's seed.
RUN_PARAMETERS = ("n_clusters", "random_state")
# The keys of a spec that are for the runner, not for the estimator.
RUNNER_KEYS = ("algorithm", "preprocessing")


@dataclass(frozen=True)
class Method:
    source: Any  # the class, or its place in methods/, so that only those in use are imported
    task: str
    input: str | Callable[[MethodSpec], str] = "matrix"  # or "tokens", or "text"
    in_papers: bool | Callable[[MethodSpec], bool] = False
    # The sides, "words" or "documents", of the dense square matrices that it forms.
    dense: tuple[str, ...] | Callable[[MethodSpec], tuple[str, ...]] = ()
    # Parameters that only `predict` reads. Methods that differ in no others share one fit.
    after_fit: tuple[str, ...] = ()
    is_default: bool = False  # for a user's own documents
    is_floor: bool = False  # it learns nothing, and joins every comparison that needs a floor
    needs_floor: bool = True

    @property
    def estimator(self) -> Any:
        if isinstance(self.source, str):
            return resolve_name(f"chisim_cli.methods.{self.task}.{self.source}")
        return self.source

    def defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.estimator).parameters.values()
        return {p.name: p.default for p in parameters if p.kind is not p.VAR_KEYWORD}

    def reads(self, spec: MethodSpec) -> str:
        return self.input(spec) if callable(self.input) else self.input

    def is_published(self, spec: MethodSpec) -> bool:
        return self.in_papers(spec) if callable(self.in_papers) else self.in_papers

    def dense_sides(self, spec: MethodSpec) -> tuple[str, ...]:
        return self.dense(spec) if callable(self.dense) else self.dense

    def parameters(self, spec: MethodSpec, n_clusters: int, seed: int) -> dict[str, Any]:
        offered = zip(RUN_PARAMETERS, (n_clusters, seed), strict=True)
        unset = {k: v for k, v in offered if k in self.defaults() and spec.get(k) is None}
        return {key: value for key, value in spec.items() if key not in RUNNER_KEYS} | unset


def _by_kernel(spec: MethodSpec) -> str:
    return "tokens" if spec.get("kernel") in ("wsk", "subwords") else "matrix"


def _gram_matrix(spec: MethodSpec) -> tuple[str, ...]:
    long_sequences = spec["kernel"] == "wsk" and spec["length"] > 2
    is_dense = long_sequences or spec["kernel"] in ("poly", "rbf") or spec["subpolynomial"]
    return ("documents",) if is_dense else ()


def _as_printed(spec: MethodSpec) -> bool:
    return not spec.get("subpolynomial")


def _ward_matrices(spec: MethodSpec) -> tuple[str, ...]:
    return ("documents", "words") if spec["similarity"] == "chisim" else ("documents",)


_LABELS, _GROUPS, _WORDS = "classification", "clustering", ("words",)
_VOTE = ("decision", "n_neighbors")

METHODS = {
    "chisim": Method("chisim_classifier:ChiSimClassifier", _LABELS, "matrix", True, _WORDS, _VOTE),
    "cosine_knn": Method("cosine_knn:CosineKNN", _LABELS, in_papers=True),
    "svm": Method("linear_svm:LinearSVM", _LABELS, in_papers=True),
    "slsi": Method("sprinkled_lsi:SprinkledLSI", _LABELS, in_papers=True, dense=_WORDS),
    "aslsi": Method("sprinkled_lsi:AdaptiveSprinkledLSI", _LABELS, in_papers=True, dense=_WORDS),
    "hocrn": Method("hocrn:HOCRN", _LABELS, in_papers=True, dense=_WORDS),
    "naive_bayes": Method("naive_bayes:NaiveBayes", _LABELS),
    "chisim_svm": Method("chisim_svm:ChiSimSVM", _LABELS, dense=_WORDS, is_default=True),
    "okm": Method("okm:OverlappingKMeans", _GROUPS, in_papers=True),
    "kokm": Method("kokm:KernelOverlappingKMeans", _GROUPS, _by_kernel, _as_printed, _gram_matrix),
    "ward": Method(
        "ward:WardClustering", _GROUPS, in_papers=True, dense=_ward_matrices, needs_floor=False
    ),
    "one_cluster": Method("one_cluster:OneCluster", _GROUPS, is_floor=True),
    "spectral_okm": Method("spectral:SpectralOKM", _GROUPS, _by_kernel, is_default=True),
    "spectral_kmeans": Method("spectral:SpectralKMeans", _GROUPS, _by_kernel),
    "nmf": Method("nmf:ThresholdedNMF", _GROUPS),
}


def method_id(algorithm: str) -> str:
    """What tables call a method that has its default settings."""
    return algorithm.replace("_", "-")


def default_id(task: str) -> str:
    return next(method_id(name) for name, m in METHODS.items() if m.is_default and m.task == task)


def method_of(spec: MethodSpec) -> Method:
    """A registered one, or an estimator class by its import path. Importing runs its module."""
    name = spec["algorithm"]
    if name in METHODS:
        return METHODS[name]
    module, _, attribute = name.rpartition(".")
    if not module:
        raise ChisimError(f"unknown algorithm '{name}'; {nearest_name(name, METHODS)}")
    if module.partition(".")[0] == "chisim_cli":  # under any module that a release has had it in
        for method in METHODS.values():
            if str(method.source).endswith(f":{attribute}"):
                return Method(method.source, method.task, _by_kernel)
    return _imported(module, attribute)


def _imported(module: str, attribute: str) -> Method:
    from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin

    from chisim_cli.methods.clustering.overlap import OverlappingClusterer

    try:
        imported = resolve_name(f"{module}:")
    except Exception as error:  # a module can raise anything while it loads
        raise ChisimError(f"cannot import {module}: {error}") from error
    if (found := getattr(imported, attribute, None)) is None:
        hint = nearest_name(attribute, dir(imported))
        raise ChisimError(f"{module} has no '{attribute}'; {hint}")
    if inspect.isclass(found) and issubclass(found, BaseEstimator):
        if issubclass(found, ClassifierMixin):
            return Method(found, _LABELS, _by_kernel)
        if issubclass(found, ClusterMixin | OverlappingClusterer):
            return Method(found, _GROUPS, _by_kernel)
    raise ChisimError(
        f"'{module}.{attribute}' is not a scikit-learn estimator class that classifies or clusters"
    )
