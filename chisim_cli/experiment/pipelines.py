"""A method and its preprocessing as one scikit-learn pipeline, for experiments and users alike."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from chisim_cli import imported
from chisim_cli.arrays import dense
from chisim_cli.config.schema import Preprocessing
from chisim_cli.corpora.plain_text import read_text
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.registry import MethodSpec, method_of
from chisim_cli.text.stop_words import LANGUAGES
from chisim_cli.text.tokens import split_words
from chisim_cli.text.vectorizer import TextVectorizer


def build_vectorizer(preprocessing: Preprocessing) -> TextVectorizer:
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
    spec: MethodSpec, words: TextVectorizer, classes: Sequence[str], seed: int
) -> Pipeline:
    """Unfitted: a step that makes what the method reads of strings, then the method.

    It is to be fitted to positions in `classes`, whose number is also that of any clusters.
    """
    method = method_of(spec)
    model = imported.build(method.estimator, method.parameters(spec, len(classes), seed))
    for name, value in imported.nested_parameters(model).items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: seed})
        elif name.endswith("class_weight") and isinstance(value, dict):
            model.set_params(**{name: {_position(str(x), classes): w for x, w in value.items()}})
    reads = method.reads(spec)
    is_scikit_learns = type(model).__module__.startswith("sklearn.")
    text: Any = TextVectorizer(**words.get_params() | {"output": reads})
    if reads == "text":
        text = FunctionTransformer()
    elif reads == "matrix" and is_scikit_learns and not get_tags(model).input_tags.sparse:
        text = make_pipeline(text, FunctionTransformer(dense))  # for GaussianNB and its like
    return Pipeline([("text", text), ("method", model)])


def _position(label: str, classes: Sequence[str]) -> int:
    if label in classes:
        return classes.index(label)
    if label.isdecimal() and int(label) < len(classes):
        return int(label)
    raise ValueError(f"class_weight: no class '{label}'; {nearest_name(label, classes)}")
