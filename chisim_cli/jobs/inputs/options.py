"""What a caller says beside a config or a file: the commands' options, or Python's keywords."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns, quote_of, separator_of


@dataclass(frozen=True, kw_only=True)
class Options:
    """Most fields are the option of the same name."""

    text_column: tuple[str, ...] = ()
    label_column: tuple[str, ...] = ()
    label_separator: str | None = None
    no_header: bool = False
    separator: str | None = None
    quote: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    stemming: str | None = None
    stopwords: str | None = None
    encoder: str | None = None
    classes: str | list[str] | dict[str, str] | None = None  # a classes file, or its content
    runs: int | None = None
    seed: int | None = None
    memory_limit: float = 2.0  # GiB
    method: str | None = None  # the one to apply to a user's documents
    methods: tuple[str, ...] = ()  # those to keep of an experiment's
    assignments: tuple[str, ...] = ()  # --set, each as KEY.PATH=YAML
    settings: dict[str, Any] = field(default_factory=dict)  # the same from Python, by KEY.PATH

    def files(self) -> list[Path]:
        """Those that the options may name, which no output is to replace."""
        named = [self.stopwords, self.classes, self.encoder, *self.settings.values()]
        for assignment in self.assignments:
            value = assignment.partition("=")[2]
            named += [value.strip(" \"'"), *re.findall(r"""[^\s{}\[\],:"']+""", value)]
        paths = [name for name in named if isinstance(name, str | Path)]
        return [
            Path(x) for x in paths if os.path.isfile(x) or (x == self.encoder and os.path.isdir(x))
        ]

    def columns(self) -> Columns:
        """How to read a file for a job that learns nothing. Labels are not asked for."""
        try:
            separator = separator_of(self.separator) if self.separator else None
            quote = quote_of(self.quote) if self.quote else None
        except ValueError as error:
            raise ChisimError(f"--separator or --quote: {error}") from error
        return Columns(
            text_column=self.text_column,
            label_column=self.label_column,
            label_separator=self.label_separator,
            no_header=self.no_header,
            separator=separator,
            quote=quote,
            encoding=self.encoding,
            sheet=None if self.sheet is None else str(self.sheet),
            labelled=False,
        )
