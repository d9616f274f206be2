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
RUNNER_KEYS = (
    "algorithm",
    "preprocessing",
    "input",
    "tune",
    "labelling",
    "guesses",
    "module_folder",
)
STRATEGIES = ("random", "margin", "herding", "choose", "unsure", "groups")  # of `labelling`
GUESS_USES = ("given", "alone", "random", "adversarial")  # what `guesses` may be


@dataclass(frozen=True)
class Method:
    """An estimator, and what the runner and the tables need to know about it.

    A field that may be a function is called with the method's spec.
    """

    # The class, or its full path as MODULE:CLASS, so that only those in use are imported.
    source: Any
    task: str
    input: str | Callable[[MethodSpec], str] = "matrix"  # or "tokens", or "text"
    _: KW_ONLY
    name: str | Callable[[MethodSpec], str] = ""  # what tables show beside the method's id
    in_papers: bool | Callable[[MethodSpec], bool] = False  # tables set the others apart
    # "words" if it forms a dense words × words matrix, and "documents" likewise. Their sizes are
    # checked against the memory limit.
    dense: tuple[str, ...] | Callable[[MethodSpec], tuple[str, ...]] = ()
    # Parameters that only `predict` reads. Methods that differ in no others share one fit.
    after_fit: tuple[str, ...] = ()
    is_default: bool = False  # whether it is the default for a user's own documents
    is_matrix_default: bool = False  # the default if a call selects or weights words
    is_trivial: bool = False  # it learns nothing, and so shows what score takes no skill
    needs_trivial: bool = True  # whether its tables get the trivial method as a row
    reads_unlabelled: bool = False  # whether it also learns from texts that have no label
    reads_archive: bool = False  # whether it takes an `Archive` in place of a list of strings

    @property
    def estimator(self) -> Any:
        return resolve_name(self.source) if isinstance(self.source, str) else self.source

    def defaults(self) -> dict[str, Any]:
        return imported.own_parameters(self.estimator)

    def reads(self, spec: MethodSpec) -> str:
        """Return what the method takes as input: "matrix", "tokens" or "text"."""
        return spec.get("input") or _for_spec(self.input, spec)

    def readable_name(self, spec: MethodSpec) -> str:
        return _for_spec(self.name, spec)

    def is_published(self, spec: MethodSpec) -> bool:
        return _for_spec(self.in_papers, spec)

    def dense_sides(self, spec: MethodSpec) -> tuple[str, ...]:
        return _for_spec(self.dense, spec)

    def parameters(self, spec: MethodSpec, n_clusters: int, seed: int) -> dict[str, Any]:
        """Return the spec's parameters, with the run's clusters and seed where it has none."""
        parameters = own_parameters(spec)
        for key, value in zip(RUN_PARAMETERS, (n_clusters, seed), strict=True):
            if key in self.defaults() and spec.get(key) is None:
                parameters[key] = value
        return parameters


def _for_spec(trait: Any, spec: MethodSpec) -> Any:
    """Return the value of a `Method` field, calling it with the spec if it is a function."""
    return trait(spec) if callable(trait) else trait


def own_parameters(spec: MethodSpec) -> dict[str, Any]:
    """Return the part of a spec that goes to the estimator, and not to the runner."""
    given = {key: value for key, value in spec.items() if key not in RUNNER_KEYS}
    return {key: x.source if isinstance(x, imported.GivenObject) else x for key, x in given.items()}


def _input_for_kernel(spec: MethodSpec) -> str:
    return "tokens" if spec.get("kernel") in ("wsk", "subwords") else "matrix"


def _kokm_matrices(spec: MethodSpec) -> tuple[str, ...]:
    long_sequences = spec["kernel"] == "wsk" and spec["length"] > 2
    is_dense = long_sequences or spec["kernel"] in ("poly", "rbf") or spec["subpolynomial"]
    return ("documents",) if is_dense else ()


def _is_kokm_as_published(spec: MethodSpec) -> bool:
    return not spec.get("subpolynomial")


def _ward_matrices(spec: MethodSpec) -> tuple[str, ...]:
    return ("documents", "words") if spec["similarity"] == "chisim" else ("documents",)


def _chisim_name(spec: MethodSpec) -> str:
    decision = "k-NN" if spec["decision"] == "knn" else "NC"
    return f"χ-Sim λ={spec['cross_class']:g}, {decision}"


def _kokm_name(spec: MethodSpec) -> str:
    kernels = {"poly": "polynomial", "rbf": f"RBF σ={spec['sigma']:g}", "wsk": "WSK"}
    power = f", p={spec['subpolynomial']:g}" if spec["subpolynomial"] else ""
    return f"KOKM, {kernels.get(spec['kernel'], spec['kernel'])}{power}"


def _ward_name(spec: MethodSpec) -> str:
    chisim = "pruned χ-Sim" if spec["prune"] else "χ-Sim"
    similarity = {"chisim": chisim, "lsa": "LSA", "cosine": "cosine"}[spec["similarity"]]
    return f"Ward, {similarity}"


def _spectral_okm_name(spec: MethodSpec) -> str:
    return "Spectral OKM, WSK" if spec["kernel"] == "wsk" else "Spectral OKM"


def _classifier(path: str, **traits: Any) -> Method:
    return Method(f"chisim_cli.papers.classification.{path}", "classification", **traits)


def _clusterer(path: str, **traits: Any) -> Method:
    return Method(f"chisim_cli.papers.clustering.{path}", "clustering", **traits)


