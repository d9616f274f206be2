"""Parquet files, and folders of Parquet parts."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from chisim_cli.errors import ChisimError, missing_extra
from chisim_cli.files.readers.folders import visible_files
from chisim_cli.files.readers.packed import require_unpackable
from chisim_cli.files.sheet import Row, Sheet, plain_cell
from chisim_cli.strings import natural_order

_NO_LABEL = -1  # in a column that Hugging Face's metadata calls a ClassLabel


def read_parquet(content: bytes, path: Path) -> Sheet:
    with _arrow(path) as pyarrow:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        require_unpackable(_unpacked_size(file.metadata), path)
        # Texts that repeat stay packed until their batch is read.
        flat = [column.path for column in file.schema]
        table = pyarrow.parquet.ParquetFile(io.BytesIO(content), read_dictionary=flat).read()
    return Sheet(table.column_names, _rows(table))


def parts_in(folder: Path) -> list[Path]:
    """Its Parquet files, if the rest is only what Spark and Hugging Face put beside them."""
    files = [x for x in visible_files(folder) if not _is_bookkeeping(x.relative_to(folder))]
    parts = [file for file in files if file.suffix.lower() == ".parquet"]
    others = set(files).difference(parts)
    is_one_table = all(file.suffix in (".md", ".json") for file in others)
    return sorted(parts, key=lambda part: natural_order(part.as_posix())) if is_one_table else []


def _is_bookkeeping(name: Path) -> bool:
    """Such as _SUCCESS, and all in _temporary/. A partition's column may begin with _ too."""
    return any(part.startswith("_") and "=" not in part for part in name.parts)


def read_parquet_parts(parts: list[Path], folder: Path) -> Sheet:
    """As one table. A subfolder such as `label=sport` gives its rows that cell, as text."""
    with _arrow(folder) as pyarrow:
        from pyarrow import dataset

        descriptions = list(map(pyarrow.parquet.read_metadata, parts))
        require_unpackable(sum(map(_unpacked_size, descriptions)), folder)
        if len({frozenset(x.schema.names) for x in descriptions}) > 1:
            raise ChisimError(f"{folder}: its Parquet files have different columns; name one")
        stored = descriptions[0].schema.to_arrow_schema()
        subfolders = (name for part in parts for name in part.relative_to(folder).parts[:-1])
        keys = dict.fromkeys(name.partition("=")[0] for name in subfolders if "=" in name)
        # Left to itself, pyarrow would make the number 7 of 007.
        types = [(key, pyarrow.string()) for key in keys if key not in stored.names]
        whole = dataset.dataset(
            [part.as_posix() for part in parts],
            partitioning=dataset.partitioning(pyarrow.schema(types), flavor="hive"),
            partition_base_dir=folder.as_posix(),
        )
        table = whole.to_table()
    return Sheet(table.column_names, _rows(table), [f"joined {len(parts):,} Parquet file(s)"])


@contextmanager
def _arrow(path: Path) -> Iterator[Any]:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise missing_extra("Parquet", "parquet") from error
    try:
        yield pyarrow
    except (pyarrow.ArrowException, OSError) as error:
        raise ChisimError(f"{path} cannot be opened as a Parquet file: {error}") from error


def _unpacked_size(metadata: Any) -> int:
    return sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))


def _rows(table: Any) -> Iterator[Row]:
    class_labels = _class_label_columns(table.schema.metadata or {})
    for batch in table.to_batches(4096):
        columns = []
        for name, column in zip(table.column_names, batch.columns, strict=True):
            cells = list(map(plain_cell, column.to_pylist()))
            if name in class_labels:
                cells = [None if cell == _NO_LABEL else cell for cell in cells]
            columns.append(cells)
        yield from zip(*columns, strict=True)


def _class_label_columns(metadata: dict[bytes, bytes]) -> list[str]:
    with suppress(KeyError, ValueError, TypeError, AttributeError):
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return [name for name, kind in features.items() if _is_class_label(kind)]
    return []


def _is_class_label(feature: Any) -> bool:
    return isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
