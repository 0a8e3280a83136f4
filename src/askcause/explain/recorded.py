"""The categories that a fitted model, or any step inside it, records from its training."""

import math
from collections.abc import Iterator
from typing import Any

import polars as pl

from askcause.explain.features import library_of

_VERBS = ("fit", "predict", "predict_proba")


def share_known(model: Any, name: str, cells: pl.Series) -> float:
    """The largest share of these cells that any one of the model's lists of categories holds."""
    filled = cells.rename("").drop_nulls()
    lists = [set(known) for column, known in _category_lists(model) if column in (name, None)]
    if not lists or filled.is_empty():
        return 0
    tally = filled.value_counts().rows()
    return float(max(sum(rows for cell, rows in tally if cell in known) for known in lists) / len(filled))


def blanks_are_nan(model: Any) -> bool:
    """Whether its encoders and imputers of text know a blank as NaN alone, and not as None or pandas' NA."""
    named = [
        one for _, known in _category_lists(model) if getattr(known, "dtype", None) == "O" for one in known
    ]
    named += [step.missing_values for step in _steps(model) if _imputes_text(step)]
    has_nan = any(isinstance(one, float) and math.isnan(one) for one in named)
    return has_nan and not any(one is None or type(one).__name__ == "NAType" for one in named)


def pandas_categories(model: Any) -> set[str]:
    """The columns that a booster inside the model took as pandas categories, less any step's prefix."""
    names: list[str] = []
    for step in _steps(model):
        if library_of(step) == "lightgbm" and getattr(step, "pandas_categorical", None):
            features = step.dump_model(num_iteration=1)["feature_infos"]
            names += [name for name, about in features.items() if about.get("values")]
        elif library_of(step) == "xgboost" and hasattr(step, "save_raw"):
            kinds = zip(step.feature_names or (), step.feature_types or (), strict=False)
            names += [name for name, kind in kinds if kind == "c"]
    return {*names, *(name.rpartition("__")[2] for name in names)}


def _category_lists(model: Any) -> Iterator[tuple[str | None, Any]]:
    """Each list with its column's name, which a step that was fitted on an array does not have."""
    for step in _steps(model):
        lists = vars(step).get("categories_", vars(step).get("pandas_categorical"))
        if isinstance(lists, list):
            yield from zip(vars(step).get("feature_names_in_", [None] * len(lists)), lists, strict=False)


def _imputes_text(step: Any) -> bool:
    return (
        hasattr(step, "missing_values") and getattr(getattr(step, "statistics_", None), "dtype", None) == "O"
    )


def _steps(model: Any) -> Iterator[Any]:
    """Every estimator and booster in a pipeline, an ensemble or a wrapper, at any depth."""
    waiting, seen = [model], set()
    while waiting:
        part = waiting.pop()
        if id(part) in seen or isinstance(part, type):
            continue
        seen.add(id(part))
        if isinstance(part, list | tuple):
            waiting += part
        elif hasattr(part, "__dict__") and any(hasattr(part, verb) for verb in _VERBS):
            yield part
            waiting += vars(part).values()
