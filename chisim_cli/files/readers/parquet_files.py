"""Reading Parquet files, a batch of rows at a time."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError, missing_extra
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.readers.content import Content, require_unpackable
from chisim_cli.files.sheet import Row, Sheet, plain_cell

_BATCH = 256  # rows; few, since a text that repeats is stored once and may be long
_NO_LABEL = -1  # in a column that Hugging Face's metadata calls a ClassLabel


def read_parquet(content: Content, columns: Columns) -> Sheet:
    is_plain = not (content.is_pipe or content.is_packed)
    source = content.path if is_plain else io.BytesIO(content.whole())
    with _arrow(content.path) as pyarrow:
        description = pyarrow.parquet.read_metadata(source)
    groups = map(description.row_group, range(description.num_row_groups))
    sizes = [group.total_byte_size for group in groups]
    require_unpackable(max(sizes, default=0) if columns.is_streamed else sum(sizes), content.path)
    names = description.schema.to_arrow_schema().names
    return Sheet(names, _rows(source, description, content.path))


@contextmanager
def _arrow(path: Path) -> Iterator[Any]:
    """Give the module pyarrow, and turn its absence and its errors into messages."""
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise missing_extra("Parquet", "parquet") from error
    try:
        yield pyarrow
    except (pyarrow.ArrowException, OSError) as error:
        raise ChisimError(f"{path} cannot be opened as a Parquet file: {error}") from error


def _rows(source: Any, description: Any, path: Path) -> Iterator[Row]:
    class_labels = _class_label_columns(description.metadata or {})
    with _arrow(path) as pyarrow:
        file = pyarrow.parquet.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
        for batch in file.iter_batches(_BATCH, use_threads=False):
            columns = []
            for name, column in zip(batch.schema.names, batch.columns, strict=True):
                cells = [x if type(x) is str else plain_cell(x) for x in column.to_pylist()]
                if name in class_labels:
                    cells = [None if cell == _NO_LABEL else cell for cell in cells]
                columns.append(cells)
            yield from zip(*columns, strict=True)


def _class_label_columns(metadata: dict[bytes, bytes]) -> list[str]:
    """Return the columns that Hugging Face's metadata calls a ClassLabel."""
    with suppress(KeyError, ValueError, TypeError, AttributeError):
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return [name for name, kind in features.items() if _is_class_label(kind)]
    return []


def _is_class_label(feature: Any) -> bool:
    return isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
