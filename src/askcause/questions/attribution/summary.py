"""The table of mean absolute shares, and the rows that the pictures show."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.core.notices import Notice
from askcause.core.words import counted, rounded
from askcause.data.rows import Rows
from askcause.explain import draw_rows
from askcause.questions.attribution.explainer import Explained, Explainer
from askcause.questions.attribution.summed import Summed

ROWS_DRAWN = 500
MOST_ROWS_SUMMED = 10_000
ROUGH = 0.15  # a row's error, as a share of the largest mean absolute share


def summarise(
    explainer: Explainer, rows: Rows, seed: int
) -> tuple[list[dict[str, Any]], Explained, list[str], list[Notice]]:
    """The table's rows, those to show, sentences on what was drawn, and a warning if that was too little."""
    frame, weight = _distinct(rows, list(explainer.variables))
    most = MOST_ROWS_SUMMED if isinstance(explainer.game, Summed) else ROWS_DRAWN
    drawn = len(weight) > most
    if drawn:
        frame, weight = frame[draw_rows(weight, most, seed)], np.ones(most)
    weight = weight / weight.sum()
    parts = explainer.explain(frame, len(weight))
    shares = parts.pop("total")
    sizes = np.einsum("r,grc->gc", weight, abs(shares))
    variance = _sampling_variance(sizes) + drawn * abs(shares[0]).var(axis=0) / most
    table = [
        {
            "edge" if credit.ends else "variable": credit.name,
            "estimate": float(sizes[0, column]),
            "std_error": float(np.sqrt(variance[column])),
            **{name: float((weight * abs(part[0, :, column])).sum()) for name, part in parts.items()},
            **(dict(zip(("cause", "effect"), credit.ends, strict=True)) if credit.ends else {}),
        }
        for column, credit in enumerate(explainer.credits)
    ]
    ranked = np.argsort(-sizes[0], kind="stable").tolist()
    # Rows that weigh the same are shown once each.
    even = np.ptp(weight) == 0 and 1 < len(weight) <= ROWS_DRAWN
    kept = np.arange(len(weight)) if even else draw_rows(weight, min(ROWS_DRAWN, rows.total), seed)
    explained = explainer.beside_values(shares[0, kept], frame[kept] if frame.width else frame)
    table = [table[column] | {"column": explained.shares.columns[column]} for column in ranked]
    over = f"{counted(most, 'row')} drawn at random" if drawn else "all rows"
    method = [
        f"The table averages over {over}; the beeswarm shows {counted(len(kept), 'row')} drawn from them."
    ]
    if row_error := np.sqrt(np.einsum("r,rc->c", weight, _sampling_variance(shares)).max()):
        method.append(
            f"Sampling leaves a single row's share a typical error of up to {rounded(row_error, 2)}."
        )
    rough = (
        f"So few draws are affordable that a single row's share may be off by {rounded(row_error, 2)}. "
        "Rely on the table's averages, or draw a graph with fewer variables and edges."
    )
    is_rough = row_error > ROUGH * sizes[0].max() > 0
    return table, explained, method, [Notice("rough_shares", rough)] if is_rough else []


def _distinct(rows: Rows, names: list[str]) -> tuple[pl.DataFrame, Floats]:
    """Each kind of row once, whatever its outcome and cluster."""
    if not names:
        return pl.DataFrame(), np.ones(1)
    merged = replace(rows, cluster=None).select(names)
    return merged.frame, merged.weight


def _sampling_variance(layers: Floats) -> Floats:
    """By the jackknife: each layer after the first leaves out one group of the background and its orders."""
    others = layers[1:]
    return np.asarray((len(others) - 1) * others.var(axis=0)) if len(others) else np.zeros(layers.shape[1:])
