"""Reading configs and `--set` values as YAML, with the file and line of every key for messages.

Unlike plain YAML 1.1, a name such as `no` or `007` stays text, and `1e8` is a number.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.readers.text import read_text

KeyPath = tuple[str | int, ...]

SIZE_LIMIT = 100_000  # characters, both as written and with every alias expanded
_DEPTH_LIMIT = 30  # levels of nesting
# Values that are names: `no` and `007` stay as they were typed.
_TEXT_KEYS = {"classes", "merge", "path", "test_path", "title", "published", "encoding", "quote"}
_TEXT_KEYS |= {
    "separator",
    "label_separator",
    *(f"{x}_column" for x in ("text", "label", "split", "group")),
}
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")  # YAML 1.1 takes 1e8 for a word


@dataclass(frozen=True)
class Origin:
    """Where a value was given."""

    place: str  # "relpol.yaml:12", or "--set"
    folder: Path  # what a path given there is relative to


@dataclass
class KeyTree:
    """A tree of values, where each came from, and the problems found in it so far."""

    values: Any
    origins: dict[KeyPath, Origin]
    problems: list[str] = field(default_factory=list)

    def origin(self, path: KeyPath) -> Origin:
        """Return where a key was given, or else where its nearest ancestor was."""
        while path not in self.origins:
            path = path[:-1]
        return self.origins[path]

    def complain(self, path: KeyPath, message: str) -> None:
        """Record a problem with a key, with the place where that was given."""
        key = ".".join(map(str, path))
        self.problems.append(f"{self.origin(path).place}: {key}{': ' if key else ''}{message}")

    def assign(self, dotted_key: str, value: Any, origin: Origin) -> None:
        """Replace the value at a path such as `methods.svm.C`."""
        parts = dotted_key.strip().split(".")
        node = self.values
        path: KeyPath = ()
        while True:
            # A method's id may have dots of its own.
            n = next((n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in node), 1)
            key = ".".join(parts[:n])
            parts = parts[n:]
            path = (*path, key)
            if not parts:
                break
            if not isinstance(node.get(key), dict):
                node[key] = {}
                self.origins[path] = origin
            node = node[key]
        node[key] = value
        self.origins = {at: o for at, o in self.origins.items() if at[: len(path)] != path}
        self.origins[path] = origin


def read_yaml(path: Path) -> KeyTree:
    """Read a config, which must be a mapping."""
    text = read_text(path)
    source = parse_yaml(text, str(path), path.parent)
    if not isinstance(source.values, dict):
        raise ChisimError(f"{path}: expected keys such as `dataset:` and `methods:`")
    return source


def parse_yaml(text: str, name: str, folder: Path, key: str = "") -> KeyTree:
    """Parse YAML. Messages call it `name`, and paths in it are relative to `folder`.

    If the text is one value and not a whole file, `key` is that value's dotted key.
    """
    builder = _Builder(name, folder)
    builder.require_size(len(text))
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        builder.source.values = builder.build(root, (), _is_text(key)) if root else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hints = {"\t": " (indent with spaces, not tabs)", "\xa0": " (it has no-break spaces)"}
        hint = "".join(words for character, words in hints.items() if character in text)
        raise ChisimError(f"{name}:{line}: not valid YAML: {error.problem}{hint}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ChisimError(f"{name}: not valid YAML: {str(error).splitlines()[0]}") from error
    return builder.source


def _is_text(key: str) -> bool:
    """Tell whether the values under a dotted key are names, which stay as they were typed."""
    parts = key.split(".")
    if parts[0] == "methods":
        return "classes" in parts[2:]
    return not _TEXT_KEYS.isdisjoint(parts)


class _Builder:
    """Turns YAML's nodes into values, within the limits, and records the line of each key."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.size = 0
        self.source = KeyTree(None, {(): Origin(f"{name}:1", folder)})
        self.constructor = yaml.constructor.SafeConstructor()

    def require_size(self, size: int) -> None:
        if size > SIZE_LIMIT:
            raise ChisimError(
                f"{self.name}: over the size limit of {SIZE_LIMIT:,} characters, aliases expanded"
            )

    def build(self, node: yaml.Node, path: KeyPath, as_text: bool, depth: int = 0) -> Any:
        self.size += 1 + (len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
        self.require_size(self.size)
        if depth > _DEPTH_LIMIT:
            raise ChisimError(f"{self.name}: nested too deeply, or an alias contains itself")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path, as_text, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            for i, item in enumerate(node.value):
                self._locate((*path, i), item)
            return [self.build(x, (*path, i), as_text, depth + 1) for i, x in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        is_name = as_text and (node.value not in ("", "null", "~") or node.style)
        if is_name or node.tag.endswith((":timestamp", ":value")):
            return node.value
        if not node.style and _EXPONENT.fullmatch(node.value):
            return float(node.value)
        return self.constructor.construct_object(node)

    def _mapping(self, node: yaml.Node, path: KeyPath, as_text: bool, depth: int) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value in node.value:
            if key_node.tag.endswith(":merge"):
                for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(base, yaml.MappingNode):
                        raise ValueError("`<<` takes a mapping")
                    inherited = self.build(base, path, as_text, depth) | inherited
                continue
            if not isinstance(key_node, yaml.ScalarNode):
                raise ValueError(f"the key on line {key_node.start_mark.line + 1} is not a name")
            key = key_node.value
            self.size += len(key)
            self._locate((*path, key), key_node)
            if key in own:
                self.source.complain((*path, key), "duplicate key")
            is_text = as_text or _is_text(".".join(map(str, (*path, key))))
            own[key] = self.build(value, (*path, key), is_text, depth)
        return inherited | own

    def _locate(self, path: KeyPath, node: yaml.Node) -> None:
        self.source.origins[path] = Origin(f"{self.name}:{node.start_mark.line + 1}", self.folder)


class Override(NamedTuple):
    """A value from the command line that replaces one of the config's."""

    key: str  # dotted
    value: Any
    flag: str  # the option that gave it, for messages


def is_within(key: str, outer: str) -> bool:
    """Tell whether a dotted key is `outer` or lies inside it. A `*` in `outer` is any method."""
    parts = key.strip().split(".")
    outer_parts = outer.strip().split(".")
    pairs = zip(parts, outer_parts, strict=False)
    return len(parts) >= len(outer_parts) and all(other in (part, "*") for part, other in pairs)


def parse_assignment(assignment: str) -> Override:
    """Parse the KEY.PATH=VALUE that follows `--set`."""
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise ChisimError(f"--set {assignment}: expected KEY.PATH=VALUE")
    source = parse_yaml(text, f"--set {key}", Path(), key)
    if source.problems:
        raise ChisimError("\n".join(source.problems))
    return Override(key, source.values, "--set")
