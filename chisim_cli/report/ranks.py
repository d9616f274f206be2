"""Methods compared across datasets, after Demšar (JMLR, 2006)."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from chisim_cli.arrays import Array
from chisim_cli.report.cells import CURVE, mean_and_std, number
from chisim_cli.report.table import Cell, Table
from chisim_cli.results.schema import PointResult, Record
from chisim_cli.results.significance import ALPHA


@dataclass(frozen=True)
class Ranking:
    points: list[PointResult]  # one for each dataset
    ids: list[str]
    means: Array  # datasets × methods

    @classmethod
    def of(cls, record: Record) -> "Ranking | None":
        """Of a grid over datasets; with learning curves, at the last point of each."""
        if record.points[0].at.keys() - {CURVE} != {"dataset"}:
            return None
        points = list({point.at["dataset"]: point for point in record.points}.values())
        ids = [
            id
            for id in points[0].scores
            if all(record.metric in p.scores.get(id, {}) for p in points)
        ]
        means = [
            [mean_and_std(point.scores[id][record.metric])[0] for id in ids] for point in points
        ]
        return cls(points, ids, np.array(means)) if min(len(points), len(ids)) > 1 else None

    @property
    def mean_ranks(self) -> Array:
        return stats.rankdata(-self.means, axis=1).mean(axis=0)

    @property
    def critical_difference(self) -> float:
        """Nemenyi's: two mean ranks that differ by more are significantly different."""
        n, k = self.means.shape
        return stats.studentized_range.ppf(1 - ALPHA, k, np.inf) * np.sqrt(k * (k + 1) / (12 * n))

    def test(self) -> str:
        if len(self.ids) < 3 or not np.ptp(self.means, axis=1).any():
            return "Friedman's test needs three methods that are not all equal."
        found = stats.friedmanchisquare(*self.means.T)
        return f"Friedman's test: statistic {found.statistic:.2f}, p = {found.pvalue:.3g}."

    def table(self, record: Record) -> Table:
        ranks = self.mean_ranks
        rows = [
            [
                Cell(self.ids[i]),
                *(
                    Cell(number(p, row[i]), bool(row[i] == row.max()))
                    for p, row in zip(self.points, self.means, strict=True)
                ),
                Cell(f"{ranks[i]:.2f}", bool(ranks[i] == ranks.min())),
            ]
            for i in np.argsort(ranks, kind="stable")
        ]
        notes = [
            f"Mean {record.metric}{' at the end of each curve' * (CURVE in self.points[0].at)}.",
            "Bold: the best in each column.",
            self.test(),
            f"Nemenyi's critical difference at {ALPHA:.0%} is {self.critical_difference:.2f}.",
            *["With fewer than five datasets, these tests can show little."]
            * (len(self.points) < 5),
        ]
        header = ["method", *(point.at["dataset"] for point in self.points), "mean rank"]
        return Table(f"{record.title}: across datasets", header, rows, notes=notes)
