"""The encoders that `auto` chooses between, at the revisions that our figures come from."""

from typing import NamedTuple


class KnownEncoder(NamedTuple):
    name: str
    revision: str
    megabytes: int  # to download
    languages: frozenset[str]  # that it was trained on, by their ISO 639-1 codes

    @property
    def source(self) -> str:
        return f"sentence-transformers/{self.name}@{self.revision}"


ENGLISH = KnownEncoder(
    "all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 91, frozenset(["en"])
)
_FIFTY_LANGUAGES = """
    ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms
    my nb nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh
"""
MULTILINGUAL = KnownEncoder(
    "paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    480,
    frozenset(_FIFTY_LANGUAGES.split()),
)
MOST_TOKENS = 128  # that they read of a text: both were trained on so many


def known_encoder(name: str) -> KnownEncoder | None:
    """By its name, with or without its owner's."""
    name = name.lower().removeprefix("sentence-transformers/")
    return next((x for x in (ENGLISH, MULTILINGUAL) if x.name.lower() == name), None)
