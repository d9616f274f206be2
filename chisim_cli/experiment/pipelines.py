"""A method and its preprocessing as one scikit-learn pipeline, for experiments and users alike."""

from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from chisim_cli.config.schema import Preprocessing
from chisim_cli.corpora.plain_text import read_text
from chisim_cli.errors import ChisimError
from chisim_cli.methods.linalg import dense
from chisim_cli.registry import MethodSpec, method_of
from chisim_cli.text.tokens import split_words
from chisim_cli.text.vectorizer import TextVectorizer


def build_vectorizer(preprocessing: Preprocessing) -> TextVectorizer:
    given: Any = preprocessing.stopwords
    select = preprocessing.select
    return TextVectorizer(
        given if given in ("english", "none") else _stop_words(Path(given)),
        preprocessing.stemming,
        preprocessing.weighting,
        *(
            (select.by, select.top, select.min_documents, select.min_share)
            if select
            else ("frequency", None)
        ),
    )


def _stop_words(path: Path) -> list[str]:
    lines = read_text(path).split("\n")
    # Snowball's lists comment with |, most others with #.
    words = {word for line in lines for word in split_words(line.split("#")[0].split("|")[0])}
    if not words:
        raise ChisimError(f"{path} has no stop words; for none, write `none`")
    return sorted(words)


def build_pipeline(spec: MethodSpec, words: TextVectorizer, n_clusters: int, seed: int) -> Pipeline:
    """Unfitted: a step that makes what the method reads of strings, then the method."""
    method = method_of(spec)
    model, reads = method.estimator(**method.parameters(spec, n_clusters, seed)), method.reads(spec)
    text: Any = TextVectorizer(**words.get_params() | {"output": reads})
    if reads == "text":
        text = FunctionTransformer()
    elif (
        type(model).__module__.startswith("sklearn.")
        and not model.__sklearn_tags__().input_tags.sparse
    ):
        text = make_pipeline(text, FunctionTransformer(dense))  # for GaussianNB and its like
    return Pipeline([("text", text), ("method", model)])
