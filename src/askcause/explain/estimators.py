"""Models that take a frame: scikit-learn estimators, pipelines and plain functions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.explain.encoding import distinct
from askcause.explain.features import is_function, own_names
from askcause.explain.own_frame import OwnFrame, plain_pandas
from askcause.explain.predictor import Connection, model_errors
from askcause.explain.recorded import blanks_are_nan, pandas_categories

_Conversion: TypeAlias = Callable[[pl.DataFrame], Any]

_TRIAL_ROWS = 200


def connect_estimator(model: Any, data: pl.DataFrame, own: OwnFrame) -> Connection:
    """The model gets the user's own frame. Only if it refuses that is it offered another kind."""
    classes = list(model.classes_) if hasattr(model, "classes_") else None
    if classes and not hasattr(model, "predict_proba"):
        raise InputError(
            f"This {type(model).__name__} gives labels but no probabilities, and labels hide how much a "
            "prediction moves. Wrap it in scikit-learn's CalibratedClassifierCV."
        )
    predict = model if is_function(model) else model.predict_proba if classes else model.predict
    rows = data.gather_every(max(1, data.height // _TRIAL_ROWS))
    convert = _first_accepted(predict, _offers(model, data, own), rows)
    warnings = convert.doubts(predict, rows) if isinstance(convert, _AsCategories) else ()
    return Connection(lambda frame: predict(convert(frame)), classes, warnings=warnings)


@dataclass(frozen=True, eq=False)
class _AsCategories:
    """Makes pandas categories of columns that are none in the table, which therefore gives them no order."""

    own: OwnFrame
    categories: Mapping[str, Sequence[Any]]

    def __call__(self, frame: pl.DataFrame) -> Any:
        import pandas

        made = self.own.to_pandas(frame)
        for name, label in zip(frame.columns, made.columns, strict=True):
            if name in self.categories and made[label].dtype.name != "category":
                made[label] = pandas.Categorical(made[label], self.categories[name])
        return made

    def doubts(self, predict: Callable[[Any], Any], rows: pl.DataFrame) -> tuple[Notice, ...]:
        usual, names = predict(self(rows)), []
        for name, values in self.categories.items():
            backwards = _AsCategories(self.own, {**self.categories, name: values[::-1]})
            if not np.allclose(predict(backwards(rows)), usual):
                names.append(name)
        message = (
            f"The model reads the order of the categories of {listed(names)}, which the table does not "
            "record, so they are sorted. If it was fitted on another order, give the Study that frame."
        )
        return (Notice("spellings", message),) if names else ()


def _offers(model: Any, data: pl.DataFrame, own: OwnFrame) -> Iterator[_Conversion]:
    if not is_function(model) and not own_names(model):
        yield pl.DataFrame.to_numpy
        return
    recorded, text = (
        pandas_categories(model),
        [one.name for one in data if one.dtype in (pl.String, pl.Categorical)],
    )
    if (gappy := [name for name in text if data[name].has_nulls()]) and blanks_are_nan(model):
        own = own.with_nan_in(gappy)
    if (own.in_polars and not recorded) or not find_spec("pandas"):
        yield pl.DataFrame.clone
    if find_spec("pandas"):
        yield from (own.to_pandas, plain_pandas)
        named = [name for name in data.columns if {name, name.replace(" ", "_")} & recorded]
        for names in filter(None, dict.fromkeys(map(frozenset, (named, named + text, text)))):
            yield _AsCategories(own, {name: distinct(data[name]) for name in sorted(names)})
        yield pl.DataFrame.clone


def _first_accepted(
    predict: Callable[[Any], Any], offers: Iterator[_Conversion], rows: pl.DataFrame
) -> _Conversion:
    refusals: list[InputError] = []
    for convert in offers:
        # A ValueError is about the values. In polars LightGBM would accept them, and take them for codes.
        if convert is pl.DataFrame.clone and refusals and isinstance(refusals[0].__cause__, ValueError):
            break
        try:
            with model_errors():
                predict(convert(rows))
        except InputError as refusal:
            refusals.append(refusal)
        else:
            return convert
    raise refusals[0]
