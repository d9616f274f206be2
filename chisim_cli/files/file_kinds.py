"""What kind of file a name stands for, and what kind a file is, so that none passes for another."""

import re
from importlib.util import find_spec
from pathlib import Path

from chisim_cli.errors import ChisimError, listed, missing_extra
from chisim_cli.files.storage import is_stream
from chisim_cli.files.streams.packed import COMPRESSORS

MODEL = "model"
PAGE = "html"
ROW_FORMS = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet", "markdown", "latex", "text")
_PLAIN = ("csv", "tsv", "json", "jsonl", "markdown", "latex", "text")
_KIND_OF_SUFFIX = {
    ".chisim": MODEL,
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "text",
    ".html": PAGE,
    ".htm": PAGE,
    ".png": "png",
    ".pdf": "pdf",
    ".svg": "svg",
}
# Nothing that chisim writes on request may be called so. Any other ending says nothing.
_FOREIGN_SUFFIXES = """
    .7z .arrow .db .doc .docx .dta .eml .feather .gif .ipynb .jpeg .jpg .journal .mbox .ods .odt
    .pptx .py .r .rds .rtf .sav .sh .sqlite .tar .tgz .toml .xls .xlsm .xml .yaml .yml .zip .zst
""".split()  # noqa: SIM905
_SIGNATURES = {
    MODEL: rb"PK\x03\x04.{26}header\.npy",
    "xlsx": rb"PK\x03\x04",
    "parquet": rb"PAR1",
    "png": rb"\x89PNG",
    "pdf": rb"%PDF",
    "svg": rb"(<\?xml.*)?<svg",
    PAGE: rb"(?i)\W*<(!doctype html|html)",
    "compressed": rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ",
    "text": rb"\xff\xfe|\xfe\xff|[^\x00]*\Z",
}


def kind_of_content(path: Path) -> str:
    """By its first bytes, so that a damaged model still counts as one."""
    with path.open("rb") as file:
        start = file.read(1024)
    found = (kind for kind, signature in _SIGNATURES.items() if re.match(signature, start, re.S))
    return next(found, "binary")


def is_model_file(path: Path) -> bool:
    return path.is_file() and kind_of_content(path) == MODEL


def _suffix(path: Path) -> str:
    """That of the file inside, if it is compressed."""
    is_compressed = path.suffix.lower() in COMPRESSORS
    return (Path(path.stem) if is_compressed else path).suffix.lower()


def form_of(path: Path, asked: str | None = None) -> str:
    """In which rows are written to the file: as asked, or else as its name says, or else CSV."""
    named = _KIND_OF_SUFFIX.get(_suffix(path))
    return asked or (named if named in ROW_FORMS and named != "text" else "csv")


def require_kind(path: Path, kind: str, flag: str = "--out") -> None:
    """Refuse a name that promises another kind, and to replace a file of another kind."""
    suffix = _suffix(path)
    named = _KIND_OF_SUFFIX.get(suffix, kind)
    is_compressed = path.suffix.lower() in COMPRESSORS
    fits = named == kind or (named == "text" and kind in _PLAIN)
    if not fits or suffix in _FOREIGN_SUFFIXES or (is_compressed and kind not in _PLAIN):
        endings = listed(ending for ending, own in _KIND_OF_SUFFIX.items() if own == kind)
        raise ChisimError(
            f"{flag} {path}: this would be a {kind} file, and the name says otherwise."
            f" End it in {endings}"
        )
    if kind == "parquet":
        _require_pyarrow()
    if is_stream(path) or not path.is_file() or not path.stat().st_size:
        return
    found = kind_of_content(path)
    if found != ("compressed" if is_compressed else "text" if kind in _PLAIN else kind):
        raise ChisimError(
            f"{flag} {path} exists and is no {kind} file, so it is not replaced: name another file"
        )


def _require_pyarrow() -> None:
    if not find_spec("pyarrow"):
        raise missing_extra("Parquet", "parquet")
