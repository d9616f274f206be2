"""Which of a repository's files make the encoder, and that they are the same as they were."""

import mmap
import re
from functools import cache
from pathlib import Path, PurePosixPath

from chisim_cli.errors import ChisimError
from chisim_cli.features.encoders import hub
from chisim_cli.features.encoders.catalogue import MOST_TOKENS, known_encoder
from chisim_cli.features.encoders.graphs import CONFIG, WEIGHTS, require_known_architecture
from chisim_cli.features.encoders.pins import Encoder
from chisim_cli.features.encoders.recipe import configuration_files
from chisim_cli.files.storage import file_digest

# Both pool by the mean, which is what an encoder without a configuration does.
_FILES_OF_KNOWN = [WEIGHTS, hub.TOKENIZER, CONFIG]
# In order of preference.
USUAL_MODELS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_PORTABLE = "model_quint8_avx2.onnx"  # of sentence-transformers' quantised exports
# How ONNX's protocol buffer names a file of weights: the key, a length and the name.
_EXTERNAL_WEIGHTS = re.compile(rb"\n\x08location\x12([\x01-\x7f])")


def pinned(name: str) -> Encoder:
    """The encoder that `name` means now."""
    known = None if Path(name).is_dir() else known_encoder(name)
    if known:
        return _of_files(known.source, _FILES_OF_KNOWN, MOST_TOKENS)
    source = hub.resolved(name)
    return _of_files(source, _files_to_use(source), most_tokens=None)


def _of_files(source: str, files: list[str], most_tokens: int | None) -> Encoder:
    return Encoder(source, tuple(digests_of(source, files).items()), most_tokens=most_tokens)


def digests_of(source: str, files: list[str]) -> dict[str, str]:
    return {file: _digest(hub.fetch(source, file)) for file in files}


def _digest(path: Path) -> str:
    status = path.stat()
    return _remembered_digest(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@cache
def _remembered_digest(path: Path, _state: tuple[int, ...]) -> str:
    """Weights take up to a second to read, and each fit asks."""
    return file_digest(path)


def checked_paths(encoder: Encoder) -> dict[str, Path]:
    """Its files by name, the model first. One that has changed is an error."""
    source = encoder.source
    paths = {file: hub.fetch(source, file) for file in encoder.files}
    for file, sha256 in encoder.digests:
        if _digest(paths[file]) != sha256:
            raise ChisimError(
                f"{file} of the encoder {source} has changed since the model was trained:"
                " put it back, or train again"
            )
    return paths


def _files_to_use(source: str) -> list[str]:
    names = hub.list_files(source)
    configuration = configuration_files(names, lambda file: hub.fetch(source, file))
    model = _model_file(source, names)
    if model == WEIGHTS:
        require_known_architecture(source, hub.fetch(source, CONFIG))
        return [WEIGHTS, hub.TOKENIZER, *configuration]
    return [model, *_weight_files(source, model), hub.TOKENIZER, *configuration]


def _model_file(source: str, names: list[str]) -> str:
    others = [name for name in names if name.endswith(".onnx")]
    others.sort(key=lambda name: (not name.endswith(_PORTABLE), name))
    for name in (*USUAL_MODELS, *others, WEIGHTS):
        if name in names:
            return name
    raise ChisimError(f"the encoder {source} has neither an ONNX model nor {WEIGHTS}")


def _weight_files(source: str, model: str) -> list[str]:
    """Those that a large model keeps beside it."""
    path = hub.fetch(source, model)
    if not path.stat().st_size:
        return []
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        spans = [(x.end(), x.end() + ord(x[1])) for x in _EXTERNAL_WEIGHTS.finditer(content)]
        names = {content[start:end].decode(errors="replace") for start, end in spans}
    if any(".." in name or name.startswith("/") for name in names):
        raise ChisimError(f"the encoder {source} names weights outside its own folder")
    return [str(PurePosixPath(model).parent / name) for name in sorted(names)]
