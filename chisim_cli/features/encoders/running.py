"""A pretrained sentence encoder, run with ONNX on the CPU. Its vectors are cached."""

import hashlib
import logging
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chisim_cli.errors import ChisimError, missing_extra
from chisim_cli.features.encoders.files import checked_paths
from chisim_cli.features.encoders.hub import TOKENIZER
from chisim_cli.features.encoders.pins import Encoder
from chisim_cli.features.encoders.recipe import POOLINGS, read_recipe
from chisim_cli.features.encoders.vector_cache import VectorCache
from chisim_cli.files.storage import digest, file_digest
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)
_CHARACTERS_PER_TOKEN = 20  # at most; it spares the tokenizer the rest of a long text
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
        new = {}
        for key, vector in zip(missing, in_threads(model.vector, missing.values()), strict=True):
            new[key] = vector
            _log.info("Encoding, text %d of %d", len(new), len(missing))
        cached.put(new)
    known |= new
    return np.array([np.frombuffer(known[key], np.float32) for key in keys])


class LoadedEncoder:
    def __init__(self, paths: dict[str, Path], takes_pooled_output: bool) -> None:
        from tokenizers import Tokenizer, Truncation

        self.recipe = read_recipe(paths)
        self.key = digest(takes_pooled_output, self.recipe, *map(file_digest, paths.values()))[:32]
        self._session = _session(next(iter(paths.values())))
        self._tokenizer = Tokenizer.from_file(str(paths[TOKENIZER])).compile()
        self._truncation = Truncation(self.recipe.most_tokens)
        self._inputs = self._session.get_inputs()
        if unknown := [x.name for x in self._inputs if x.name not in _INPUTS]:
            raise ValueError(f"its ONNX model needs the input {unknown[0]}")
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = _POOLED if takes_pooled_output and _POOLED in outputs else outputs[0]
        if self.recipe.later_layers and self._output != _POOLED:
            raise ValueError(
                f"it has a {self.recipe.later_layers[0]} layer that its ONNX model lacks."
                f" Export it with the output {_POOLED}"
            )
        self.vector("a trial")

    def vector(self, text: str) -> bytes:
        """One at a time: an 8-bit model scales by its whole input, so a batch would change it."""
        text = self.recipe.prompt + text
        if self.recipe.lower_case:
            text = text.lower()
        ids = self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids or [0]
        given = {
            x.name: np.array([_INPUTS[x.name](ids)], np.int32 if "32" in x.type else np.int64)
            for x in self._inputs
        }
        [[output]] = self._session.run([self._output], given)
        vector = POOLINGS[self.recipe.pooling](np.atleast_2d(output))
        return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32).tobytes()


def _session(model: Path) -> Any:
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
        return LoadedEncoder(paths, encoder.takes_pooled_output)
    except ImportError as error:
        raise missing_extra("an encoder", "encoder") from error
    except Exception as error:  # both libraries raise bare exceptions
        raise ChisimError(f"the encoder {encoder.source} cannot be used: {error}") from error
