"""What names an encoder beyond doubt. It imports nothing, since every model has to do with it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Encoder:
    source: str  # REPOSITORY@REVISION, or a folder's absolute path
    # The SHA-256 of each file that it uses, by name. Model files of version 1 have none.
    digests: tuple[tuple[str, str], ...]

    @property
    def files(self) -> list[str]:
        return [name for name, _ in self.digests]
