"""The methods that a config can name. A new one is a class in papers/ and one entry here."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from pkgutil import resolve_name
from typing import Any

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.experiments import imported

MethodSpec = dict[str, Any]  # `algorithm`, and the estimator's parameters

# Unless a config gives them, these are the number of classes and the run's seed.
RUN_PARAMETERS = ("n_clusters", "random_state")
# The keys of a spec that are for the runner, not for the estimator.
RUNNER_KEYS = ("algorithm", "preprocessing", "input", "tune", "labelling", "module_folder")
STRATEGIES = ("random", "margin", "herding")  # what `labelling` may be


@dataclass(frozen=True)
class Method:
    # The class, or its full path as MODULE:CLASS, so that only those in use are imported.
    source: Any
    task: str
    input: str | Callable[[MethodSpec], str] = "matrix"  # or "tokens", or "text"
    _: KW_ONLY
    in_papers: bool | Callable[[MethodSpec], bool] = False
    # The sides, "words" or "documents", of the dense square matrices that it forms.
    dense: tuple[str, ...] | Callable[[MethodSpec], tuple[str, ...]] = ()
    # Parameters that only `predict` reads. Methods that differ in no others share one fit.
    after_fit: tuple[str, ...] = ()
    is_default: bool = False  # for a user's own documents
    is_matrix_default: bool = False  # where a call sets how words are selected or weighted
    is_trivial: bool = False  # it learns nothing, and shows what the scores give for that
    needs_trivial: bool = True  # whether its tables get the trivial method as a row
    reads_unlabelled: bool = False
    reads_archive: bool = False  # it takes an `Archive` for strings, repeats and all

    @property
    def estimator(self) -> Any:
        return resolve_name(self.source) if isinstance(self.source, str) else self.source

    def defaults(self) -> dict[str, Any]:
        return imported.own_parameters(self.estimator)

    def reads(self, spec: MethodSpec) -> str:
        return spec.get("input") or _for_spec(self.input, spec)

    def is_published(self, spec: MethodSpec) -> bool:
        return _for_spec(self.in_papers, spec)

    def dense_sides(self, spec: MethodSpec) -> tuple[str, ...]:
        return _for_spec(self.dense, spec)

    def parameters(self, spec: MethodSpec, n_clusters: int, seed: int) -> dict[str, Any]:
        """Those of the spec, and the run's where the estimator takes them and the spec has none."""
        parameters = own_parameters(spec)
        for key, value in zip(RUN_PARAMETERS, (n_clusters, seed), strict=True):
            if key in self.defaults() and spec.get(key) is None:
                parameters[key] = value
        return parameters


def _for_spec(trait: Any, spec: MethodSpec) -> Any:
    """A method's trait is a value, or a function of its parameters."""
    return trait(spec) if callable(trait) else trait


def own_parameters(spec: MethodSpec) -> dict[str, Any]:
    """The spec's keys that are the estimator's parameters, with their values."""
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


def _classifier(path: str, **traits: Any) -> Method:
    return Method(f"chisim_cli.papers.classification.{path}", "classification", **traits)


def _clusterer(path: str, **traits: Any) -> Method:
    return Method(f"chisim_cli.papers.clustering.{path}", "clustering", **traits)


_WORDS = ("words",)

METHODS = {
    "chisim": _classifier(
        "chisim_classifier:ChiSimClassifier",
        in_papers=True,
        dense=_WORDS,
        after_fit=("decision", "n_neighbors"),
    ),
    "cosine_knn": _classifier("baselines:CosineKNN", in_papers=True),
    "svm": _classifier("linear_svm:LinearSVM", in_papers=True),
    "slsi": _classifier("sprinkled_lsi:SprinkledLSI", in_papers=True, dense=_WORDS),
    "aslsi": _classifier("sprinkled_lsi:AdaptiveSprinkledLSI", in_papers=True, dense=_WORDS),
    "hocrn": _classifier("hocrn:HOCRN", in_papers=True, dense=_WORDS),
    "naive_bayes": _classifier("baselines:NaiveBayes"),
    "chisim_svm": _classifier("chisim_svm:ChiSimSVM", dense=_WORDS, is_matrix_default=True),
    "chisim_text": Method(
        "chisim_cli.classifier.estimator:TextClassifier",
        "classification",
        input="text",
        is_default=True,
        reads_unlabelled=True,
        reads_archive=True,
    ),
    "tfidf_svm": _classifier("baselines:TfidfSVM", input="text"),
    "okm": _clusterer("okm:OverlappingKMeans", in_papers=True),
    "kokm": _clusterer(
        "kokm:KernelOverlappingKMeans", input=_by_kernel, in_papers=_as_printed, dense=_gram_matrix
    ),
    "ward": _clusterer(
        "ward:WardClustering", in_papers=True, dense=_ward_matrices, needs_trivial=False
    ),
    "one_cluster": _clusterer("baselines:OneCluster", is_trivial=True),
    "spectral_okm": _clusterer("spectral:SpectralOKM", input=_by_kernel, is_matrix_default=True),
    "spectral_kmeans": _clusterer("spectral:SpectralKMeans", input=_by_kernel),
    "chisim_okm": Method(
        "chisim_cli.topics.estimator:TextClusterer",
        "clustering",
        input="text",
        is_default=True,
        reads_archive=True,
    ),
    "lsa_kmeans": _clusterer("baselines:LSAKMeans", input="text"),
    "tfidf_nmf": _clusterer("baselines:TfidfNMF", input="text"),
    "bertopic": _clusterer("baselines:BertopicRecipe", input="text"),
    "nmf": _clusterer("baselines:ThresholdedNMF"),
}


def method_id(algorithm: str) -> str:
    """What tables call a method that has its default settings."""
    return algorithm.replace("_", "-")


def default_id(task: str, for_matrix: bool = False) -> str:
    """The id of the method that a user's documents get."""
    [name] = (
        name
        for name, method in METHODS.items()
        if method.task == task and (method.is_matrix_default if for_matrix else method.is_default)
    )
    return method_id(name)


def method_of(spec: MethodSpec) -> Method:
    """The spec's entry: a registered one, or one for the user's class, whose module is run."""
    name = spec["algorithm"]
    if name in METHODS:
        return METHODS[name]
    module, _, attribute = name.rpartition(".")
    if not module and not isinstance(name, imported.Given):
        if name.startswith("<"):  # the name that a record gives to a Python object
            hint = "only the Python call that gave it can run it"
        else:
            hint = nearest_name(name, METHODS)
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
        task = imported.task_of(model)
        is_text = imported.reads_text(model)
    except ValueError as error:
        raise ChisimError(str(error)) from error
    except Exception as error:  # the user's code can raise anything
        raise ChisimError(f"{problem}, or could not be built: {error}") from error
    if task is None:
        raise ChisimError(problem)
    return Method(source, task, "text" if is_text else _by_kernel)
