"""From Python's arguments to a job's, and from its rows to a DataFrame."""

import os
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.strings import as_texts
from chisim_cli.files.readers.frames import Frame, Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.settings import Options

PathLike = str | os.PathLike[str]
Documents: TypeAlias = PathLike | pd.DataFrame | Iterable[str]


def source_of(documents: Documents) -> Source:
    if isinstance(documents, str | os.PathLike):
        return Path(documents)
    if isinstance(documents, pd.DataFrame):
        return Frame(documents)
    return Frame(pd.DataFrame({"text": as_texts(documents)}))


def options_of(given: dict[str, Any]) -> Options:
    """From keywords that are the commands' options, with an underscore for each hyphen."""
    known = [field.name for field in fields(Options)]
    values = {}
    for name, value in given.items():
        if name not in known:
            raise ChisimError(f"unknown option '{name}'; {nearest_name(name, known)}")
        if name in ("text_column", "label_column"):
            value = tuple(map(str, value if isinstance(value, list | tuple) else [value]))
        if name == "encoder" and value is None:  # in `Options`, None is for not given
            value = "none"
        values[name] = os.fspath(value) if isinstance(value, os.PathLike) else value
    return Options(**values)


def frame_of(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame(list(sheet.rows), columns=list(sheet.header))
