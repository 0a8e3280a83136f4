"""Models that take a frame: scikit-learn estimators, pipelines and plain functions."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.explain.encoding import distinct
from askcause.explain.features import is_function, own_names
from askcause.explain.predictor import Connection, model_errors

FrameKind: TypeAlias = Literal["pandas", "polars"]
_Conversion: TypeAlias = Callable[[pl.DataFrame], Any]

_TRIAL_ROWS = 20


def connect_to_frames(model: Any, data: pl.DataFrame, prefer: FrameKind) -> Connection:
    """No model says what kind of frame it was fitted on, so each is tried on a few rows."""
    if is_function(model):
        predict, classes, conversions = model, None, _conversions(data, prefer)
    else:
        classes = list(model.classes_) if hasattr(model, "classes_") else None
        if classes and not hasattr(model, "predict_proba"):
            raise InputError(
                f"This {type(model).__name__} gives labels but no probabilities, and labels hide how much a "
                "prediction moves. Wrap it in scikit-learn's CalibratedClassifierCV."
            )
        predict = model.predict_proba if classes else model.predict
        conversions = _conversions(data, prefer) if own_names(model) else iter([pl.DataFrame.to_numpy])
    convert = _first_accepted(predict, conversions, data.head(_TRIAL_ROWS))
    return Connection(lambda frame: predict(convert(frame)), classes)


def to_pandas(frame: pl.DataFrame) -> Any:
    """As `pandas.read_csv` would give it, with NaN for a blank. Needs no pyarrow."""
    import pandas

    return pandas.DataFrame({column.name: _with_nan(column) for column in frame})


def _with_nan(column: pl.Series) -> Any:
    values = (column.cast(pl.Float64) if column.dtype.is_decimal() else column).to_numpy()
    return (
        np.where(column.rename("").is_null(), np.nan, values)
        if values.dtype == object and column.has_nulls()
        else values
    )


def _conversions(data: pl.DataFrame, prefer: FrameKind) -> Iterator[_Conversion]:
    if prefer == "polars" or not find_spec("pandas"):
        yield pl.DataFrame.clone
    if find_spec("pandas"):
        import pandas

        yield to_pandas
        text = [column for column in data if column.dtype in (pl.String, pl.Categorical, pl.Enum)]
        categories = {column.name: pandas.CategoricalDtype(distinct(column)) for column in text}
        yield lambda frame: to_pandas(frame).astype(categories)
        yield pl.DataFrame.clone


def _first_accepted(
    predict: Callable[[Any], Any], conversions: Iterator[_Conversion], rows: pl.DataFrame
) -> _Conversion:
    refusals = []
    for convert in conversions:
        try:
            with model_errors():
                predict(convert(rows))
        except InputError as refusal:
            refusals.append(refusal)
        else:
            return convert
    raise refusals[0]
