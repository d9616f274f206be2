"""The fields of stored.py, from those of older model files."""

import numpy as np

from chisim_cli.arrays import Array, Csr, rows_summing_to_one
from chisim_cli.features.encoders import hub
from chisim_cli.features.encoders.choice import USUAL_MODELS
from chisim_cli.features.encoders.hub import digests_of
from chisim_cli.files.model_file.fields import Fields
from chisim_cli.strings import fold_case

EMBEDDING_PATHS_IN_1 = {
    "words": "vocabulary.words",
    "words_with_vectors": "embedding.columns",
    "word_vectors": "embedding.vectors",
    "word_vector_cuts": "embedding.cuts",
    "encoder": "embedding.encoder",
    "part_weights": "embedding.weights",
    "center": "embedding.center",
}
EMBEDDING_NEW_IN_2: Fields = {"case_folded": False, "encoder_files": {}}


def embedding_from_2(fields: Fields) -> Fields:
    """Its words may have been only in lower case, and its encoder may have had no hashes."""
    fields = dict(fields)
    if not fields.pop("case_folded"):
        words, numbers = folded(fields["words"])
        columns, positions = np.unique(numbers[fields["words_with_vectors"]], return_inverse=True)
        vectors = means(positions, len(columns)) @ fields["word_vectors"]
        fields |= {"words": words, "words_with_vectors": columns, "word_vectors": vectors}
    fields["encoder_takes_pooled_output"] = bool(fields["encoder_files"])
    fields["encoder_most_tokens"] = None
    if fields["encoder"] is not None and not fields["encoder_files"]:
        fields["encoder_files"] = _files_as_first_chosen(fields["encoder"])
    return fields


def folded(words: list[str]) -> tuple[list[str], Array]:
    """The words once ß is ss, ς is σ and ı is i; and each old word's position among them."""
    spellings = list(map(fold_case, words))
    position = {word: i for i, word in enumerate(sorted(set(spellings)))}
    return list(position), np.array([position[word] for word in spellings], np.int64)


def means(numbers: Array, n_new: int, counts: Array | None = None) -> Csr:
    """New × old: times any values, it averages those that get the same number, if they count."""
    weights = np.ones(len(numbers)) if counts is None else counts
    entries = weights.astype(np.float32), (numbers, np.arange(len(numbers)))
    return rows_summing_to_one(Csr(entries, (n_new, len(numbers))))


def _files_as_first_chosen(source: str) -> dict[str, str]:
    """The first of the usual ONNX files that was at hand, and no configuration."""
    cached = [name for name in USUAL_MODELS if hub.cached(source, name)]
    found = cached or [name for name in USUAL_MODELS if name in hub.list_files(source)]
    return digests_of(source, [(found or USUAL_MODELS)[0], hub.TOKENIZER])
