"""What the SVMs read, and what is left of fitting them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chisim_cli.arrays import Array, Csr, Rows
from chisim_cli.features.views import Views
from chisim_cli.native.kernels import call


class Features(NamedTuple):
    """Some documents, weighted so that each has length 1."""

    views: Views
    view_weights: Array
    dense: Array  # documents × dimensions

    def select(self, documents: Rows) -> "Features":
        return Features(self.views.select(documents), self.view_weights, self.dense[documents])


@dataclass(frozen=True, eq=False, kw_only=True)
class Linear:
    """One SVM for each class."""

    squared_weights: Array  # of the features
    view_weights: Array
    coefficients: Csr  # features × classes
    dense_coefficients: Array  # dimensions × classes
    intercepts: Array

    def margins(self, views: Views, dense: Array, scales: Array | None = None) -> Array:
        """Documents × classes, from their sparse views and dense rows."""
        if scales is None:
            scales = views.scales(self.squared_weights, self.view_weights)
        # Not by BLAS, whose sums depend on how many documents come together.
        from_dense = np.einsum("ij,jk->ik", dense, self.dense_coefficients)
        margins = (from_dense + self.intercepts).astype(np.float32, order="C")
        call("add_margins", views, scales, self.coefficients, len(self.intercepts), out=[margins])
        return margins.astype(float)
