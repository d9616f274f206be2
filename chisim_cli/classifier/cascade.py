"""Asking the encoder only about the texts that SVMs of the words alone leave in doubt.

The bound is the model's own, so a text's answer does not depend on the other texts.
"""

from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array
from chisim_cli.classifier.linear.model import Linear
from chisim_cli.label_matrices import leads

FEWEST_HELD_OUT = 1000  # texts, to measure so small a share as this:
_MOST_CHANGED = 0.003  # of the held-out texts, whose label may differ for the cascade


@dataclass(frozen=True, eq=False)
class Cascade:
    of_words: Linear  # its features are weighted as those of the SVMs that have the encoder
    least_lead: float  # of its best class over the second, to do without the encoder

    @classmethod
    def fit(cls, of_words: Linear, by_words: Array, margins: Array) -> "Cascade | None":
        """From held-out texts × classes, by the words alone and with the encoder too.

        None if the texts are too few, or if it would spare few of them.
        """
        if len(margins) < FEWEST_HELD_OUT:
            return None
        lead = leads(by_words)
        surest_first = np.argsort(-lead, kind="stable")
        is_changed = by_words.argmax(axis=1) != margins.argmax(axis=1)
        sure = surest_first[is_changed[surest_first].cumsum() <= _MOST_CHANGED * len(margins)]
        return cls(of_words, float(lead[sure[-1]])) if len(sure) > len(margins) / 10 else None

    def is_sure(self, by_words: Array) -> Array:
        return leads(by_words) > self.least_lead
