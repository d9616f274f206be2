"""Read an encoder's sentence-transformers settings, which say how a text becomes one vector."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array
from chisim_cli.base.errors import ChisimError

_MODULES = "modules.json"
_LENGTHS = "sentence_bert_config.json"
_PROMPTS = "config_sentence_transformers.json"
_TRANSFORMER = "config.json"
_TOKENIZER = "tokenizer_config.json"
_USUAL_POOLING = "1_Pooling/config.json"
_USUAL_TOKENS = 256  # how much of a text is read if the repository doesn't say
_NO_LIMIT = 10**9  # a tokenizer without a limit states a number that is even larger

# Each pooling makes one vector from an array of tokens × dimensions. `mean_sqrt_len` differs from
# the mean only in scale, and all vectors are scaled to length 1 afterwards.
POOLINGS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len": lambda tokens: tokens.mean(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.max(axis=0),
    "weightedmean": lambda tokens: np.average(tokens, 0, weights=1 + np.arange(len(tokens))),
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What is done to a text before the model, and to its tokens' vectors afterwards."""

    prompt: str  # this is put before each text
    lower_case: bool
    most_tokens: int
    pooling: str
    later_layers: list[str]  # these follow the pooling, so they must be part of the ONNX model


def configuration_files(names: list[str], fetch: Callable[[str], Path]) -> list[str]:
    """Return those of a repository's file names that `read_recipe` needs."""
    modules = read_json(fetch(_MODULES), list) if _MODULES in names else []
    wanted = [_MODULES, _LENGTHS, _PROMPTS, _TRANSFORMER, _TOKENIZER, _pooling_file(modules)]
    return [name for name in wanted if name in names]


def read_recipe(paths: Mapping[str, Path]) -> Recipe:
    """Read the recipe from an encoder's files. Without any settings, it averages 256 tokens."""

    def read(name: str, kind: type = dict) -> Any:
        return read_json(paths[name], kind) if name in paths else kind()

    modules = read(_MODULES, list)
    pooling = read(_pooling_file(modules))
    prompts = read(_PROMPTS)
    prompt = (prompts.get("prompts") or {}).get(prompts.get("default_prompt_name"), "")
    if prompt and not pooling.get("include_prompt", True):
        raise ValueError("it leaves its prompt out of the pooling, which chisim cannot do")
    limits = [
        read(_LENGTHS).get("max_seq_length") or _tokenizers_limit(read(_TOKENIZER)),
        read(_TRANSFORMER).get("max_position_embeddings"),
    ]
    return Recipe(
        prompt=prompt,
        lower_case=bool(read(_LENGTHS).get("do_lower_case")),
        most_tokens=int(min(limit for limit in limits if limit and limit > 0)),
        pooling=_pooling(pooling),
        later_layers=[
            _kind(module)
            for module in modules
            if _kind(module) not in ("Transformer", "Pooling", "Normalize")
        ],
    )


def read_json(path: Path, kind: type) -> Any:
    """Return the content of one of an encoder's JSON files, which must be a `kind`."""
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise ChisimError(f"the encoder's {path.name} is not JSON: {error}") from error
    if not isinstance(content, kind):
        raise ChisimError(f"the encoder's {path.name} should hold a {kind.__name__}")
    return content


def _tokenizers_limit(configuration: dict[str, Any]) -> float:
    """Return the tokenizer's limit on tokens, which is where newer encoders state theirs."""
    limit = configuration.get("model_max_length") or _NO_LIMIT
    return limit if limit < _NO_LIMIT else _USUAL_TOKENS


def _pooling(configuration: dict[str, Any]) -> str:
    """Return the pooling that `pooling_mode` names. Older encoders have a flag for each mode."""
    named = configuration.get("pooling_mode") or [
        key.removeprefix("pooling_mode_")
        for key, is_on in configuration.items()
        if key.startswith("pooling_mode_") and is_on
    ]
    modes = [named] if isinstance(named, str) else named or ["mean"]
    modes = [mode.removesuffix("_tokens").removesuffix("_token") for mode in modes]
    if len(modes) > 1 or modes[0] not in POOLINGS:
        raise ValueError(f"it pools by {' and '.join(modes)}, which chisim cannot do")
    return modes[0]


def _pooling_file(modules: list[Any]) -> str:
    folders = [module.get("path") for module in modules if _kind(module) == "Pooling"]
    return f"{folders[0]}/config.json" if folders else _USUAL_POOLING


def _kind(module: Any) -> str:
    """Return the class name of an entry in modules.json, such as Pooling."""
    return str(module.get("type") if isinstance(module, dict) else module).rpartition(".")[2]
