"""Run a pretrained sentence encoder with ONNX Runtime on the CPU, and cache what it computes."""

import hashlib
import logging
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chisim_cli.arrays import Array
from chisim_cli.errors import ChisimError
from chisim_cli.features.encoders import hub
from chisim_cli.features.encoders.recipe import POOLINGS, read_json, read_recipe
from chisim_cli.files.cache import mark_used, part_folder, trim_cache
from chisim_cli.files.storage import PRIVATE, digest, write_atomically
from chisim_cli.terminal import progress_bar
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)

_GRAPH_VERSION = 1  # raise this whenever bert.py comes to write a different graph
_CHARACTERS_PER_TOKEN = 20  # a generous bound, which spares the tokenizer most of a long text
_TEXTS_AT_A_TIME = 4096  # the vectors are saved to the cache after so many texts
_BATCH_TOKENS = 192  # a larger batch no longer fits into the processor's cache
# How each input that an ONNX model may ask for is made from a text's token ids.
_INPUTS: dict[str, Callable[[list[int]], Any]] = {
    "input_ids": np.array,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(len(ids)),
}
_POOLED = "sentence_embedding"  # the output of a model that does its own pooling


@dataclass(frozen=True)
class Encoder:
    """An encoder that is fixed to the exact content of its files. A saved model holds this."""

    source: str  # REPOSITORY@REVISION, or a folder's absolute path
    digests: tuple[tuple[str, str], ...]  # each file's name and SHA-256, with the model first
    takes_pooled_output: bool = True  # whether to use the ONNX model's own pooling, if it has any
    most_tokens: int | None = None  # how much of a text to read; None reads all that it can

    def vectors_of(self, texts: Sequence[str], counts: object = None) -> Array:
        """Return the texts' vectors. Other sources of vectors need `counts`, but this does not."""
        return encode(self, texts)


def encode(encoder: Encoder, texts: Sequence[str]) -> NDArray[np.float32]:
    """Return a vector of length 1 for each text, as an array of texts × dimensions."""
    model = _load(encoder)
    longest = _CHARACTERS_PER_TOKEN * model.recipe.most_tokens
    texts = [text[:longest].encode(errors="replace").decode() for text in texts]
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    with closing(_VectorCache(model.key)) as cached:
        known = cached.get(keys)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        for part, vectors in _encode_in_parts(model, missing):
            new = {key: vector.tobytes() for key, vector in zip(part, vectors, strict=True)}
            cached.put(new)  # at once, so that an interrupted run keeps what it has done
            known |= new
    vectors = np.frombuffer(b"".join(known[key] for key in keys), np.float32)
    return vectors.reshape(len(keys), model.dimensions)


def checked_paths(encoder: Encoder) -> dict[str, Path]:
    """Return the paths of the encoder's files by name. Refuse a file that has changed."""
    paths = {file: hub.fetch(encoder.source, file) for file, _ in encoder.digests}
    for file, sha256 in encoder.digests:
        if hub.sha256_of(paths[file]) != sha256:
            raise ChisimError(
                f"{file} of the encoder {encoder.source} has changed since the model was trained."
                " Put the old file back, or train the model again."
            )
    return paths


@cache
def _load(encoder: Encoder) -> "_LoadedEncoder":
    paths = checked_paths(encoder)
    try:
        return _LoadedEncoder(encoder, paths)
    except Exception as error:  # the tokenizer and ONNX Runtime both raise bare exceptions
        raise ChisimError(f"the encoder {encoder.source} cannot be used: {error}") from error


def _encode_in_parts(
    model: "_LoadedEncoder", texts: dict[bytes, str]
) -> Iterator[tuple[list[bytes], Array]]:
    """Yield some of the keys at a time, with the vectors of their texts. Show the progress."""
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


