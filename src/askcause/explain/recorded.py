"""The categories that a fitted model, or any step inside it, records from its training."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from askcause.explain.features import library_of

_VERBS = ("fit", "predict", "predict_proba")


def share_known(model: Any, name: str, cells: pl.Series) -> float:
    """The largest share of these cells that any one of the model's lists of categories holds."""
    filled = cells.rename("").drop_nulls()
    tally = filled.value_counts().rows()
    lists = (set(known) for column, known in _category_lists(model) if column in (name, None))
    return max((sum(rows for cell, rows in tally if cell in known) for known in lists), default=0) / (
        len(filled) or 1
    )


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
