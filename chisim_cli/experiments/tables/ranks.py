"""Methods compared across datasets, after Demšar (JMLR, 2006)."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from chisim_cli.analysis.significance import ALPHA
from chisim_cli.base.arrays import Array
from chisim_cli.experiments.results.record import PointResult, Record
from chisim_cli.experiments.results.significance import mean_scores
from chisim_cli.experiments.tables.scores import CURVE, caption
from chisim_cli.files.writers.cells import Cell, Table, figure


@dataclass(frozen=True)
class Ranking:
    points: list[PointResult]  # one for each dataset
    ids: list[str]
    means: Array  # datasets × methods

    @classmethod
    def of(cls, record: Record) -> "Ranking | None":
        """Rank the methods of a grid over datasets, or return None for any other record.

        If each dataset has a learning curve, its last point is used.
        """
        if record.points[0].at.keys() - {CURVE} != {"dataset"}:
            return None
        points = list({point.at["dataset"]: point for point in record.points}.values())
        means = [mean_scores(point, record.metric, point.scores) for point in points]
        ids = [id for id in means[0] if all(id in of_point for of_point in means)]
        if len(points) < 2 or len(ids) < 2:
            return None
        return cls(points, ids, np.array([[of_point[id] for id in ids] for of_point in means]))

    @property
    def mean_ranks(self) -> Array:
        return stats.rankdata(-self.means, axis=1).mean(axis=0)

    @property
    def critical_difference(self) -> float:
        """The gap beyond which two mean ranks differ significantly, by Nemenyi's test."""
        n, k = self.means.shape
        return stats.studentized_range.ppf(1 - ALPHA, k, np.inf) * np.sqrt(k * (k + 1) / (12 * n))

    def test(self) -> str:
        """Return a sentence with Friedman's test of whether the methods differ at all."""
        if len(self.ids) < 3 or not np.ptp(self.means, axis=1).any():
            return "Friedman's test needs three methods that are not all equal."
        found = stats.friedmanchisquare(*self.means.T)
        return f"Friedman's test: statistic {found.statistic:.2f}, p = {found.pvalue:.3g}."

    def table(self, record: Record) -> Table:
        ranks = self.mean_ranks
        rows = [
            [Cell(self.ids[i]), figure(f"{ranks[i]:.2f}")] for i in np.argsort(ranks, kind="stable")
        ]
        where = " at the end of each curve" if CURVE in self.points[0].at else ""
        notes = [
            f"Ranks by {record.metric}{where}, on {len(self.points)} datasets. The best is 1.",
            self.test(),
            f"Nemenyi's critical difference at {ALPHA:.0%} is {self.critical_difference:.2f}.",
        ]
        if len(self.points) < 5:
            notes.append("With fewer than five datasets, these tests can show little.")
        title = f"{caption(record)}: across datasets"
        return Table(title, ["method", "mean rank"], rows, notes=notes)
