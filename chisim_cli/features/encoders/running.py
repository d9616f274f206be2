"""A pretrained sentence encoder, run with ONNX on the CPU. Its vectors are cached."""

import hashlib
import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chisim_cli.arrays import Array
from chisim_cli.errors import ChisimError
from chisim_cli.features.encoders.files import checked_paths
from chisim_cli.features.encoders.graphs import GRAPH_VERSION, WEIGHTS, cached_graph, write_graph
from chisim_cli.features.encoders.hub import TOKENIZER
from chisim_cli.features.encoders.pins import Encoder
from chisim_cli.features.encoders.recipe import POOLINGS, read_recipe
from chisim_cli.features.encoders.vector_cache import VectorCache
from chisim_cli.files.storage import digest
from chisim_cli.terminal import progress_bar
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)
_CHARACTERS_PER_TOKEN = 20  # at most; it spares the tokenizer the rest of a long text
_TEXTS_AT_A_TIME = 4096
_BATCH_TOKENS = 192  # a larger batch falls out of the processor's cache
_INPUTS: dict[str, Callable[[list[int]], Any]] = {
    "input_ids": np.array,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(len(ids)),
}
_POOLED = "sentence_embedding"  # the output of an export that has the later layers too


def encode(encoder: Encoder, texts: Sequence[str]) -> NDArray[np.float32]:
    """Texts × dimensions, in rows of length 1."""
    model = _load(encoder)
    longest = _CHARACTERS_PER_TOKEN * model.recipe.most_tokens
    texts = [text[:longest].encode(errors="replace").decode() for text in texts]
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    with closing(VectorCache(model.key)) as cached:
        known = cached.get(keys)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        for part, vectors in _with_progress(model, missing):
            new = {key: vector.tobytes() for key, vector in zip(part, vectors, strict=True)}
            cached.put(new)  # now, so that an interrupted run keeps what it has done
            known |= new
    vectors = np.frombuffer(b"".join(known[key] for key in keys), np.float32)
    return vectors.reshape(len(keys), model.dimensions)


def _with_progress(
    model: "LoadedEncoder", texts: dict[bytes, str]
) -> Iterator[tuple[list[bytes], Array]]:
    """Some of the keys at a time, with their texts' vectors."""
    keys = list(texts)
    with progress_bar(total=len(keys), desc="Encoding", unit=" texts", delay=1) as bar:
        for start in range(0, len(keys), _TEXTS_AT_A_TIME):
            part = keys[start : start + _TEXTS_AT_A_TIME]
            vectors = np.empty((len(part), model.dimensions), np.float32)
            n_done = start
            for rows, found in model.batches([texts[key] for key in part]):
                vectors[rows] = found
                n_done += len(rows)
                bar.update(len(rows))
                if bar.disable:
                    _log.info("Encoding, text %d of %d", n_done, len(keys))
            yield part, vectors


class LoadedEncoder:
    def __init__(self, encoder: Encoder, paths: dict[str, Path]) -> None:
        from tokenizers import Tokenizer, Truncation

        recipe = read_recipe(paths)
        most_tokens = min(recipe.most_tokens, encoder.most_tokens or recipe.most_tokens)
        self.recipe = replace(recipe, most_tokens=most_tokens)
        files_key = digest(GRAPH_VERSION, *dict(encoder.digests).values())[:32]
        self.key = digest(files_key, encoder.takes_pooled_output, self.recipe)[:32]
        self._tokenizer = Tokenizer.from_file(str(paths[TOKENIZER])).compile()
        self._truncation = Truncation(most_tokens)

        if WEIGHTS in paths:
            self._session = _session_of_weights(files_key, paths)
            self._batch_tokens = _BATCH_TOKENS
        else:
            self._session = _session(next(iter(paths.values())))
            # Others' 8-bit graphs scale by their whole input, so a batch would change a vector.
            self._batch_tokens = 0
        self._inputs = self._session.get_inputs()
        if unknown := [x.name for x in self._inputs if x.name not in _INPUTS]:
            raise ValueError(f"its ONNX model needs the input {unknown[0]}")
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = _POOLED if encoder.takes_pooled_output and _POOLED in outputs else outputs[0]
        if self.recipe.later_layers and self._output != _POOLED:
            raise ValueError(
                f"it has a {self.recipe.later_layers[0]} layer that its ONNX model lacks."
                f" Export it with the output {_POOLED}"
            )
        self.dimensions = self._vectors([self._tokens("a trial")]).shape[1]

    def batches(self, texts: list[str]) -> Iterator[tuple[list[int], Array]]:
        """Positions among the texts, with their vectors. A batch's texts are equally long."""
        tokens = list(map(self._tokens, texts))
        rows_by_length = defaultdict(list)
        for row, own in enumerate(tokens):
            rows_by_length[len(own)].append(row)
        batches = []
        for length, rows in rows_by_length.items():
            size = max(1, self._batch_tokens // length)
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        found = in_threads(lambda rows: self._vectors([tokens[row] for row in rows]), batches)
        return zip(batches, found, strict=True)

    def _tokens(self, text: str) -> list[int]:
        text = self.recipe.prompt + text
        if self.recipe.lower_case:
            text = text.lower()
        return self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids or [0]

    def _vectors(self, batch: list[list[int]]) -> Array:
        given = {
            x.name: np.array([*map(_INPUTS[x.name], batch)], "int32" if "32" in x.type else "int64")
            for x in self._inputs
        }
        [outputs] = self._session.run([self._output], given)
        pool = POOLINGS[self.recipe.pooling]
        vectors = [pool(np.atleast_2d(tokens)) for tokens in outputs]
        return np.array([x / (np.linalg.norm(x) or 1) for x in vectors], np.float32)


def _session_of_weights(key: str, paths: dict[str, Path]) -> Any:
    if graph := cached_graph(key):
        with suppress(Exception):  # a damaged graph is written again
            return _session(graph)
    return _session(write_graph(key, paths))


def _session(model: Path | bytes) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it must be set before the import
    import onnxruntime

    if os.environ["ORT_DISABLE_TELEMETRY"] == "1":
        onnxruntime.disable_telemetry_events()  # Windows' own tracing ignores the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # texts run side by side instead
    options.log_severity_level = 4  # its errors come as exceptions
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def _load(encoder: Encoder) -> LoadedEncoder:
    paths = checked_paths(encoder)
    try:
        return LoadedEncoder(encoder, paths)
    except Exception as error:  # both libraries raise bare exceptions
        raise ChisimError(f"the encoder {encoder.source} cannot be used: {error}") from error
