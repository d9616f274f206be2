"""A vocabulary and its embedding, as the fields that both kinds of model file have."""

from itertools import pairwise

import numpy as np

from chisim_cli.features.encoders.encoder import Encoder
from chisim_cli.features.vectors.embedding import Embedding, Part, VectorSource
from chisim_cli.features.vectors.word_vectors import WordVectors
from chisim_cli.files.model_file.fields import (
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
    "word_vector_cuts": list_of(int, "cuts"),  # where a new part of the vectors begins
    "encoder": str | None,  # REPOSITORY@REVISION, or a folder
    "encoder_files": dict,  # the SHA-256 of each, by name, the model first
    "encoder_takes_pooled_output": bool,
    "encoder_most_tokens": int | None,  # to read of a text, if fewer than it can
    "part_weights": list_of(NUMBER, "parts"),  # those of the words, then the encoder's
    "center": floats("dimensions"),  # subtracted from a document's vector
}


def embedding_rules(fields: Fields, sizes: Sizes) -> Rules:
    yield "words", len(set(fields["words"])) == sizes["words"] > 0
    with_vectors = fields["words_with_vectors"]
    yield "words_with_vectors", is_within(with_vectors, sizes["words"]) and rises(with_vectors)
    ends = [0, *fields["word_vector_cuts"], sizes["word dimensions"]]
    yield "word_vector_cuts", all(start <= end for start, end in pairwise(ends))
    has_encoder = fields["encoder"] is not None
    yield "part_weights", sizes["parts"] >= len(ends) - 1 + has_encoder
    encoder_dimensions = sizes["dimensions"] - sizes["word dimensions"]
    yield "center", encoder_dimensions > 0 if has_encoder else encoder_dimensions == 0
    yield "encoder_most_tokens", (fields["encoder_most_tokens"] or 1) > 0
    digests = fields["encoder_files"].values()
    yield "encoder_files", set(map(type, digests)) == ({str} if has_encoder else set())


def embedding_fields(embedding: Embedding) -> Fields:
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
        "part_weights": [part.weight for part in embedding.parts],
        "center": np.concatenate([part.center for part in embedding.parts]),
    }


def embedding_of(fields: Fields) -> Embedding:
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
        )
        sources.append(encoder)
    centers = np.split(fields["center"], [*cuts, vectors.shape[1]])
    return Embedding(list(map(Part, sources, fields["part_weights"], centers)))
