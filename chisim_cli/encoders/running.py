"""A pretrained sentence encoder, run with ONNX on the CPU. Its vectors are cached."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chisim_cli.encoders.files import find_file
from chisim_cli.encoders.vector_cache import VectorCache
from chisim_cli.errors import ChisimError
from chisim_cli.storage import digest, file_digest
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)


_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENS = 256
_CHARACTERS = 20 * _TOKENS  # spares the tokenizer the rest of a long text


def encode(name: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """Texts × dimensions: the mean over the first 256 tokens, scaled to length 1."""
    model, tokenize, identity = _load(name)
    texts = [text[:_CHARACTERS].encode(errors="replace").decode() for text in texts]
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    with closing(VectorCache(identity)) as cached:
        known = cached.get(keys)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        vectors = in_threads(partial(_vector, model, tokenize), missing.values())
        new = {}
        for key, vector in zip(missing, vectors, strict=True):
            new[key] = vector
            _log.info("Encoding, text %d of %d", len(new), len(missing))
        cached.put(new)
    known |= new
    return np.array([np.frombuffer(known[key], np.float32) for key in keys])


def _vector(model: Any, tokenize: Any, text: str) -> bytes:
    # One at a time: an 8-bit model scales by its whole input, so a batch would change the vector.
    ids = np.array([tokenize(text).ids], np.int64)
    given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    output = model.run(None, {x.name: given[x.name] for x in model.get_inputs()})[0][0]
    vector = np.atleast_2d(output).mean(axis=0)
    return (vector / np.linalg.norm(vector)).astype(np.float32).tobytes()


@cache
def _load(name: str) -> tuple[Any, Any, str]:
    files = find_file(name, _MODEL_FILES), find_file(name, ["tokenizer.json"])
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
