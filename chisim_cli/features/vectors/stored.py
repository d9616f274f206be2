"""Save and load a word list and its embedding, which both kinds of model file contain."""

from itertools import pairwise

import numpy as np

from chisim_cli.base.arrays import Array, Csr, rows_summing_to_one
from chisim_cli.base.strings import fold_case
from chisim_cli.features.encoders import hub
from chisim_cli.features.encoders.choice import USUAL_MODELS
from chisim_cli.features.encoders.encoder import Encoder
from chisim_cli.features.encoders.hub import digests_of
from chisim_cli.features.vectors.embedding import Embedding, Part, VectorSource
from chisim_cli.features.vectors.word_vectors import WordVectors
from chisim_cli.files.model_file import (
    NUMBER,
    Fields,
    Rules,
    Sizes,
    floats,
    integers,
    is_within,
    list_of,
    rises,
)

EMBEDDING_SCHEMA = {
    "words": list_of(str, "words"),  # the vocabulary, case-folded
    "words_with_vectors": integers("words with vectors"),  # positions in `words`, sorted
    "word_vectors": floats("words with vectors", "word dimensions"),
    "word_vector_cuts": list_of(int, "cuts"),  # the columns at which a new part begins
    "encoder": str | None,  # REPOSITORY@REVISION, or a folder
    "encoder_files": dict,  # the SHA-256 of each, by name, the model first
    "encoder_takes_pooled_output": bool,
    "encoder_most_tokens": int | None,  # a lower limit than the encoder's own, if any
    "encoder_most_pieces": int,  # how many pieces of a long text it reads
    "part_weights": list_of(NUMBER, "parts"),  # the word vectors' parts, then the encoder
    "center": floats("dimensions"),  # subtracted from a document's vector
}

# Where a file of version 1 kept each of these fields.
EMBEDDING_PATHS_IN_1 = {
    "words": "vocabulary.words",
    "words_with_vectors": "embedding.columns",
    "word_vectors": "embedding.vectors",
    "word_vector_cuts": "embedding.cuts",
    "encoder": "embedding.encoder",
    "part_weights": "embedding.weights",
    "center": "embedding.center",
}
# The fields that version 2 added, with the values that they take for a file of version 1.
EMBEDDING_NEW_IN_2: Fields = {"case_folded": False, "encoder_files": {}}
# Until version 4, an encoder read only the start of a text.
EMBEDDING_NEW_IN_4: Fields = {"encoder_most_pieces": 1}


def embedding_rules(fields: Fields, sizes: Sizes) -> Rules:
    """Yield the name of each field that must fit the others, and whether it does."""
    yield "words", len(set(fields["words"])) == sizes["words"] > 0
    with_vectors = fields["words_with_vectors"]
    yield "words_with_vectors", is_within(with_vectors, sizes["words"]) and rises(with_vectors)
    ends = [0, *fields["word_vector_cuts"], sizes["word dimensions"]]
    yield "word_vector_cuts", all(start <= end for start, end in pairwise(ends))
    has_encoder = fields["encoder"] is not None
    n_word_parts = len(ends) - 1
    yield "part_weights", sizes["parts"] >= (n_word_parts + 1 if has_encoder else n_word_parts)
    encoder_dimensions = sizes["dimensions"] - sizes["word dimensions"]
    yield "center", encoder_dimensions > 0 if has_encoder else encoder_dimensions == 0
    yield "encoder_most_tokens", (fields["encoder_most_tokens"] or 1) > 0
    yield "encoder_most_pieces", fields["encoder_most_pieces"] > 0
    digests = fields["encoder_files"].values()
    yield "encoder_files", set(map(type, digests)) == ({str} if has_encoder else set())


