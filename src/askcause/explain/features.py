"""Which of the table's columns a model reads."""

from collections.abc import Iterable, Sequence
from typing import Any

from askcause.core.errors import InputError
from askcause.core.words import counted, listed, suggestion
from askcause.explain.predictor import USE_A_FUNCTION


def model_columns(model: Any, available: Iterable[str], *, on: str) -> tuple[str, ...]:
    """The columns that `model` reads, in its order. A function is given all but the outcome."""
    model, available = unwrapped(model), list(available)
    others = tuple(name for name in available if name != on)
    if is_function(model):
        return others
    names = own_names(model)
    if names is None:
        if len(others) == 1:
            return others
        raise InputError(
            "The model holds no names for its features, as happens when it is fitted on an array, so which "
            f"column is which would be a guess. {USE_A_FUNCTION}"
        )
    columns = tuple(_column_for(name, available) for name in names)
    if missing := [name for name in columns if name not in available]:
        raise InputError(
            f"The model reads {counted(len(missing), 'column')} that the table lacks: {listed(missing)}."
            f"{suggestion(missing[0], others)} {USE_A_FUNCTION}"
        )
    if on in columns:
        raise InputError(
            f"The model was fitted with {on} among its features, so it is no model of {on}. "
            "Name the outcome that it predicts, or fit it without that column."
        )
    return columns


def unwrapped(model: Any) -> Any:
    """A search over settings predicts with its best model."""
    return getattr(model, "best_estimator_", model)


def library_of(model: object) -> str:
    """A user's subclass may predict in its own way, so it counts as no library's."""
    return type(model).__module__.partition(".")[0]


def is_function(model: object) -> bool:
    return callable(model) and not hasattr(model, "predict")


def own_names(model: Any) -> list[str] | None:
    """The names that the model was fitted on, or None if it was given none."""
    _refuse_unfitted(model)
    match library_of(model):
        case "lightgbm":
            names, placeholder = getattr(model, "booster_", model).feature_name(), "Column_{}"
        case "xgboost":
            booster = model.get_booster() if hasattr(model, "get_booster") else model
            names, placeholder = booster.feature_names or (), "{}"
        case "catboost":
            names, placeholder = model.feature_names_, "{}"
        case _:
            names, placeholder = getattr(model, "feature_names_in_", ()), "Column_{}"
    named = any(name != placeholder.format(position) for position, name in enumerate(names))
    return list(map(str, names)) if named else None


def _refuse_unfitted(model: Any) -> None:
    from sklearn.base import BaseEstimator
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    if isinstance(model, type) or not hasattr(model, "predict"):
        raise InputError(
            f"A {type(model).__name__} is not a fitted model. Pass a scikit-learn estimator or pipeline, an "
            "XGBoost, LightGBM or CatBoost model, or a function of a frame."
        )
    unfitted = InputError(f"This {type(model).__name__} has not been fitted. Call its fit method first.")
    if library_of(model) == "catboost" and not model.is_fitted():
        raise unfitted
    if isinstance(model, BaseEstimator) and not hasattr(model, "feature_names_in_"):
        try:
            check_is_fitted(model)
        except NotFittedError:
            raise unfitted from None


def _column_for(name: str, available: Sequence[str]) -> str:
    """LightGBM stores a space as an underscore."""
    respelt = [column for column in available if column.replace(" ", "_") == name]
    return respelt[0] if len(respelt) == 1 else name
