"""ICE curves and their average, the partial dependence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Value
from askcause.explain.predictor import Predictor, only


@dataclass(frozen=True, eq=False)
class Dependence:
    """`ice[row, i]` is the row's prediction with the column at its i-th value; `pdp` averages over rows."""

    ice: Floats
    pdp: Floats


def partial_dependence(
    predictor: Predictor,
    frame: pl.DataFrame,
    name: str,
    values: Sequence[Value],
    weights: Floats | None = None,
    usual: Floats | None = None,
) -> Dependence:
    """The predictions as `name` takes each of `values` and all else stays. Flat if the model lacks it.

    `usual` are the predictions for the rows as they are, if those are at hand.
    """
    rows = only(frame, predictor.columns)
    usual = predictor.predict(rows) if usual is None else usual
    if name in predictor.columns:
        settings = _typed_like(frame[name], values)
        columns = (settings.new_from_index(i, rows.height) for i in range(len(values)))
        ice = np.column_stack([predictor.predict_with(rows, column, usual) for column in columns])
    else:
        ice = np.tile(usual[:, None], len(values))
    return Dependence(ice, np.average(ice, axis=0, weights=weights))


def _typed_like(column: pl.Series, values: Sequence[Value]) -> pl.Series:
    """In the column's own type, unless that would round a value such as a quartile."""
    between = column.dtype.is_integer() and any(isinstance(v, float) and not v.is_integer() for v in values)
    return pl.Series(column.name, values, strict=False).cast(pl.Float64 if between else column.dtype)
