"""SHAP values: the model's own TreeSHAP if it has one, else walks through the columns in random orders."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Ints
from askcause.core.progress import tracked
from askcause.explain.draws import draw_rows
from askcause.explain.encoding import ranks
from askcause.explain.predictor import BATCH_ROWS, Predictor, Scale, model_errors, only
from askcause.explain.walks import gains, with_reverses

_STEPS = 400_000  # the predictions to spend, unless that leaves fewer than the least number of walks
_LEAST_WALKS, _MOST_WALKS = 32, 500
_POOL_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class ShapValues:
    """`base + shares[row].sum()` is the row's prediction on `scale`. `shares` follows `columns`."""

    columns: tuple[str, ...]
    shares: Floats
    base: float
    scale: Scale
    method: str

    def sizes(self, weights: Floats | None = None) -> Mapping[str, float]:
        """Each column's mean absolute share: the bars of a SHAP summary."""
        means = np.average(abs(self.shares), axis=0, weights=weights)
        return dict(zip(self.columns, means.tolist(), strict=True))


def shap_values(
    predictor: Predictor,
    rows: pl.DataFrame,
    background: pl.DataFrame | None = None,
    weights: Floats | None = None,
    *,
    seed: int = 0,
) -> ShapValues:
    """Explain each of `rows`.

    TreeSHAP sets them against the rows that the model was trained on. Any other model's are set against
    `background` (by default `rows`), of which `weights` are the weights.
    """
    rows = only(rows, predictor.columns)
    others = rows if background is None else only(background, predictor.columns)
    return _tree_shap(predictor, rows) or _walked_shap(predictor, rows, others, weights, seed)


def _tree_shap(predictor: Predictor, rows: pl.DataFrame) -> ShapValues | None:
    """The scale is the one on which the shares add up to the prediction. None if there is no such scale."""
    from scipy.special import expit

    if predictor.connection.tree_shap is None:
        return None
    with model_errors():
        parts = np.asarray(predictor.connection.tree_shap(rows), np.float64)
    total, predicted = parts.sum(axis=1), predictor.predict(rows)
    readings: list[tuple[Scale, int, Floats]] = [
        (predictor.scale, 1, total),
        ("log-odds", 1, expit(total)),
        ("log-odds", -1, expit(-total)),
        ("log", 1, np.exp(np.minimum(total, 700))),
    ]
    for scale, sign, implied in readings:
        if abs(implied - predicted).max() <= 1e-4 * abs(predicted).max():  # XGBoost sums in single precision
            method = "SHAP values are the model's own TreeSHAP."
            return ShapValues(
                predictor.columns, sign * parts[:, :-1], float(sign * parts[0, -1]), scale, method
            )
    return None


def _walked_shap(
    predictor: Predictor, rows: pl.DataFrame, others: pl.DataFrame, weights: Floats | None, seed: int
) -> ShapValues:
    """A walk turns a background row into the explained one, column by column, and credits each change."""
    walks = int(np.clip(_STEPS // (rows.height * rows.width), _LEAST_WALKS, _MOST_WALKS)) // 2 * 2
    starts = _spread_rows(predictor, others, weights, walks, seed)
    # Columns take their turns by name, so that their order in the table does not matter.
    turns = np.random.default_rng([seed, 1]).random((walks // 2, rows.width)).argsort(axis=1)
    turns = turns[:, np.argsort(np.argsort(rows.columns))]
    orders = with_reverses(turns.argsort()).reshape(walks, rows.width)
    at_start = predictor.predict(starts)
    batches = list(rows.iter_slices(max(1, BATCH_ROWS // (walks * rows.width))))
    shares = [_walk(predictor, batch, starts, at_start, orders) for batch in tracked(batches, "SHAP values")]
    method = (
        f"SHAP values are estimated from {walks} background rows, each with its own order of the columns."
    )
    return ShapValues(predictor.columns, np.vstack(shares), float(at_start.mean()), predictor.scale, method)


def _spread_rows(
    predictor: Predictor, frame: pl.DataFrame, weights: Floats | None, size: int, seed: int
) -> pl.DataFrame:
    """A few rows, spread evenly over the predictions, so that their mean is near that of all."""
    pool = frame[draw_rows(np.ones(frame.height) if weights is None else weights, _POOL_ROWS, seed)]
    return pool[
        np.argsort(predictor.predict(pool), kind="stable")[draw_rows(np.ones(_POOL_ROWS), size, seed)]
    ]


def _walk(
    predictor: Predictor, rows: pl.DataFrame, starts: pl.DataFrame, at_start: Floats, orders: Ints
) -> Floats:
    """`orders[walk, step]` is the column that changes."""
    both = pl.concat([starts, rows], how="vertical_relaxed")
    codes = np.column_stack([ranks(column) for column in both])
    # A step that swaps a value for the same one needs no prediction.
    row, walk, step = np.nonzero(
        np.take_along_axis(codes[starts.height :, None] != codes[: starts.height], orders[None], axis=2)
    )
    sources = np.where(orders.argsort()[walk] <= step[:, None], starts.height + row[:, None], walk[:, None])
    after = predictor.predict(pl.DataFrame([column[sources[:, i]] for i, column in enumerate(both)]))
    changes = gains(after, np.tile(at_start, rows.height), row * starts.height + walk)
    shares = np.zeros(rows.shape)
    np.add.at(shares, (row, orders[walk, step]), changes)
    return shares / starts.height
