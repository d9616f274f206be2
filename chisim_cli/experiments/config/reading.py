"""Reading a config's keys, before any is checked: `extends`, short forms, and setting a key."""

import copy
import re
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.experiments.config.schema import DESCRIPTION_KEYS
from chisim_cli.experiments.config.shipped import find_config, shipped_configs
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.registry import method_of
from chisim_cli.files.readers.formats import SUFFIXES
from chisim_cli.files.yaml_source import (
    SIZE_LIMIT,
    KeyTree,
    Origin,
    read_yaml,
)


def read_config(path: Path, chain: tuple[Path, ...] = ()) -> KeyTree:
    """Read a config file, merged over those that it extends.

    `chain` holds the files that are being read already, so that a circle is noticed.
    """
    if path.resolve() in chain:
        raise ChisimError(f"{path} extends itself")
    return with_base_config(read_yaml(path), path.parent, (*chain, path.resolve()))


def with_base_config(source: KeyTree, folder: Path, chain: tuple[Path, ...] = ()) -> KeyTree:
    """Return the config merged over the one that its `extends` names, relative to `folder`."""
    _expand_shorthands(source, chain)
    name = source.values.pop("extends", None)
    if name is None:
        return source
    base_path = find_config(name, folder) if isinstance(name, str) else None
    if base_path is None:
        hint = nearest_name(str(name), shipped_configs())
        raise ChisimError(
            f"{source.origin(('extends',)).place}: extends: no config '{name}'; {hint}"
        )
    base = read_config(base_path, chain)
    for key in DESCRIPTION_KEYS:
        base.values.pop(key, None)
    return KeyTree(
        _merge(base.values, source.values),
        base.origins | source.origins,
        base.problems + source.problems,
    )


def set_key(source: KeyTree, key: str, value: Any, origin: Origin) -> None:
    """Set a dotted key. `methods.*.NAME` sets NAME in every method that has such a parameter."""
    keys = [key]
    methods = source.values.get("methods")
    if key.startswith("methods.*.") and isinstance(methods, dict):
        name = key.removeprefix("methods.*.")
        keys = [f"methods.{id}.{name}" for id in methods if takes_parameter(methods[id], name)]
        if not keys:
            source.problems.append(f"{origin.place}: {key}: no method has a parameter '{name}'")
    for each in keys:
        source.assign(each, copy.deepcopy(value), origin)
    _expand_shorthands(source)


def takes_parameter(spec: Any, parameter: str) -> bool:
    """Return whether a method has the parameter. An invalid spec is left to validation."""
    try:
        return parameter in method_of(spec).defaults()
    except (ChisimError, KeyError, TypeError, AttributeError):
        return False


def holds_documents(named: Path, config: Path | None) -> bool:
    """Return whether a path that the user named holds documents, and not a config.

    `config` is what `find_config` found under that name. A file without a suffix is taken for a
    config if one of its lines begins with a config's key.
    """
    if config is None:
        return named.is_dir() or named.suffix.lower() in SUFFIXES
    if config.suffix:
        return config.suffix.lower() not in (".yaml", ".yml")
    with config.open("rb") as file:
        content = file.read(SIZE_LIMIT).replace(b"\0", b"")  # UTF-16 has these between letters
    return not re.search(rb"(?m)^\W*(dataset|extends|methods)\W?:", content)


def _merge(base: Any, own: Any) -> Any:
    """Merge two values key by key, at any depth. Where both have a key, `own` wins."""
    if not isinstance(base, dict) or not isinstance(own, dict):
        return own
    # Another algorithm or source of documents has no use for the settings of the first.
    if any(key in own and own[key] != base.get(key) for key in ("algorithm", "corpus", "path")):
        return own
    return base | {key: _merge(base.get(key), value) for key, value in own.items()}


def _expand_shorthands(source: KeyTree, chain: tuple[Path, ...] = ()) -> None:
    """Rewrite a config's short forms as long ones, in place.

    The method `id: svm` becomes `id: {algorithm: svm}`. A `dataset` that is only a name becomes
    that file of documents, that config's dataset, or that corpus.
    """
    methods = source.values.get("methods")
    if isinstance(methods, dict):
        methods |= {id: {"algorithm": x} for id, x in methods.items() if isinstance(x, str)}
    name = source.values.get("dataset")
    if not isinstance(name, str):
        return
    folder = source.origin(("dataset",)).folder
    path = find_config(name, folder)
    if holds_documents(folder / name, path):
        source.values["dataset"] = {"path": name}
        source.origins["dataset", "path"] = source.origin(("dataset",))
    elif path is None:
        if name not in CORPORA:
            hint = nearest_name(name, [*shipped_configs(), *CORPORA])
            raise ChisimError(
                f"{source.origin(('dataset',)).place}: dataset: no file or config '{name}'; {hint}"
            )
        source.values["dataset"] = {"corpus": name}
    else:
        other = read_config(path, chain)
        source.values["dataset"] = other.values.get("dataset")
        source.origins |= {at: o for at, o in other.origins.items() if at[:1] == ("dataset",)}
