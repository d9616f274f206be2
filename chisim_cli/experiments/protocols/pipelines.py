"""A method and its preprocessing as one pipeline."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from chisim_cli.arrays import dense
from chisim_cli.errors import nearest_name
from chisim_cli.experiments import imported
from chisim_cli.experiments.config.schema import Preprocessing
from chisim_cli.experiments.registry import MethodSpec, method_of
from chisim_cli.features.stop_words import named_stop_words
from chisim_cli.files.class_files import descriptions_of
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


def build_vectorizer(preprocessing: Preprocessing) -> TextVectorizer:
    words = TextVectorizer(
        stopwords=named_stop_words(preprocessing.stopwords),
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


def build_pipeline(
    spec: MethodSpec, words: TextVectorizer, classes: Sequence[str], seed: int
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
    if reads == "text":
        return Pipeline(_Unchanged(), model)
    return Pipeline(_word_step(words, reads, model), model)


def _word_step(words: TextVectorizer, output: str, model: Any) -> Any:
    step = clone(words).set_params(output=output)
    is_scikit_learns = type(model).__module__.startswith("sklearn.")
    if output == "matrix" and is_scikit_learns and not get_tags(model).input_tags.sparse:
        return make_pipeline(step, FunctionTransformer(dense))  # for GaussianNB and its like
    return step


def _position(label: str, classes: Sequence[str]) -> int:
    if label in classes:
        return classes.index(label)
    if label.isdecimal() and int(label) < len(classes):
        return int(label)
    raise ValueError(f"class_weight: no class '{label}'; {nearest_name(label, classes)}")
