"""The model that an analyst would usually fit: early-stopped LightGBM on every column given."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.data.columns import Column, encode
from askcause.explain.predictor import Connection, Predictor
from askcause.fit.boosting import repeatable
from askcause.fit.forest import Forest
from askcause.fit.task import logistic

_HELD_OUT = 0.2
_MOST_ROUNDS, _PATIENCE = 500, 20


def usual_model(
    frame: pl.DataFrame,
    columns: Iterable[Column],
    target: Floats,
    weights: Floats | None = None,
    seed: int = 0,
    *,
    counts: Floats | None = None,
) -> Predictor:
    """A classifier if `target` is all 0 and 1, else a regression.

    `weights` say how many rows each stands for. If they are survey weights, `counts` says that.
    """
    columns = sorted(columns, key=lambda column: column.name)
    if not columns or np.ptp(target) == 0:
        raise InputError("A model needs an outcome that varies and at least one other column to learn from.")
    weights = np.ones(frame.height) if weights is None else weights
    counts = weights if counts is None else counts
    binary = bool(np.isin(target, (0, 1)).all())
    categorical = [position for position, column in enumerate(columns) if column.categories]
    # Rounding breaks ties between splits, so the trees are grown on one coding whichever value is the event.
    shift, sign = (1, -1) if binary and target[0] else (0, 1)
    booster = _fit(encode(frame, columns), categorical, shift + sign * target, weights, counts, binary, seed)
    forest = Forest.of(booster)

    def outputs(rows: pl.DataFrame) -> Floats:
        sums = forest.sums(encode(rows, columns))
        return logistic(sign * sums) if binary else sums

    connection = Connection(
        outputs=outputs,
        tree_shap=lambda rows: (
            sign * booster.predict(encode(rows, columns), pred_contrib=True, num_threads=1)
        ),
    )
    names = tuple(column.name for column in columns)
    return Predictor("LightGBM model", names, "probability" if binary else "outcome", connection)


def _fit(
    matrix: Floats,
    categorical: Sequence[int],
    target: Floats,
    weights: Floats,
    counts: Floats,
    binary: bool,
    seed: int,
) -> Any:
    """Choose the number of rounds on a held-out part of each count, then fit that many on everything."""
    import lightgbm

    weights = weights * (counts.sum() / weights.sum())
    whole = np.ceil(counts).astype(np.int64)
    held = np.random.default_rng(seed).binomial(whole, _HELD_OUT) / np.maximum(whole, 1)
    settings = _settings(target, weights, binary, seed)

    def part(share: Floats, reference: Any = None) -> Any:
        kept = share > 0
        return lightgbm.Dataset(
            matrix[kept],
            target[kept],
            reference,
            (weights * share)[kept],
            categorical_feature=list(categorical),
        )

    if not held.any() or (held == 1).all():
        raise InputError(
            f"{counts.sum():.0f} rows are too few to fit a model and check it. Use a larger table."
        )
    training = part(1 - held)
    stop = lightgbm.early_stopping(_PATIENCE, verbose=False)
    trial = lightgbm.train(settings, training, _MOST_ROUNDS, [part(held, training)], callbacks=[stop])
    return lightgbm.train(settings, part(np.ones(len(held))), trial.best_iteration)


def _settings(target: Floats, weights: Floats, binary: bool, seed: int) -> dict[str, Any]:
    """LightGBM's defaults, with its limits on rows restated for rows that each stand for many."""
    rate = float(np.average(target, weights=weights))
    distinct_share = len(weights) / float(weights.sum())
    return repeatable(seed) | {
        "objective": "binary" if binary else "regression",
        "min_data_in_leaf": 0,
        "min_data_in_bin": 1,
        "min_sum_hessian_in_leaf": 20 * (rate * (1 - rate) if binary else 1),
        "min_data_per_group": max(1, round(100 * distinct_share)),
        "cat_smooth": 10 * distinct_share,
    }
