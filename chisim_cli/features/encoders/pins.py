"""What names an encoder beyond doubt. It imports little, since every model has to do with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from chisim_cli.arrays import Array


@dataclass(frozen=True)
class Encoder:
    source: str  # REPOSITORY@REVISION, or a folder's absolute path
    digests: tuple[tuple[str, str], ...]  # the SHA-256 of each file that it uses, by name
    takes_pooled_output: bool = True  # if its ONNX model has one; or else it pools the tokens
    most_tokens: int | None = None  # to read of a text, if fewer than it can

    @property
    def files(self) -> list[str]:
        return [name for name, _ in self.digests]

    def vectors_of(self, texts: Sequence[str], counts: object = None) -> Array:
        from chisim_cli.features.encoders.running import encode  # which imports this file

        return encode(self, texts)
