"""The ONNX graph of an encoder that comes as weights alone. It is written once, and cached."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from chisim_cli.errors import ChisimError
from chisim_cli.files.cache import mark_used, part_folder
from chisim_cli.files.storage import PRIVATE, write_atomically

WEIGHTS = "model.safetensors"
CONFIG = "config.json"
GRAPH_VERSION = 1  # raise it if bert.py comes to write another graph
_BERT = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}


def require_known_architecture(source: str, config_file: Path) -> None:
    config = json.loads(config_file.read_bytes())
    config.setdefault("model_type", "not named")
    for key, known in _BERT.items():
        if config.get(key, known) != known:
            raise ChisimError(
                f"the {key} of the encoder {source} is {config[key]}, and from safetensors chisim"
                f" runs only {known}: name an ONNX export of it"
            )


def cached_graph(key: str) -> Path | None:
    path = _path(key)
    mark_used(path)
    return path if path.exists() else None


def write_graph(key: str, paths: dict[str, Path]) -> bytes:
    """From the encoder's files by name. A cache that cannot be written costs only time."""
    from chisim_cli.features.encoders.bert import bert_graph  # onnx is slow to import

    config: dict[str, Any] = json.loads(paths[CONFIG].read_bytes())
    graph = bert_graph(paths[WEIGHTS], config)
    with suppress(OSError, ChisimError):
        write_atomically(_path(key), graph, PRIVATE)
    return graph


def _path(key: str) -> Path:
    return part_folder("encoders") / f"{key}.onnx"
