"""A method and its preprocessing as one pipeline, for experiments and users alike.

scikit-learn is imported only for the methods that need it: that takes longer than a small job.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from chisim_cli.arrays import dense
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiments import imported
from chisim_cli.experiments.config.schema import Preprocessing
from chisim_cli.experiments.registry import MethodSpec, method_of
from chisim_cli.features.stop_words import LANGUAGES
from chisim_cli.files.documents.labels import label_form
from chisim_cli.files.readers.plain_text import read_text
from chisim_cli.papers.vectorizer.tokens import split_words

if TYPE_CHECKING:
    from chisim_cli.papers.vectorizer.text_vectorizer import TextVectorizer


class Pipeline(NamedTuple):
    text: Any  # a transformer from strings to what the method reads
    method: Any

    def predict(self, texts: Any) -> Any:
        return self.method.predict(self.text.transform(texts))


class _Unchanged:
    """The first step for a method that reads text."""

    def fit_transform(self, texts: Any, labels: Any = None) -> Any:
        return texts

    def transform(self, texts: Any) -> Any:
        return texts


def build_vectorizer(preprocessing: Preprocessing) -> "TextVectorizer":
    from chisim_cli.papers.vectorizer.text_vectorizer import TextVectorizer

    named = preprocessing.stopwords
    words = TextVectorizer(
        stopwords=named if named in ("english", "none") else _stop_words(Path(named)),
        stemming=preprocessing.stemming,
        weighting=preprocessing.weighting,
    )
    select = preprocessing.select
    if select is None:
        return words.set_params(select="frequency", top=None)
    return words.set_params(
        select=select.by,
        top=select.top,
        min_documents=select.min_documents,
        min_share=select.min_share,
    )


def _stop_words(path: Path) -> str | list[str]:
    """The words in a file; or if there is none, the name of a language."""
    if not path.is_file():
        if str(path).lower() in LANGUAGES:
            return str(path).lower()
        hint = nearest_name(path.name.lower(), LANGUAGES)
        raise ChisimError(f"stop words: no such file or language as {path}; {hint}")
    lines = read_text(path).split("\n")
    # Snowball's lists comment with |, most others with #.
    words = {word for line in lines for word in split_words(line.split("#")[0].split("|")[0])}
    if not words:
        raise ChisimError(f"{path} has no stop words; for none, write `none`")
    return sorted(words)


def build_pipeline(
    spec: MethodSpec, words: "TextVectorizer | None", classes: Sequence[str], seed: int
) -> Pipeline:
    """Unfitted: a step that makes what the method reads of strings, then the method.

    It is to be fitted to positions in `classes`, whose number is also that of any clusters. A
    method whose spec names the classes is fitted to the names instead.
    """
    method = method_of(spec)
    parameters = method.parameters(spec, len(classes), seed)
    if spec.get("classes") and method.task == "classification":
        parameters["classes"] = descriptions_of(classes, spec["classes"])
    model = imported.build(method.estimator, parameters)
    for name, value in imported.nested_parameters(model).items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: seed})
        elif name.endswith("class_weight") and isinstance(value, dict):
            model.set_params(**{name: {_position(str(x), classes): w for x, w in value.items()}})
    reads = method.reads(spec)
    if reads == "text" or words is None:
        return Pipeline(_Unchanged(), model)
    return Pipeline(_word_step(words, reads, model), model)


def _word_step(words: "TextVectorizer", output: str, model: Any) -> Any:
    from sklearn.base import clone
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer
    from sklearn.utils import get_tags

    step = clone(words).set_params(output=output)
    is_scikit_learns = type(model).__module__.startswith("sklearn.")
    if output == "matrix" and is_scikit_learns and not get_tags(model).input_tags.sparse:
        return make_pipeline(step, FunctionTransformer(dense))  # for GaussianNB and its like
    return step


def descriptions_of(classes: Sequence[str], named: dict[str, str]) -> dict[str, str]:
    """Those of a dataset's classes, in its order and spelling. Each must be among the named."""
    by_form = {label_form(name): description for name, description in named.items()}
    for name in classes:
        if label_form(name) not in by_form:
            raise ChisimError(
                f"the label '{name}' is not one of the classes named; {nearest_name(name, named)}"
            )
    return {name: by_form[label_form(name)] for name in classes}


def _position(label: str, classes: Sequence[str]) -> int:
    if label in classes:
        return classes.index(label)
    if label.isdecimal() and int(label) < len(classes):
        return int(label)
    raise ValueError(f"class_weight: no class '{label}'; {nearest_name(label, classes)}")
