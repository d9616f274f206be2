"""The container of a model file. Loading one runs no code from it.

It is NumPy's .npz. Its entry `header` is JSON in UTF-8, with these keys:

    format_version   a whole number
    kind             "classifier" or "clusterer"
    parameters       those of the estimator that made the model
    text_columns     the columns that it learned from, if they were named
    values           the model's fields that are not arrays

Each field that is an array is an entry of its own. classifier/model_file/schema.py and
topics/model_file.py list the fields.
"""

import json
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.errors import ChisimError
from chisim_cli.files.file_kinds import MODEL, require_kind
from chisim_cli.files.model_file.fields import Fields
from chisim_cli.files.model_file.values import decode_value, encode_value
from chisim_cli.files.storage import atomic_file

FORMAT_VERSION = 3


@dataclass(frozen=True, kw_only=True)
class ModelFormat:
    """How one kind of model becomes fields, and back."""

    kind: str
    fields_of: Callable[[Any], Fields]
    model_of: Callable[[Fields], Any]
    check: Callable[[Fields], None]
    migrations: Mapping[int, Callable[[Fields], Fields]]  # each from that version to the next


@dataclass(frozen=True, kw_only=True)
class Saved:
    """A model, with what its file says of how it was made."""

    kind: str
    model: Any
    parameters: dict[str, Any]
    text_columns: list[str]


def save_model(
    path: Path,
    form: ModelFormat,
    model: Any,
    parameters: dict[str, Any],
    text_columns: Sequence[str],
) -> None:
    fields = form.fields_of(model)
    form.check(fields)
    arrays: dict[str, Any] = {
        x: value for x, value in fields.items() if isinstance(value, np.ndarray)
    }
    header = {
        "format_version": FORMAT_VERSION,
        "kind": form.kind,
        "parameters": parameters,
        "text_columns": list(text_columns),
        "values": {name: value for name, value in fields.items() if name not in arrays},
    }
    content = json.dumps(header, default=encode_value).encode()
    require_kind(path, MODEL, "the model file")
    with atomic_file(path) as file:
        np.savez(file, header=np.frombuffer(content, np.uint8), **arrays)


def load_model(path: Path, *formats: ModelFormat) -> Saved:
    """A model of one of those formats, brought up to today's version and checked."""
    try:
        header, arrays = _read(path)
        form = next((form for form in formats if form.kind == header["kind"]), None)
        if form is None:
            raise ChisimError(f"{path} is not the model of a {formats[0].kind}")
        fields = header.get("values", header) | arrays
        for version in range(header["format_version"], FORMAT_VERSION):
            fields = form.migrations[version](fields)
        form.check(fields)
        return Saved(
            kind=form.kind,
            model=form.model_of(fields),
            parameters=dict(header["parameters"]),
            text_columns=[str(name) for name in header["text_columns"]],
        )
    except ChisimError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:  # any byte may be wrong, for the zip, NumPy or JSON reader
        raise ChisimError(f"{path} is damaged, or not a chisim model") from error


def stored_version(path: Path) -> int:
    """Of a file that loads."""
    return _read(path)[0]["format_version"]


def _read(path: Path) -> tuple[dict[str, Any], Fields]:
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
