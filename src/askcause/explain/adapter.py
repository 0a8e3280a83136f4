"""A user's model, to a predictor of the outcome that was asked about."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Value
from askcause.core.values import as_number, choose_event
from askcause.core.words import listed, rounded, shown
from askcause.explain.boosters import both_classes, connect_catboost, connect_lightgbm, connect_xgboost
from askcause.explain.encoding import distinct, positions
from askcause.explain.estimators import connect_estimator
from askcause.explain.features import is_function, library_of, model_columns, unwrapped
from askcause.explain.own_frame import OwnFrame
from askcause.explain.predictor import Connection, Predictor, model_errors, only

_BOOSTERS = {"lightgbm": connect_lightgbm, "xgboost": connect_xgboost, "catboost": connect_catboost}
_LIBRARIES = {"lightgbm": "LightGBM", "xgboost": "XGBoost", "catboost": "CatBoost"}
_TRIAL_ROWS = 500


def as_predictor(
    model: Any,
    data: pl.DataFrame,
    *,
    on: str,
    event: Value | None = None,
    prefer: Literal["pandas", "polars"] = "pandas",
    own: Mapping[str, Any] | None = None,
) -> Predictor:
    """`model` as a predictor of `on`: of the probability of `event`, or of its mean.

    Args:
        model: A scikit-learn estimator or pipeline; an XGBoost, LightGBM or CatBoost model; or a function
            of a frame that returns that probability or mean.
        data: The table's rows, with the outcome and the model's columns.
        prefer: The kind of frame to offer a function or a pipeline first.
        own: The user's own pandas columns, whose types the model is given.
    """
    model = unwrapped(model)
    columns = model_columns(model, data.columns, on=on)
    features, values = only(data, columns), distinct(data[on])
    event = choose_event(on, values, event)
    connect = _BOOSTERS.get(library_of(model))
    frame = OwnFrame(prefer == "polars", own or {})
    with model_errors():
        connection = connect(model, features) if connect else connect_estimator(model, features, frame)
    trial = features.gather_every(max(1, data.height // _TRIAL_ROWS))
    if connection.classes is None and event is not None:
        _refuse_non_probabilities(connection, trial)
        if not is_function(model):
            connection = _as_classifier(connection)
    worth = None if connection.classes is None else _worth(connection.classes, on, values, event)
    predictor = Predictor(
        _described(model), columns, "outcome" if event is None else "probability", connection, worth
    )
    predictor.predict(trial)
    return predictor


def _as_classifier(regression: Connection) -> Connection:
    """A regression on 0 and 1 predicts the probability of 1."""
    return replace(regression, outputs=lambda frame: both_classes(regression.outputs(frame)), classes=(0, 1))


def _worth(classes: Sequence[Any], on: str, values: Sequence[Value], event: Value | None) -> Floats:
    """What each class adds to the prediction: 1 if it is the event; for a mean, its own number."""
    found = positions(values, classes)
    if len(set(found.values())) < len(values):
        raise InputError(
            f"The model predicts {listed(classes)}, but {on} holds {listed(values)}, so which is which "
            f"would be a guess. Check that {on} is the model's outcome. If it is, spell its values as in "
            "training, or pass a function that returns the probability or mean that you ask about."
        )
    if event is None:
        return np.array([as_number(label) for label in classes], np.float64)
    return np.array([position == found[event] for position in range(len(classes))], np.float64)


def _refuse_non_probabilities(connection: Connection, rows: pl.DataFrame) -> None:
    with model_errors():
        outputs = np.asarray(connection.outputs(rows))
    way_out = "Pass the classifier itself, or a function that returns the event's probability as a float."
    if outputs.dtype.kind != "f":
        raise InputError(
            f"The model returns labels, such as {shown(outputs.flat[0])}, which hide how much a prediction "
            f"moves. {way_out}"
        )
    # A linear model of a 0/1 outcome strays a little outside 0 to 1; log-odds and percentages stray far.
    if (abs(outputs - 0.5) > 1).mean() > 0.05:
        raise InputError(
            f"The model's predictions run from {rounded(outputs.min())} to {rounded(outputs.max())}, so they "
            f"are not probabilities. {way_out}"
        )


def _described(model: Any) -> str:
    if is_function(model):
        return "function"
    library = _LIBRARIES.get(library_of(model))
    return f"{library} model" if library else type(model).__name__
