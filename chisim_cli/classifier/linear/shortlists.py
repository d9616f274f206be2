"""With many classes, each learns from a shortlist: its own documents and those most like them.

Any other document is far from its margin, and would change nothing. So the time grows with the
documents' features, and not with those times the classes.
"""

import numpy as np

from chisim_cli.arrays import Array, Csr, Labels, Rows, unit_rows
from chisim_cli.features.views import Views

MANY_CLASSES = 128
_PROFILE_WORDS = 50
_RIVALS_PER_MEMBER = 8
_FEWEST_RIVALS = 200
_RANDOM = 2000  # documents, which teach the intercept what an ordinary one is like


class Shortlists:
    def __init__(self, views: Views, squared_weights: Array, seed: int) -> None:
        words = views.known_words()
        words.data *= np.sqrt(squared_weights[words.indices])
        self._words = unit_rows(words)  # documents × words
        self._by_word = self._words.T.tocsr()
        self._random = np.random.default_rng(seed).permutation(views.n_documents)[:_RANDOM]

    def of(self, labels: Labels) -> Rows:
        """The documents to learn these few classes from, sorted."""
        members = Csr(labels.T, dtype=np.float32)
        sums = members @ self._words
        found = [self._random, members.indices]
        for row, size in enumerate(np.diff(members.indptr)):
            profile = _largest(sums[[row]], _PROFILE_WORDS)
            likeness = profile @ self._by_word
            found.append(_largest(likeness, max(_FEWEST_RIVALS, _RIVALS_PER_MEMBER * size)).indices)
        return np.unique(np.concatenate(found))


def _largest(row: Csr, count: int) -> Csr:
    """A matrix of one row, with only its largest entries."""
    if row.nnz <= count:
        return row
    kept = np.argpartition(row.data, -count)[-count:]
    return Csr((row.data[kept], row.indices[kept], [0, count]), row.shape)