_WORDS = ("words",)

METHODS = {
    "chisim": _classifier(
        "chisim_classifier:ChiSimClassifier",
        name=_chisim_name,
        in_papers=True,
        dense=_WORDS,
        after_fit=("decision", "n_neighbors"),
    ),
    "cosine_knn": _classifier("baselines:CosineKNN", name="k-NN + cosine", in_papers=True),
    "svm": _classifier("linear_svm:LinearSVM", name="Linear SVM", in_papers=True),
    "slsi": _classifier(
        "sprinkled_lsi:SprinkledLSI", name="Sprinkled LSI", in_papers=True, dense=_WORDS
    ),
    "aslsi": _classifier(
        "sprinkled_lsi:AdaptiveSprinkledLSI", name="Adaptive SLSI", in_papers=True, dense=_WORDS
    ),
    "hocrn": _classifier("hocrn:HOCRN", name="HOCRN", in_papers=True, dense=_WORDS),
    "naive_bayes": _classifier("baselines:NaiveBayes", name="Naive Bayes"),
    "chisim_svm": _classifier(
        "chisim_svm:ChiSimSVM", name="χ-Sim SVM", dense=_WORDS, is_matrix_default=True
    ),
    "chisim_text": Method(
        "chisim_cli.classifier.estimator:TextClassifier",
        "classification",
        name="chisim classifier",
        input="text",
        is_default=True,
        reads_unlabelled=True,
        reads_archive=True,
    ),
    "tfidf_svm": _classifier("baselines:TfidfSVM", name="TF-IDF SVM", input="text"),
    "okm": _clusterer("okm:OverlappingKMeans", name="OKM", in_papers=True),
    "kokm": _clusterer(
        "kokm:KernelOverlappingKMeans",
        name=_kokm_name,
        input=_input_for_kernel,
        in_papers=_is_kokm_as_published,
        dense=_kokm_matrices,
    ),
    "ward": _clusterer(
        "ward:WardClustering",
        name=_ward_name,
        in_papers=True,
        dense=_ward_matrices,
        needs_trivial=False,
    ),
    "one_cluster": _clusterer("baselines:OneCluster", name="All in one cluster", is_trivial=True),
    "spectral_okm": _clusterer(
        "spectral:SpectralOKM",
        name=_spectral_okm_name,
        input=_input_for_kernel,
        is_matrix_default=True,
    ),
    "spectral_kmeans": _clusterer(
        "spectral:SpectralKMeans", name="Spectral k-means", input=_input_for_kernel
    ),
    "chisim_okm": Method(
        "chisim_cli.topics.estimator:TextClusterer",
        "clustering",
        name="chisim topics",
        input="text",
        is_default=True,
        reads_archive=True,
    ),
    "lsa_kmeans": _clusterer("baselines:LSAKMeans", name="LSA + k-means", input="text"),
    "tfidf_nmf": _clusterer("baselines:TfidfNMF", name="TF-IDF + NMF", input="text"),
    "bertopic": _clusterer("baselines:BertopicRecipe", name="BERTopic's recipe", input="text"),
    "nmf": _clusterer("baselines:ThresholdedNMF", name="Thresholded NMF"),
}


def method_id(algorithm: str) -> str:
    """Return the id that tables give to an algorithm with its default settings."""
    return algorithm.replace("_", "-")


def default_id(task: str, for_matrix: bool = False) -> str:
    """Return the id of the task's default method for a user's own documents."""
    [name] = (
        name
        for name, method in METHODS.items()
        if method.task == task and (method.is_matrix_default if for_matrix else method.is_default)
    )
    return method_id(name)


def algorithm_of_class(class_name: str) -> str | None:
    """Return the name under which a class is registered, without importing any."""
    names = (name for name, x in METHODS.items() if str(x.source).endswith(f":{class_name}"))
    return next(names, None)


def method_of(spec: MethodSpec) -> Method:
    """Return the spec's `Method`: a registered one, or one made by importing a user's code."""
    name = spec["algorithm"]
    if name in METHODS:
        return METHODS[name]
    module, _, attribute = name.rpartition(".")
    if not module and not isinstance(name, imported.GivenObject):
        if name.startswith("<"):  # the name that a record gives to a Python object
            hint = "only the Python call that gave it can run it"
        else:
            hint = nearest_name(name, METHODS)
        raise ChisimError(f"unknown algorithm '{name}'; {hint}")
    source = imported.find_source(name, spec.get("module_folder"))
    if module == "chisim_cli" and (algorithm := algorithm_of_class(attribute)):
        # A public class reads the same input under its import path, and counts as a user's method.
        return replace(METHODS[algorithm], in_papers=False, dense=(), after_fit=())
    key = name, id(source), repr(spec)
    if key not in _USERS_METHODS:  # a function may take long to build its estimator
        _USERS_METHODS[key] = _users_method(source, spec)
    return _USERS_METHODS[key]


_USERS_METHODS: dict[tuple[str, int, str], Method] = {}


def _users_method(source: Any, spec: MethodSpec) -> Method:
    """Build a user's estimator once, to find out which task it serves and what it reads."""
    problem = f"'{spec['algorithm']}' is not a scikit-learn estimator that classifies or clusters"
    first = {key: values[0] for key, values in spec.get("tune", {}).items()}
    # A user's function may require the parameters that a run sets. Any valid value does here.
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
    return Method(source, task, "text" if is_text else _input_for_kernel)
