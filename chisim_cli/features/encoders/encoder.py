"""Run a pretrained sentence encoder with ONNX Runtime on the CPU, and cache what it computes."""

import hashlib
import logging
import math
import os
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chisim_cli.base.arrays import Array, offsets_of, unit_rows
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import progress_bar
from chisim_cli.base.threads import in_threads
from chisim_cli.features.encoders import hub
from chisim_cli.features.encoders.recipe import POOLINGS, read_json, read_recipe
from chisim_cli.files.cache import mark_used, part_folder, trim_cache
from chisim_cli.files.storage import PRIVATE, digest, file_digest, write_atomically

_log = logging.getLogger(__name__)

MOST_PIECES = 4  # bounds the time that a long text takes
MOST_WORDS = 100 * MOST_PIECES  # about as many words of a text as a default encoder reads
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
# These errors of SQLite's say that a file cannot be used just now, and not that it is damaged.
_PASSING_ERRORS = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN")
_CHECKSUM_BYTES = 4
_LONGEST_WORD = 30  # a piece begins after a space, if there is one within so many characters


@dataclass(frozen=True)
class Encoder:
    """An encoder that is fixed to the exact content of its files. A saved model holds this."""

    source: str  # REPOSITORY@REVISION, or a folder's absolute path
    digests: tuple[tuple[str, str], ...]  # each file's name and SHA-256, with the model first
    takes_pooled_output: bool = True  # whether to use the ONNX model's own pooling, if it has any
    most_tokens: int | None = None  # how much of a piece to read; None reads all that it can
    most_pieces: int = MOST_PIECES  # how many pieces of a long text to read

    def vectors_of(self, texts: Sequence[str], counts: object = None) -> Array:
        """Return the texts' vectors. Other sources of vectors need `counts`, but this does not."""
        return encode(self, texts)


def encode(encoder: Encoder, texts: Sequence[str]) -> NDArray[np.float32]:
    """Return a vector of length 1 for each text, as an array of texts × dimensions.

    A text that is too long for the encoder is cut into equal pieces, and gets the mean of their
    vectors. The first piece counts twice, since texts tend to begin with their subject. With eight
    labels a class of 20 Newsgroups' training posts, that gains 1.4 points over equal weights.
    """
    model = _load(encoder)
    pieces = [model.pieces(text, encoder.most_pieces) for text in texts]
    of_pieces = _encode_with_cache(model, [piece for own in pieces for piece in own])
    starts = offsets_of(np.array([len(own) for own in pieces], int))
    vectors = of_pieces[starts[:-1]]
    is_long = np.diff(starts) > 1
    if is_long.any():
        sums = vectors + np.add.reduceat(of_pieces, starts[:-1])
        vectors[is_long] = unit_rows(sums[is_long])
    return vectors


def _encode_with_cache(model: "_LoadedEncoder", texts: list[str]) -> NDArray[np.float32]:
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    cache_file = part_folder("vectors") / f"{model.key}.sqlite"
    known = _cached_vectors(cache_file, keys)
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
    for part, vectors in _encode_in_parts(model, missing):
        new = {key: vector.tobytes() for key, vector in zip(part, vectors, strict=True)}
        _cache_vectors(cache_file, new)  # at once, so that an interrupted run keeps its work
        known |= new
    if missing:
        trim_cache()
    vectors = np.frombuffer(b"".join(known[key] for key in keys), np.float32)
    return vectors.reshape(len(keys), model.dimensions)


