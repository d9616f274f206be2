"""Options as config keys, which is how `--set` names them and how an experiment takes them."""

from copy import deepcopy
from pathlib import Path

from chisim_cli.files.yaml_source import KeyTree, Origin, Override, parse_assignment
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
    overrides = [parse_assignment(assignment) for assignment in options.assignments]
    overrides += [Override(key, value, "settings") for key, value in options.settings.items()]
    for name, key in _KEYS.items():
        value = getattr(options, name)
        if value is None or value is False or value == ():
            continue
        flag = f"--{name.replace('_', '-')}"
        overrides.append(Override(key, list(value) if isinstance(value, tuple) else value, flag))
    return overrides


def keys_of(options: Options) -> KeyTree:
    """The same as a tree, which knows the option that gave each value."""
    tree = KeyTree({}, {(): Origin("--set", Path())})
    for key, value, flag in overrides_of(options):
        tree.assign(key, deepcopy(value), Origin(flag, Path()))
    return tree
