"""Saving and loading a model. Loading one runs no code from it."""

import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.model_file import conversion
from chisim_cli.classifier.model_file.migrations import FORMAT_VERSION, Arrays, Header, migrated
from chisim_cli.classifier.model_file.schema import Fields
from chisim_cli.errors import ChisimError
from chisim_cli.files.file_kinds import MODEL, require_kind
from chisim_cli.files.model_file.checks import check_fields
from chisim_cli.files.model_file.values import decode_value, encode_value
from chisim_cli.files.storage import atomic_file

_TO_FIELDS: dict[str, Callable[[Any], Fields]] = {
    "classifier": conversion.classifier_fields,
    "clusterer": conversion.clusterer_fields,
}
_FROM_FIELDS: dict[str, Callable[[Fields], Any]] = {
    "classifier": conversion.classifier_of,
    "clusterer": conversion.clusterer_of,
}


@dataclass(frozen=True)
class Saved:
    """A fitted model, with what its file says of how it was made."""

    model: Any
    parameters: dict[str, Any]  # of the estimator that made it
    text_columns: list[str] = field(default_factory=list)  # those that it learned from
    format_version: int = FORMAT_VERSION  # of the file that it was read from

    @property
    def kind(self) -> str:
        return "classifier" if isinstance(self.model, TextModel) else "clusterer"


def save_model(path: Path, saved: Saved) -> None:
    fields = _TO_FIELDS[saved.kind](saved.model)
    check_fields(saved.kind, fields)
    arrays: dict[str, Any] = {
        name: value for name, value in fields.items() if isinstance(value, np.ndarray)
    }
    header = {
        "format_version": FORMAT_VERSION,
        "kind": saved.kind,
        "parameters": saved.parameters,
        "text_columns": saved.text_columns,
        "values": {name: value for name, value in fields.items() if name not in arrays},
    }
    content = json.dumps(header, default=encode_value).encode()
    require_kind(path, MODEL, "the model file")
    with atomic_file(path) as file:
        np.savez(file, header=np.frombuffer(content, np.uint8), **arrays)


def load_model(path: Path) -> Saved:
    try:
        header, arrays = _read(path)
        version = header["format_version"]
        header, arrays = migrated(header, arrays)
        fields = header["values"] | arrays
        check_fields(header["kind"], fields)
        model = _FROM_FIELDS[header["kind"]](fields)
        text_columns = [str(name) for name in header["text_columns"]]
        return Saved(model, dict(header["parameters"]), text_columns, version)
    except ChisimError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:  # any byte may be wrong, for the zip, NumPy or JSON reader
        raise ChisimError(f"{path} is damaged, or not a chisim model") from error


def _read(path: Path) -> tuple[Header, Arrays]:
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.filelist):
            raise ValueError("it could unpack to any size")
        file.seek(0)
        with np.load(file, allow_pickle=False) as entries:
            header = json.loads(entries["header"].tobytes(), object_hook=decode_value)
            version = header["format_version"]
            if version > FORMAT_VERSION:
                raise ChisimError(f"{path} has format version {version}: it needs a newer chisim")
            return header, {name: entries[name] for name in entries if name != "header"}
