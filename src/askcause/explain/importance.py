"""Permutation importance: how much worse a model predicts when one column is shuffled."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.core.progress import tracked
from askcause.explain.draws import draw_rows
from askcause.explain.predictor import Predictor, only


@dataclass(frozen=True, eq=False)
class Importance:
    """`rises` holds each column's rise in the mean squared error."""

    rises: Mapping[str, float]
    method: str


def permutation_importance(
    predictor: Predictor,
    frame: pl.DataFrame,
    target: Floats,
    weights: Floats | None = None,
    *,
    draws: int = 10_000,
    seed: int = 0,
) -> Importance:
    """`target` is the outcome on the predictor's scale: for a probability, 1 where the event happened."""
    # Shuffling counted rows would make rare values common, so they are first drawn by weight.
    drawn = draw_rows(np.ones(frame.height) if weights is None else weights, draws, seed)
    rows, truth = only(frame, predictor.columns)[drawn], target[drawn]
    shuffle = np.random.default_rng([seed, 1]).permutation(draws)

    def error(predicted: Floats) -> float:
        return float(np.mean((predicted - truth) ** 2))

    usual = predictor.predict(rows)
    rises = {
        name: error(predictor.predict_with(rows, rows[name][shuffle], usual)) - error(usual)
        for name in tracked(predictor.columns, "Shuffling columns")
    }
    method = (
        f"Importance is the rise in mean squared error when a column is shuffled, over {draws:,} drawn rows."
    )
    return Importance(rises, method)
