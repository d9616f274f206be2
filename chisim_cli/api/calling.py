"""From Python's arguments to a job's, and from its rows to a DataFrame."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiments.config.from_python import frame_as_json
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.storage import write_atomically
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.working import working
from chisim_cli.strings import as_texts

PathLike = str | os.PathLike[str]
Documents: TypeAlias = PathLike | pd.DataFrame | Iterable[str]


@contextmanager
def as_files(*sources: Documents) -> Iterator[list[Path]]:
    """Paths as they are. Anything else is a file for as long as the job takes.

    That way it goes through the one reader, and gives what a file with the same rows would.
    """
    with tempfile.TemporaryDirectory() as folder, working():
        paths = []
        for number, source in enumerate(sources):
            if isinstance(source, str | os.PathLike):
                paths.append(Path(source))
                continue
            if not isinstance(source, pd.DataFrame):
                source = pd.DataFrame({"text": as_texts(source)})
            paths.append(Path(folder, str(number), "documents"))
            write_atomically(paths[-1], frame_as_json(source))
        yield paths


def options_of(given: dict[str, Any]) -> Options:
    """From keywords that are the commands' options, with an underscore for each hyphen."""
    known = [field.name for field in fields(Options)]
    values = {}
    for name, value in given.items():
        if name not in known:
            raise ChisimError(f"unknown option '{name}'; {nearest_name(name, known)}")
        if name in ("text_column", "label_column"):
            value = tuple(map(str, value if isinstance(value, list | tuple) else [value]))
        values[name] = os.fspath(value) if isinstance(value, os.PathLike) else value
    return Options(**values)


def frame_of(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame(list(sheet.rows), columns=list(sheet.header))
