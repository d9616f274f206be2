"""The model file: NumPy's .npz with a JSON header. Loading one runs no code from it."""

import json
import zipfile
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_type_hints

import numpy as np

from chisim_cli.errors import ChisimError
from chisim_cli.storage import atomic_file

FORMAT_VERSION = 1
_KINDS = {  # by name, so that loading one kind doesn't import the other
    "classifier": "chisim_cli.methods.classification.text_model:TextModel",
    "clusterer": "chisim_cli.methods.clustering.topic_model:TopicModel",
}


@dataclass(frozen=True)
class Saved:
    model: Any
    parameters: dict[str, Any]  # of the estimator that made it
    text_columns: list[str] = field(default_factory=list)  # those that it learned from

    @property
    def kind(self) -> str:
        return next(k for k, name in _KINDS.items() if name.endswith(type(self.model).__name__))


def save_model(path: Path, saved: Saved) -> None:
    arrays: dict[str, Any] = {}
    header = {
        "format_version": FORMAT_VERSION,
        "kind": saved.kind,
        "parameters": saved.parameters,
        "text_columns": saved.text_columns,
        "model": _packed(saved.model, "model", arrays),
    }
    content = json.dumps(header, default=lambda x: x.item() if isinstance(x, np.generic) else None)
    with atomic_file(path) as file:
        np.savez(file, header=np.frombuffer(content.encode(), np.uint8), **arrays)


def load_model(path: Path) -> Saved:
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.filelist):
                raise ValueError("it could unpack to any size")
            file.seek(0)
            with np.load(file, allow_pickle=False) as arrays:
                header = json.loads(arrays["header"].tobytes())
                if (version := header["format_version"]) > FORMAT_VERSION:
                    raise ChisimError(
                        f"{path} has format version {version}: it needs a newer chisim"
                    )
                model = _unpacked(resolve_name(_KINDS[header["kind"]]), header["model"], arrays)
        model.read([" ".join(model.vocabulary.words[-2:])])  # do its parts fit together?
        return Saved(model, dict(header["parameters"]), list(header["text_columns"]))
    except ChisimError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:  # any byte may be wrong, for the zip, NumPy or JSON reader
        raise ChisimError(f"{path} is damaged, or not a chisim model") from error


def _packed(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    """JSON, in which each array is {"array": its name}."""
    if is_dataclass(value):
        return {
            x.name: _packed(getattr(value, x.name), f"{name}.{x.name}", arrays)
            for x in fields(value)
        }
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return {"array": name}
    return value


def _unpacked(kind: Any, value: Any, arrays: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(
            **{
                name: _unpacked(hint, value[name], arrays)
                for name, hint in get_type_hints(kind).items()
            }
        )
    return arrays[value["array"]] if isinstance(value, dict) else value