class _LoadedEncoder:
    """An encoder's tokenizer and ONNX session, in memory and ready to run."""

    def __init__(self, encoder: Encoder, paths: dict[str, Path]) -> None:
        from tokenizers import Tokenizer, Truncation

        recipe = read_recipe(paths)
        most_tokens = min(recipe.most_tokens, encoder.most_tokens or recipe.most_tokens)
        self.recipe = replace(recipe, most_tokens=most_tokens)
        self._tokenizer = Tokenizer.from_file(str(paths[hub.TOKENIZER])).compile()
        self._truncation = Truncation(most_tokens)

        files_key = digest(_GRAPH_VERSION, *dict(encoder.digests).values())[:32]
        if hub.WEIGHTS in paths:
            self._session = _session_of_weights(files_key, paths)
            self._batch_tokens = _BATCH_TOKENS
        else:
            self._session = _session(next(iter(paths.values())))
            # Other people's 8-bit models take one scale for a whole batch, which would make a
            # text's vector depend on its neighbours. So they get one text at a time.
            self._batch_tokens = 0

        self._inputs = self._session.get_inputs()
        if unknown := [x.name for x in self._inputs if x.name not in _INPUTS]:
            raise ValueError(f"its ONNX model needs the input {unknown[0]}, which chisim lacks")
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = _POOLED if encoder.takes_pooled_output and _POOLED in outputs else outputs[0]
        if self.recipe.later_layers and self._output != _POOLED:
            raise ValueError(
                f"it has a {self.recipe.later_layers[0]} layer that its ONNX model lacks."
                f" Export it with the output {_POOLED}."
            )

        self.dimensions = self._vectors([self._tokens("a trial")]).shape[1]
        self.key = digest(files_key, encoder.takes_pooled_output, self.recipe)[:32]

    def batches(self, texts: list[str]) -> Iterator[tuple[list[int], Array]]:
        """Yield the positions of a batch of the texts, with the vectors of those texts.

        The texts of a batch have the same number of tokens, so none needs padding.
        """
        tokens = list(map(self._tokens, texts))
        rows_by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            rows_by_length[len(ids)].append(row)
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
    """Start a session for an encoder that comes as weights alone. Its graph is cached."""
    path = part_folder("encoders") / f"{key}.onnx"
    mark_used(path)
    if path.exists():
        with suppress(Exception):  # a damaged graph is written again
            return _session(path)

    from chisim_cli.features.encoders.bert import bert_graph  # onnx is slow to import

    graph = bert_graph(paths[hub.WEIGHTS], read_json(paths[hub.CONFIG], dict))
    with suppress(OSError, ChisimError):  # a cache that cannot be written costs only time
        write_atomically(path, graph, PRIVATE)
    return _session(graph)


def _session(model: Path | bytes) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it must be set before the import
    import onnxruntime

    if os.environ["ORT_DISABLE_TELEMETRY"] == "1":
        onnxruntime.disable_telemetry_events()  # Windows' own tracing ignores the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # we run several batches side by side instead
    options.log_severity_level = 4  # its errors reach us as exceptions anyway
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class _VectorCache:
    """The vectors that one encoder has made, in an SQLite file, by the hash of their texts.

    A cache that is full, busy or read-only costs only time.
    """

    def __init__(self, encoder_key: str) -> None:
        create = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
        path = part_folder("vectors") / f"{encoder_key}.sqlite"
        try:
            if not path.exists():
                path.touch(PRIVATE)
            self._store = sqlite3.connect(path, timeout=60)
            self._store.execute(create)
            mark_used(path)
        except (OSError, sqlite3.Error):
            self._store = sqlite3.connect(":memory:")
            self._store.execute(create)

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """Return the vectors of those keys that are in the cache."""
        find = "SELECT key, vector FROM vectors WHERE key = ?"
        return dict(row for key in keys for row in self._store.execute(find, [key]))

    def put(self, vectors: dict[bytes, bytes]) -> None:
        with suppress(sqlite3.Error), self._store:
            self._store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())

    def close(self) -> None:
        has_grown = self._store.total_changes > 0
        self._store.close()
        if has_grown:
            trim_cache()
