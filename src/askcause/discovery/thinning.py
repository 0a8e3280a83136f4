"""Random parts of counted rows."""

from dataclasses import replace

import numpy as np

from askcause.data.rows import Rows


def thinned(rows: Rows, share: float, rng: np.random.Generator) -> Rows:
    """Each of the table's rows is kept with probability `share`, as if none had been counted together."""
    count = rng.binomial(np.rint(rows.count).astype(np.int64), share).astype(np.float64)
    kept = count / rows.count
    fewer = replace(rows, count=count, weight=rows.weight * kept, weight_squares=rows.weight_squares * kept)
    return fewer.take(count > 0)
