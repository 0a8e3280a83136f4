"""The sandwich covariance of several totals, for what takes more than one standard error."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from askcause.core.kinds import Floats
from askcause.data.rows import Rows
from askcause.infer.intervals import Estimate


def covariance(estimates: Sequence[Estimate]) -> Floats:
    """For estimates on the same rows, each with its influence."""
    return covariance_of_totals(np.array([one.influence for one in estimates]).T, estimates[0].rows)


def covariance_of_totals(columns: Any, rows: Rows) -> Floats:
    """That of each column's weighted sum. `columns` is a matrix, dense or sparse, such as of influences."""
    from scipy import sparse

    if rows.cluster is None:
        units, correction = sparse.diags_array(np.sqrt(rows.weight_squares)) @ columns, 1.0
    else:
        clusters, cluster = np.unique(rows.cluster, return_inverse=True)
        units = sparse.csr_array((rows.weight, (cluster, np.arange(len(rows))))) @ columns
        correction = len(clusters) / max(len(clusters) - 1, 1)
    products = units.T @ units
    return np.asarray(correction * (products.toarray() if sparse.issparse(products) else products))
