"""The methods that a config can name. A new one is a class in methods/ and one entry here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

from chisim_cli import imported
from chisim_cli.errors import ChisimError, nearest_name

MethodSpec = dict[str, Any]  # `algorithm`, and the estimator's parameters

# Unless a config gives them, these are the number of classes and the run's seed.
RUN_PARAMETERS = ("n_clusters", "random_state")
# The keys of a spec that are for the runner, not for the estimator.
RUNNER_KEYS = ("algorithm", "preprocessing", "input", "tune", "module_folder")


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
    is_matrix_default: bool = False  # where a call sets how words are selected or weighted
    is_floor: bool = False  # it learns nothing, and joins every comparison that needs a floor
    needs_floor: bool = True
    reads_unlabelled: bool = False
    keeps_model: bool = False  # its fitted `model_` can go in a model file
    is_baseline: bool = False  # what a trained model is shown beside

    @property
    def estimator(self) -> Any:
        if isinstance(self.source, str):
            return resolve_name(f"chisim_cli.methods.{self.task}.{self.source}")
        return self.source

    def defaults(self) -> dict[str, Any]:
        return imported.own_parameters(self.estimator)

    def reads(self, spec: MethodSpec) -> str:
        return spec.get("input") or (self.input(spec) if callable(self.input) else self.input)

    def is_published(self, spec: MethodSpec) -> bool:
        return self.in_papers(spec) if callable(self.in_papers) else self.in_papers

    def dense_sides(self, spec: MethodSpec) -> tuple[str, ...]:
        return self.dense(spec) if callable(self.dense) else self.dense

    def parameters(self, spec: MethodSpec, n_clusters: int, seed: int) -> dict[str, Any]:
        offered = zip(RUN_PARAMETERS, (n_clusters, seed), strict=True)
        unset = {k: v for k, v in offered if k in self.defaults() and spec.get(k) is None}
        return own_parameters(spec) | unset


def own_parameters(spec: MethodSpec) -> dict[str, Any]:
    """Those for the estimator."""
    given = {key: value for key, value in spec.items() if key not in RUNNER_KEYS}
    return {key: x.source if isinstance(x, imported.Given) else x for key, x in given.items()}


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
    "chisim_svm": Method("chisim_svm:ChiSimSVM", _LABELS, dense=_WORDS, is_matrix_default=True),
    "chisim_text": Method(
        "text_classifier:TextClassifier",
        _LABELS,
        "text",
        is_default=True,
        reads_unlabelled=True,
        keeps_model=True,
    ),
    "tfidf_svm": Method("tfidf_svm:TfidfSVM", _LABELS, "text", is_baseline=True),
    "okm": Method("okm:OverlappingKMeans", _GROUPS, in_papers=True),
    "kokm": Method("kokm:KernelOverlappingKMeans", _GROUPS, _by_kernel, _as_printed, _gram_matrix),
    "ward": Method(
        "ward:WardClustering", _GROUPS, in_papers=True, dense=_ward_matrices, needs_floor=False
    ),
    "one_cluster": Method("one_cluster:OneCluster", _GROUPS, is_floor=True),
    "spectral_okm": Method("spectral:SpectralOKM", _GROUPS, _by_kernel, is_matrix_default=True),
    "spectral_kmeans": Method("spectral:SpectralKMeans", _GROUPS, _by_kernel),
    "chisim_okm": Method(
        "text_clusterer:TextClusterer", _GROUPS, "text", is_default=True, keeps_model=True
    ),
    "lsa_kmeans": Method("text_baselines:LSAKMeans", _GROUPS, "text"),
    "tfidf_nmf": Method("text_baselines:TfidfNMF", _GROUPS, "text"),
    "nmf": Method("nmf:ThresholdedNMF", _GROUPS),
}


def method_id(algorithm: str) -> str:
    """What tables call a method that has its default settings."""
    return algorithm.replace("_", "-")


def default_id(task: str, for_matrix: bool = False) -> str:
    own = ((name, m) for name, m in METHODS.items() if m.task == task)
    return next(
        method_id(x) for x, m in own if (m.is_matrix_default if for_matrix else m.is_default)
    )


def method_of(spec: MethodSpec) -> Method:
    """A registered one, or the user's own. Importing that runs its module."""
    name = spec["algorithm"]
    if name in METHODS:
        return METHODS[name]
    module, _, attribute = name.rpartition(".")
    if not module and not isinstance(name, imported.Given):
        hint = (
            "only the Python call that gave it can run it"
            if name.startswith("<")
            else nearest_name(name, METHODS)
        )
        raise ChisimError(f"unknown algorithm '{name}'; {hint}")
    if module.partition(".")[0] == "chisim_cli":  # under any module that a release has had it in
        for method in METHODS.values():
            if str(method.source).endswith(f":{attribute}"):
                return replace(method, in_papers=False, dense=(), after_fit=())
    source = imported.find_source(name, spec.get("module_folder"))
    key = name, id(source), repr(spec)
    if key not in _OWN:  # a function may take long to build its estimator
        _OWN[key] = _own_method(source, spec)
    return _OWN[key]


_OWN: dict[tuple[str, int, str], Method] = {}


def _own_method(source: Any, spec: MethodSpec) -> Method:
    problem = f"'{spec['algorithm']}' is not a scikit-learn estimator that classifies or clusters"
    first = {key: values[0] for key, values in spec.get("tune", {}).items()}
    # Those that the run sets have no default in some functions.
    offered = {key: 2 for key in RUN_PARAMETERS if key in imported.own_parameters(source)}
    try:
        model = imported.build(source, offered | own_parameters(spec | first))
        task, is_text = imported.task_of(model), imported.reads_text(model)
    except ValueError as error:
        raise ChisimError(str(error)) from error
    except Exception as error:  # the user's code can raise anything
        raise ChisimError(f"{problem}, or could not be built: {error}") from error
    if task is None:
        raise ChisimError(problem)
    return Method(source, task, "text" if is_text else _by_kernel)