def embedding_fields(embedding: Embedding) -> Fields:
    """Return the fields that store an embedding. The caller adds `words`."""
    of_words = [x.source for x in embedding.parts if isinstance(x.source, WordVectors)]
    encoder = embedding.encoder
    return {
        "words_with_vectors": of_words[0].columns,
        "word_vectors": np.hstack([own.vectors for own in of_words]),
        "word_vector_cuts": np.cumsum([own.dimensions for own in of_words])[:-1].tolist(),
        "encoder": encoder and encoder.source,
        "encoder_files": dict(encoder.digests) if encoder else {},
        "encoder_takes_pooled_output": bool(encoder and encoder.takes_pooled_output),
        "encoder_most_tokens": encoder and encoder.most_tokens,
        "encoder_most_pieces": encoder.most_pieces if encoder else 1,
        "part_weights": [part.weight for part in embedding.parts],
        "center": np.concatenate([part.center for part in embedding.parts]),
    }


def embedding_of(fields: Fields) -> Embedding:
    """Return the embedding that a model file's fields describe."""
    cuts = fields["word_vector_cuts"]
    vectors = fields["word_vectors"]
    sources: list[VectorSource] = [
        WordVectors(fields["words_with_vectors"], np.ascontiguousarray(own, np.float32))
        for own in np.hsplit(vectors, cuts)
    ]
    if fields["encoder"] is not None:
        encoder = Encoder(
            source=fields["encoder"],
            digests=tuple(fields["encoder_files"].items()),
            takes_pooled_output=fields["encoder_takes_pooled_output"],
            most_tokens=fields["encoder_most_tokens"],
            most_pieces=fields["encoder_most_pieces"],
        )
        sources.append(encoder)
    centers = np.split(fields["center"], [*cuts, vectors.shape[1]])
    return Embedding(list(map(Part, sources, fields["part_weights"], centers)))


def embedding_from_2(fields: Fields) -> Fields:
    """Return the fields of a version 2 file, with its embedding brought up to version 3.

    Its words may be in lower case rather than case-folded, and its encoder may lack the hashes of
    its files.
    """
    fields = dict(fields)
    if not fields.pop("case_folded"):
        words, numbers = case_folded_words(fields["words"])
        columns, positions = np.unique(numbers[fields["words_with_vectors"]], return_inverse=True)
        vectors = averaging_matrix(positions, len(columns)) @ fields["word_vectors"]
        fields |= {"words": words, "words_with_vectors": columns, "word_vectors": vectors}
    fields["encoder_takes_pooled_output"] = bool(fields["encoder_files"])
    fields["encoder_most_tokens"] = None
    if fields["encoder"] is not None and not fields["encoder_files"]:
        fields["encoder_files"] = _files_as_first_chosen(fields["encoder"])
    return fields


def case_folded_words(words: list[str]) -> tuple[list[str], Array]:
    """Return the distinct case-folded words, sorted, and each old word's position among them.

    Words that differ only as ß and ss, ς and σ, or ı and i become one.
    """
    spellings = list(map(fold_case, words))
    position = {word: i for i, word in enumerate(sorted(set(spellings)))}
    return list(position), np.array([position[word] for word in spellings], np.int64)


def averaging_matrix(numbers: Array, n_new: int, is_counted: Array | None = None) -> Csr:
    """Return a matrix, new × old, that averages the old rows which become the same new row.

    Old row i becomes new row `numbers[i]`. With `is_counted`, the averages use only those rows.
    """
    weights = np.ones(len(numbers)) if is_counted is None else is_counted
    entries = weights.astype(np.float32), (numbers, np.arange(len(numbers)))
    return rows_summing_to_one(Csr(entries, (n_new, len(numbers))))


def _files_as_first_chosen(source: str) -> dict[str, str]:
    """Return the hashes of the encoder's files that a model without hashes was trained with.

    Such a model used the tokenizer and the first of the usual ONNX files, preferring one that was
    already downloaded. It read none of the encoder's settings.
    """
    cached = [name for name in USUAL_MODELS if hub.cached(source, name)]
    found = cached or [name for name in USUAL_MODELS if name in hub.list_files(source)]
    return digests_of(source, [(found or USUAL_MODELS)[0], hub.TOKENIZER])
