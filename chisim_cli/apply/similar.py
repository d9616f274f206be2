"""The words nearest to a word."""

from pathlib import Path

import numpy as np

from chisim_cli.apply.rows import Rows
from chisim_cli.corpora.columns import Columns
from chisim_cli.corpora.user_files import read_documents
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiment.datasets import tokenize_some
from chisim_cli.experiment.limits import require_memory
from chisim_cli.methods.kernels.word_similarity import word_similarity
from chisim_cli.methods.linalg import as_csr
from chisim_cli.text.selection import select_words
from chisim_cli.text.tokens import Tokens
from chisim_cli.text.vectorizer import TextVectorizer


def similar_words(
    path: Path,
    columns: Columns,
    vectorizer: TextVectorizer,
    word: str,
    count: int,
    n_words: int,
    n_iter: int,
    memory_limit: float,
) -> Rows:
    """The nearest of the `n_words` commonest words, under equations 2.10 and 2.11."""
    tokens = tokenize_some([d.text for d in read_documents(path, columns)], vectorizer, str(path))
    query, words = _find_stem(word, tokens, vectorizer), tokens.words()
    chosen = np.union1d(select_words(tokens.counts, None, "frequency", n_words), [query])
    require_memory("similar", "words", len(chosen), memory_limit, "--words")
    present, own = as_csr(tokens.counts[:, chosen] > 0), int(np.searchsorted(chosen, query))
    similarities = word_similarity(present, n_iter)[own]
    together = present.T @ present[:, [own]].toarray().ravel()
    ranked = np.argsort(-similarities.round(12), kind="stable")
    nearest = [i for i in ranked if i != own and similarities[i] > 0][:count]
    if not nearest:
        raise ChisimError(f"no word of {path} is linked to '{word}'")
    return [
        {
            "word": words[chosen[i]],
            "similarity": float(f"{similarities[i]:.3g}"),
            "documents together": int(together[i]),
            "flag": "" if together[i] else "never together",
        }
        for i in nearest
    ]


def _find_stem(word: str, tokens: Tokens, vectorizer: TextVectorizer) -> int:
    [stems] = vectorizer.tokenize([word]).sequences()
    if len(stems) > 1:
        raise ChisimError(f"'{word}' is several words: give one")
    if not stems:
        raise ChisimError(
            f"'{word}' is dropped in preprocessing: a stop word, number or single letter"
        )
    if stems[0] not in (known := tokens.stems()):
        raise ChisimError(f"'{word}' is not in the documents; {nearest_name(word, tokens.words())}")
    return known.index(stems[0])
