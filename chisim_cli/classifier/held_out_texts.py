"""The margins that a model's texts got from the fold that held them out.

A model is too sure of a text that it learned from, even if only as a guess. These margins stand in
for its own wherever that would mislead: in confidence, in accuracy and in class shares.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chisim_cli.arrays import Array, Labels
from chisim_cli.features.counts import positions_in
from chisim_cli.files.documents.draws import CHOSEN, RANDOM

GUESSED = "guessed"
KINDS = ("", RANDOM, CHOSEN, GUESSED)  # a model file has their positions


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldOutTexts:
    """Each array has a row for each text."""

    fingerprints: Array  # sorted
    margins: Array  # texts × classes, in 16 bits
    labels: Labels  # none for a guessed text
    kinds: Array  # positions in KINDS

    @classmethod
    def of(
        cls, fingerprints: Array, margins: Array, labels: Labels, drawn: Array
    ) -> "HeldOutTexts":
        """`drawn` has one of KINDS for each text."""
        order = np.argsort(fingerprints, kind="stable")
        return cls(
            fingerprints=fingerprints[order],
            margins=margins[order].astype(np.float16),
            labels=labels[order],
            kinds=np.array([KINDS.index(kind) for kind in drawn[order]], np.uint8),
        )

    @property
    def drawn(self) -> Array:
        return np.array(KINDS, object)[self.kinds]

    @cached_property
    def is_guessed(self) -> Array:
        return self.kinds == KINDS.index(GUESSED)

    @property
    def has_guesses(self) -> bool:
        return bool(self.is_guessed.any())

    def find(self, fingerprints: Array) -> Array:
        """Each text's row here, or −1."""
        return positions_in(self.fingerprints, fingerprints)
