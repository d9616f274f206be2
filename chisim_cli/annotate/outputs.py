"""The files that labelling writes, all named after the labelled one."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.files.file_kinds import form_of
from chisim_cli.files.storage import file_digest, is_stream, real_path
from chisim_cli.files.writers.outputs import journal_of, require_output

_READABLE = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")


@dataclass(frozen=True)
class Outputs:
    labelled: Path

    @property
    def journal(self) -> Path:
        return journal_of(self.labelled)

    def require_safe(self, docs: Path, *inputs: Path) -> None:
        """Refuse, before any work, what would replace an input or someone's labels."""
        if is_stream(self.labelled):
            raise ChisimError(f"--out {self.labelled} is rewritten as you go: name a file")
        if self.labelled.suffix.lower() not in _READABLE:
            raise ChisimError(f"--out {self.labelled}: end the name in {', '.join(_READABLE)}")
        if self.journal.exists() and real_path(docs) == real_path(self.labelled):
            raise ChisimError(f"{docs} is the output: as DOCS, give the file that it was made from")
        require_output(self.labelled, form_of(self.labelled), docs, *inputs)
        if self.labelled.exists() and not self.journal.exists():
            raise ChisimError(
                f"{self.labelled} exists, but its journal {self.journal.name} does not."
                " To go on from its labels, give it as DOCS, with another name for --out."
            )

    def model_and_predictions(self, exported: Collection[str]) -> tuple[Path, Path]:
        """The first names that are free, or whose files have one of the `exported` hashes."""

        def is_ours(path: Path) -> bool:
            return not path.exists() or (path.is_file() and file_digest(path) in exported)

        stems = (self.labelled.stem + (f"-{n}" if n > 1 else "") for n in count(1))
        names = (
            (self.labelled.with_name(f"{x}.chisim"), self.labelled.with_stem(f"{x}-predictions"))
            for x in stems
        )
        return next(pair for pair in names if all(map(is_ours, pair)))
