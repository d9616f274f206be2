"""The algorithms that a config can name. A new one is one file in methods/ and one entry here."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiment.config import MethodSpec, Task
from chisim_cli.methods.chisim_classifier import ChiSimClassifier
from chisim_cli.methods.chisim_svm import ChiSimSVM
from chisim_cli.methods.cosine_knn import CosineKNN
from chisim_cli.methods.hocrn import HOCRN
from chisim_cli.methods.kokm import KernelOverlappingKMeans
from chisim_cli.methods.linear_svm import LinearSVM
from chisim_cli.methods.naive_bayes import NaiveBayes
from chisim_cli.methods.nmf import ThresholdedNMF
from chisim_cli.methods.okm import OverlappingKMeans
from chisim_cli.methods.one_cluster import OneCluster
from chisim_cli.methods.overlap import OverlappingClusterer
from chisim_cli.methods.spectral import SpectralKMeans, SpectralOKM
from chisim_cli.methods.sprinkled_lsi import AdaptiveSprinkledLSI, SprinkledLSI
from chisim_cli.methods.ward import WardClustering

# Unless a config gives them, these are the number of classes and the run's seed.
RUN_PARAMETERS = ("n_clusters", "random_state")


@dataclass(frozen=True)
class Algorithm:
    estimator: type
    in_papers: bool = True
    # The sides, "words" or "documents", of the dense square matrices that it forms.
    dense_sides: Callable[[MethodSpec], list[str]] = lambda spec: []
    # Parameters that only `predict` reads. Methods that differ in no others share one fit.
    after_fit: tuple[str, ...] = ()

    @property
    def task(self) -> Task:
        return "classification" if issubclass(self.estimator, ClassifierMixin) else "clustering"

    def defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.estimator).parameters.values()
        return {p.name: p.default for p in parameters if p.kind is not p.VAR_KEYWORD}

    def with_run_parameters(self, spec: MethodSpec, n_clusters: int, seed: int) -> MethodSpec:
        offered = zip(RUN_PARAMETERS, (n_clusters, seed), strict=True)
        unset = {k: v for k, v in offered if k in self.defaults() and spec.get(k) is None}
        return spec | unset


def _words(spec: MethodSpec) -> list[str]:
    return ["words"]


def _gram_matrix(spec: MethodSpec) -> list[str]:
    long_sequences = spec["kernel"] == "wsk" and spec["length"] > 2
    return ["documents"] if long_sequences or spec["kernel"] in ("poly", "rbf") else []


def _ward_matrices(spec: MethodSpec) -> list[str]:
    return ["documents", "words"] if spec["similarity"] == "chisim" else ["documents"]


ALGORITHMS = {
    "chisim": Algorithm(ChiSimClassifier, True, _words, after_fit=("decision", "n_neighbors")),
    "cosine_knn": Algorithm(CosineKNN),
    "svm": Algorithm(LinearSVM),
    "slsi": Algorithm(SprinkledLSI, dense_sides=_words),
    "aslsi": Algorithm(AdaptiveSprinkledLSI, dense_sides=_words),
    "hocrn": Algorithm(HOCRN, dense_sides=_words),
    "naive_bayes": Algorithm(NaiveBayes, in_papers=False),
    "chisim_svm": Algorithm(ChiSimSVM, in_papers=False, dense_sides=_words),
    "okm": Algorithm(OverlappingKMeans),
    "kokm": Algorithm(KernelOverlappingKMeans, dense_sides=_gram_matrix),
    "ward": Algorithm(WardClustering, dense_sides=_ward_matrices),
    "one_cluster": Algorithm(OneCluster, in_papers=False),
    "spectral_okm": Algorithm(SpectralOKM, in_papers=False),
    "spectral_kmeans": Algorithm(SpectralKMeans, in_papers=False),
    "nmf": Algorithm(ThresholdedNMF, in_papers=False),
}


def find_algorithm(name: str) -> Algorithm:
    """A registered one, or an estimator class by its import path. Importing runs its module."""
    if name in ALGORITHMS:
        return ALGORITHMS[name]
    module, _, attribute = name.rpartition(".")
    if not module:
        raise ChisimError(f"unknown algorithm '{name}'; {nearest_name(name, ALGORITHMS)}")
    try:
        imported = importlib.import_module(module)
    except Exception as error:  # a module can raise anything while it loads
        raise ChisimError(f"cannot import {module}: {error}") from error
    if (found := getattr(imported, attribute, None)) is None:
        raise ChisimError(
            f"{module} has no '{attribute}'; {nearest_name(attribute, dir(imported))}"
        )
    kinds = (ClassifierMixin, ClusterMixin, OverlappingClusterer)
    if not (
        inspect.isclass(found) and issubclass(found, BaseEstimator) and issubclass(found, kinds)
    ):
        raise ChisimError(
            f"'{name}' is not a scikit-learn estimator class that classifies or clusters"
        )
    return Algorithm(found, in_papers=False)


def takes_parameter(spec: Any, parameter: str) -> bool:
    """False for a method that is itself wrong: validation reports that."""
    try:
        return parameter in find_algorithm(spec["algorithm"]).defaults()
    except (ChisimError, KeyError, TypeError, AttributeError):
        return False


def takes_sequences(spec: MethodSpec) -> bool:
    return spec.get("kernel") in ("wsk", "subwords")


def build_estimator(spec: MethodSpec, n_clusters: int, seed: int) -> Any:
    algorithm = find_algorithm(spec["algorithm"])
    parameters = algorithm.with_run_parameters(spec, n_clusters, seed)
    return algorithm.estimator(**{k: v for k, v in parameters.items() if k != "algorithm"})
