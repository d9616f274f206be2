"""Which reader a file needs, by its content and then by its name."""

from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.readers import json_files, line_files, packed
from chisim_cli.files.readers.delimited import read_delimited
from chisim_cli.files.readers.folders import NOT_TEXT
from chisim_cli.files.readers.parquet_files import read_parquet
from chisim_cli.files.readers.plain_text import decode, read_file
from chisim_cli.files.readers.workbooks import read_xlsx
from chisim_cli.files.sheet import Sheet

_TABLES = (".csv", ".tsv", ".tab")
_JSON = (".json", ".jsonl", ".ndjson")
SUFFIXES = (*_TABLES, *_JSON, ".txt", ".xlsx", ".parquet", *packed.SUFFIXES)


def read_sheet(path: Path, columns: Columns) -> Sheet:
    _require_readable(Path(packed.inner_name(path)).suffix.lower(), path)
    content, name = read_file(path)
    suffix = Path(name).suffix.lower()
    _require_readable(suffix, path)
    if suffix == ".parquet" or content[:4] == content[-4:] == b"PAR1":
        return read_parquet(content, path)
    if suffix == ".xlsx" or (content.startswith(b"PK\3\4") and suffix not in _TABLES):
        return read_xlsx(content, path, columns)
    text, encoding_notes = decode(content, path, columns.encoding)
    del content
    if text.startswith("```") and text.rstrip().endswith("\n```"):  # as pasted from a chat
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if suffix in _JSON or (suffix not in _TABLES and json_files.looks_like_json(text)):
        sheet = json_files.read_json(text, path)
    elif suffix not in _TABLES and line_files.is_fasttext(text):
        sheet = line_files.read_fasttext(text)
    elif suffix not in _TABLES and line_files.is_one_per_line(text, columns):
        sheet = line_files.read_lines(text)
    else:
        sheet = read_delimited(text, path, columns)
    sheet.notes.extend(encoding_notes)
    return sheet


def _require_readable(suffix: str, path: Path) -> None:
    if suffix in (".tar", ".tgz", ".7z"):
        raise ChisimError(f"{path}: {suffix} archives can't be read; unpack it")
    if suffix in NOT_TEXT:
        raise ChisimError(f"{path}: {suffix} files can't be read; save it as CSV, xlsx or text")