def checked_paths(encoder: Encoder) -> dict[str, Path]:
    """Return the paths of the encoder's files by name, once their hashes are right.

    A damaged file from the hub is downloaded again. A changed file in a folder is refused.
    """
    published = {x.source: x.digests for x in hub.DEFAULT_ENCODERS}.get(encoder.source, {})
    paths = {}
    for file, sha256 in encoder.digests:
        if published.get(file, sha256) != sha256:
            raise ChisimError(
                f"the model was trained with a damaged copy of {file} of the encoder"
                f" {encoder.source}. Train it again."
            )
        paths[file] = hub.fetch(encoder.source, file, sha256)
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

        [trial] = self._vectors([self._tokens("a trial")])
        self.dimensions = len(trial)
        # Other versions of ONNX Runtime, and its kernels for other processors, round differently.
        # Their cached vectors must not mix with ours. The trial's last bits tell kernels apart.
        arithmetic = _runtime().__version__, trial.tolist()
        self.key = digest(files_key, encoder.takes_pooled_output, self.recipe, arithmetic)[:32]

    def pieces(self, text: str, most: int) -> list[str]:
        """Cut the text into as many equal pieces as it takes to read it all, but at most `most`.

        The encoder reads the start of each piece, so what it reads is spread over the whole text.
        """
        most_tokens = self.recipe.most_tokens
        longest = _CHARACTERS_PER_TOKEN * most_tokens
        text = text.encode(errors="replace").decode()
        if most == 1 or len(text) <= most_tokens:
            return [text[:longest]]
        start = text[:longest]
        tokens = self._tokenizer.encode(start, padding=None, truncation=None).ids
        n_tokens = len(tokens) * len(text) / len(start)
        n_pieces = min(most, math.ceil(n_tokens / most_tokens))
        even_cuts = [len(text) * number // n_pieces for number in range(1, n_pieces)]
        cuts = [text.find(" ", cut, cut + _LONGEST_WORD) + 1 or cut for cut in even_cuts]
        return [text[begin:end][:longest] for begin, end in pairwise(sorted({0, *cuts, len(text)}))]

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
    """Start a session for an encoder that comes as weights alone. Its graph is cached.

    ONNX Runtime would run a graph with damaged weights, so the file's name holds its SHA-256.
    """
    folder = part_folder("encoders")
    for path in folder.glob(f"{key}.*.onnx"):
        mark_used(path)
        with suppress(OSError):
            if path.name == f"{key}.{file_digest(path)}.onnx":
                return _session(path)

    from chisim_cli.features.encoders.bert import bert_graph  # onnx is slow to import

    graph = bert_graph(paths[hub.WEIGHTS], read_json(paths[hub.CONFIG], dict))
    path = folder / f"{key}.{hashlib.sha256(graph).hexdigest()}.onnx"
    with suppress(OSError, ChisimError):  # a cache that cannot be written costs only time
        write_atomically(path, graph, PRIVATE)
    return _session(graph)


def _session(model: Path | bytes) -> Any:
    runtime = _runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1  # we run several batches side by side instead
    options.log_severity_level = 4  # its errors reach us as exceptions anyway
    return runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _runtime() -> Any:
    """Import ONNX Runtime, with its telemetry off unless the user has chosen otherwise."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it must be set before the import
    import onnxruntime

    if os.environ["ORT_DISABLE_TELEMETRY"] == "1":
        onnxruntime.disable_telemetry_events()  # Windows' own tracing ignores the variable
    return onnxruntime


def _cached_vectors(path: Path, keys: Iterable[bytes]) -> dict[bytes, bytes]:
    """Return the vectors of those keys that are in the cache and intact."""
    find = "SELECT CAST(vector AS BLOB) FROM vectors WHERE key = ? AND vector IS NOT NULL"
    found = {}
    with _tolerating_faults(path), _vector_store(path) as store:
        for key in keys:
            for [stored] in store.execute(find, [key]):
                vector = stored[:-_CHECKSUM_BYTES]
                if stored == _with_checksum(key, vector):
                    found[key] = vector
    return found


def _cache_vectors(path: Path, vectors: dict[bytes, bytes]) -> None:
    rows = ((key, _with_checksum(key, vector)) for key, vector in vectors.items())
    with _tolerating_faults(path), _vector_store(path) as store:
        store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        store.commit()


@contextmanager
def _vector_store(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the SQLite file that holds one encoder's vectors, by the hash of their texts."""
    if not path.exists():
        path.touch(PRIVATE)
    mark_used(path)
    with closing(sqlite3.connect(path, timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        yield store


@contextmanager
def _tolerating_faults(path: Path) -> Iterator[None]:
    """Carry on without a cache that cannot be used. Remove a damaged one, so it is made anew."""
    with suppress(OSError):
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite may quote damaged bytes
            if not getattr(error, "sqlite_errorname", "").startswith(_PASSING_ERRORS):
                path.unlink()


def _with_checksum(key: bytes, vector: bytes) -> bytes:
    """Append a checksum to a vector, because SQLite does not notice damage within a value."""
    return vector + zlib.crc32(key + vector).to_bytes(_CHECKSUM_BYTES)
