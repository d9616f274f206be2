"""Each class's share in each group of documents."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from chisim_cli.analysis.intervals import Shares, plain_shares
from chisim_cli.arrays import Array, Labels
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.jobs.answers.subsets import Subsets


@dataclass(frozen=True, kw_only=True)
class ShareTable:
    subsets: Subsets
    labels: list[str]
    # These have an entry for each subset.
    sizes: list[int]
    counts: list[Array]  # the documents that were given each label
    shares: list[Shares]
    title: str = "Shares of the labels given"
    paragraph: str = ""  # for a methods section

    @classmethod
    def plain(cls, subsets: Subsets, labels: list[str], given: Labels) -> "ShareTable":
        sizes = list(map(len, subsets.rows.values()))
        counts = [given[rows].sum(axis=0) for rows in subsets.rows.values()]
        shares = list(map(plain_shares, counts, sizes))
        return cls(subsets=subsets, labels=labels, sizes=sizes, counts=counts, shares=shares)

    def sheet(self) -> Sheet:
        return Sheet(["group", "label", "documents", "share", "low", "high"], self._rows())

    def _rows(self) -> Iterator[Row]:
        for name, counts, shares in zip(self.subsets.rows, self.counts, self.shares, strict=True):
            columns = self.labels, counts.tolist(), *np.round(shares, 4).tolist()
            yield from ((name, *cells) for cells in zip(*columns, strict=True))
