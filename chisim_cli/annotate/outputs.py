"""The files that labelling writes, all named after the labelled one."""

import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from chisim_cli.apply.working import require_output
from chisim_cli.corpora.sheet import Sheet
from chisim_cli.errors import ChisimError
from chisim_cli.report.answers import write_file
from chisim_cli.storage import file_digest
from chisim_cli.terminal import note

_READABLE = (".csv", ".xlsx", ".json", ".jsonl")


@dataclass(frozen=True)
class Outputs:
    labelled: Path

    @property
    def journal(self) -> Path:
        return self.labelled.with_name(f"{self.labelled.name}.journal")

    @property
    def model(self) -> Path:
        return self.labelled.with_suffix(".chisim")

    @property
    def predictions(self) -> Path:
        return self.labelled.with_stem(f"{self.labelled.stem}-predictions")

    def require_safe(self, *inputs: Path) -> None:
        """Refuse, before any work, what would replace an input or someone's labels."""
        if self.labelled.suffix.lower() not in _READABLE:
            raise ChisimError(f"--out {self.labelled}: end the name in {', '.join(_READABLE)}")
        for path in (self.labelled, self.journal, self.model, self.predictions):
            require_output(path, *inputs)
        if self.labelled.exists() and not self.journal.exists():
            raise ChisimError(
                f"{self.labelled} exists, but its journal {self.journal.name} does not."
                " To go on from its labels, give it as DOCS, with another name for --out."
            )

    def write_labelled(self, sheet: Sheet) -> None:
        """A file that someone has changed since it was written is kept under another name."""
        if self.labelled.exists() and self._is_edited():
            changed = datetime.fromtimestamp(self.labelled.stat().st_mtime)
            copy = self.labelled.with_stem(f"{self.labelled.stem}-edited-{changed:%Y%m%d-%H%M%S}")
            shutil.copy2(self.labelled, copy)
            note(f"{self.labelled} was changed by something else; that version is now {copy}")
        write_file(sheet, self.labelled, form=None, title="Labels")
        self._stamp.write_text(file_digest(self.labelled))

    def _is_edited(self) -> bool:
        return not self._stamp.exists() or self._stamp.read_text() != file_digest(self.labelled)

    @property
    def _stamp(self) -> Path:
        """It has the hash of the labelled file as that was written."""
        return self.labelled.with_name(f".{self.labelled.name}.sha256")
