"""A pretrained sentence encoder, run with ONNX on the CPU. Its vectors are cached."""

import hashlib
import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chisim_cli.errors import ChisimError
from chisim_cli.storage import cache_folder, digest, file_digest
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)

# Well-known names, each with its 8-bit ONNX export and the revision that our figures come from.
_PINNED = dict.fromkeys(
    ("all-minilm-l6-v2", "sentence-transformers/all-minilm-l6-v2", "xenova/all-minilm-l6-v2"),
    "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9",
)
_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENS = 256
_CHARACTERS = 20 * _TOKENS  # spares the tokenizer the rest of a long text


def pinned(name: str) -> str:
    """`name` as REPOSITORY@REVISION, or a folder's absolute path, so that it means one model."""
    if Path(name).is_dir():
        return str(Path(name).resolve())
    if "@" in (name := _PINNED.get(name.lower(), name)):
        return name
    return f"{name}@{_file(name, ['tokenizer.json']).parent.name}"


def encode(name: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """Texts × dimensions: the mean over the first 256 tokens, scaled to length 1."""
    model, tokenize, identity = _load(name)
    texts = [text[:_CHARACTERS].encode(errors="replace").decode() for text in texts]
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    with closing(_store(identity)) as store:
        find = "SELECT vector FROM vectors WHERE key = ?"
        known = {key: row[0] for key in keys if (row := store.execute(find, [key]).fetchone())}
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        vectors = in_threads(partial(_vector, model, tokenize), missing.values())
        new = {}
        for key, vector in zip(missing, vectors, strict=True):
            new[key] = vector
            _log.info("Encoding, text %d of %d", len(new), len(missing))
        with suppress(sqlite3.Error), store:  # a full or busy cache costs only time
            store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new.items())
    known |= new
    return np.array([np.frombuffer(known[key], np.float32) for key in keys])


def _vector(model: Any, tokenize: Any, text: str) -> bytes:
    # One at a time: an 8-bit model scales by its whole input, so a batch would change the vector.
    ids = np.array([tokenize(text).ids], np.int64)
    given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    output = model.run(None, {x.name: given[x.name] for x in model.get_inputs()})[0][0]
    vector = np.atleast_2d(output).mean(axis=0)
    return (vector / np.linalg.norm(vector)).astype(np.float32).tobytes()


def _store(identity: str) -> sqlite3.Connection:
    create = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
    try:
        (folder := cache_folder() / "vectors").mkdir(parents=True, exist_ok=True)
        store = sqlite3.connect(folder / f"{identity}.sqlite", timeout=60)
        store.execute(create)
    except (OSError, sqlite3.Error):
        store = sqlite3.connect(":memory:")
        store.execute(create)
    return store


@cache
def _load(name: str) -> tuple[Any, Any, str]:
    files = _file(name, _MODEL_FILES), _file(name, ["tokenizer.json"])
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # texts run side by side instead
    try:
        model = onnxruntime.InferenceSession(files[0], options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(files[1])).compile()
    except Exception as error:  # both libraries raise bare exceptions
        raise ChisimError(f"the encoder {name} cannot be loaded: {error}") from error
    tokenize = partial(tokenizer.encode, padding=None, truncation=Truncation(_TOKENS))
    return model, tokenize, digest(_TOKENS, *map(file_digest, files))[:32]


def _file(name: str, candidates: Sequence[str]) -> Path:
    """The first of them that the folder or repository has. A copy on this machine goes first."""
    try:
        import onnxruntime  # noqa: F401
        from huggingface_hub import hf_hub_download
    except ImportError as error:
        raise ChisimError(
            'an encoder needs ONNX: pip install ".[encoder]" in a checkout'
        ) from error
    repository, _, revision = name.partition("@")
    reason = "the folder has no such file"
    for file in candidates:
        if (Path(name) / file).is_file():
            return Path(name) / file
        if not Path(name).is_absolute():
            try:
                return Path(hf_hub_download(repository, file, revision=revision or None))
            except Exception as error:  # from the hub, its HTTP client or the disk
                reason = str(error).strip().partition("\n")[0]
    raise ChisimError(f"could not get {' or '.join(candidates)} of the encoder {name}: {reason}")
