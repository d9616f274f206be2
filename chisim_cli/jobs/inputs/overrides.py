"""Options as config keys, which is how `--set` names them and how an experiment takes them."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import combinations
from pathlib import Path
from typing import Any

from chisim_cli.errors import ChisimError
from chisim_cli.files.yaml_source import KeyTree, Origin, Override, is_within, parse_assignment
from chisim_cli.jobs.inputs.options import Options

# The options that stand for a config key.
_KEYS = {
    "runs": "protocol.runs",
    "seed": "protocol.seed",
    "text_column": "dataset.text_column",
    "label_column": "dataset.label_column",
    "label_separator": "dataset.label_separator",
    "no_header": "dataset.no_header",
    "separator": "dataset.separator",
    "quote": "dataset.quote",
    "encoding": "dataset.encoding",
    "sheet": "dataset.sheet",
    "encoder": "methods.*.encoder",
    "classes": "methods.*.classes",
    "stemming": "preprocessing.stemming",
    "stopwords": "preprocessing.stopwords",
}


def overrides_of(options: Options) -> list[Override]:
    """List the keys that the options set, and refuse two values for one key."""
    overrides = [parse_assignment(assignment) for assignment in options.assignments]
    overrides += [Override(key, value, "settings") for key, value in options.settings.items()]
    for name, key in _KEYS.items():
        value = getattr(options, name)
        if value is None or value is False or value == ():
            continue
        flag = f"--{name.replace('_', '-')}"
        overrides.append(Override(key, list(value) if isinstance(value, tuple) else value, flag))
    for earlier, later in combinations(overrides, 2):
        if _contradicts(later, earlier):
            raise ChisimError(
                f"{_as_given(earlier)} and {_as_given(later)} set one key to different values:"
                " give only one of them"
            )
    return overrides


def keys_of(options: Options) -> KeyTree:
    """The same as a tree, which knows the option that gave each value."""
    tree = KeyTree({}, {(): Origin("--set", Path())})
    for key, value, flag in overrides_of(options):
        tree.assign(key, deepcopy(value), Origin(flag, Path()))
    return tree


def _contradicts(later: Override, earlier: Override) -> bool:
    """Tell whether the later one would replace a value of the earlier one with another.

    An exception after a rule replaces nothing: `methods.svm.C` may follow `methods.*.C`.
    """
    now = dict(_leaves(later.key, later.value))
    for key, value in _leaves(earlier.key, earlier.value):
        if is_within(key, later.key):
            inner = key.split(".")[len(later.key.split(".")) :]
            own_key = ".".join([later.key.strip(), *inner])
            if own_key not in now or now[own_key] != value:
                return True
    return False


def _leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Yield each innermost dotted key with its value. A list of one is the same as its item."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(f"{key.strip()}.{name}", inner)
    else:
        yield key.strip(), value[0] if isinstance(value, list) and len(value) == 1 else value


def _as_given(override: Override) -> str:
    return f"{override.flag} ({override.key}={override.value})"
