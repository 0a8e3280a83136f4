"""The value at which a response is highest or lowest, and the values that the table cannot tell from it.

A value is ruled out where another beats it by more than the luckiest of its rivals would by chance (Hsu's
comparisons with the best). So the truly best is ruled out no more often than the confidence allows.
"""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.infer.intervals import Estimate, quantile, standard_error
from askcause.report.result import Row

Goal: TypeAlias = Literal["highest", "lowest"]

SIGNS: dict[Goal, int] = {"highest": 1, "lowest": -1}
DRAWS = 4_000


def extremes(
    rows: Sequence[Row], means: Sequence[Estimate] | None, confidence: float, *, of_doses: bool
) -> list[dict[str, Any]]:
    """For each goal, a record on one group's `rows`. Without `means`, those are exact.

    Each record names rows by their place among these.
    """
    values = np.array([row["estimate"] for row in rows])
    known = np.array([row["conf_low"] is not None for row in rows])
    # A dose without an interval lies beyond the table, where the curve is a guess.
    eligible = known if of_doses and known.any() else np.ones(len(rows), dtype=bool)
    margins, alone = np.full((len(rows),) * 2, np.inf), np.full(len(rows), np.inf)
    if means is None:
        margins[:], alone[:] = 1e-12 * np.abs(values).max(), 0
    elif known.any():
        margins[np.ix_(known, known)], alone[known] = _margins(np.array(means)[known].tolist(), confidence)
    records = []
    for goal, sign in SIGNS.items():
        merit = np.where(eligible, sign * values, -np.inf)
        rivals = eligible & ~(merit > sign * values[:, None] + margins).any(axis=1)
        ends = sorted(sign * float((sign * values + side * alone)[eligible].max()) for side in (-1, 1))
        low, high = ends if np.isfinite(ends).all() else (None, None)
        record = {"goal": goal, "best": int(merit.argmax()), "conf_low": low, "conf_high": high}
        below, above = _neighbours(rivals, eligible) if of_doses else (None, None)
        records.append(record | {"rivals": np.flatnonzero(rivals).tolist(), "below": below, "above": above})
    return records


def _neighbours(rivals: Mask, eligible: Mask) -> list[int | None]:
    """The nearest doses that are ruled out on either side. A peak may lie anywhere between two doses."""
    places = np.flatnonzero(rivals)
    beside = (int(places[0]) - 1, int(places[-1]) + 1)
    return [place if 0 <= place < len(rivals) and eligible[place] else None for place in beside]


def _margins(means: Sequence[Estimate], confidence: float) -> tuple[Floats, Floats]:
    """By how much each mean may trail each other by chance; and how far all may lie from their truths."""
    errors, freedoms = zip(*map(standard_error, means), strict=True)
    covariance = _correlation(means) * np.outer(errors, errors)
    variance = np.diag(covariance)
    apart = np.sqrt(
        np.maximum(variance + variance[:, None] - 2 * covariance, 1e-12 * variance.max() + 1e-300)
    )
    noise = np.random.default_rng(0).multivariate_normal(
        np.zeros(len(means)), covariance, DRAWS, check_valid="ignore", method="eigh"
    )
    luckiest = [((noise - noise[:, [at]]) / row).max(axis=1) for at, row in enumerate(apart)]
    farthest = np.abs(noise / np.sqrt(variance + 1e-300)).max(axis=1)
    # Two-sided, so that with two values the best is clear just when their effect's interval excludes 0.
    level = 0.5 + confidence / 2
    widened = quantile(level, max(min(freedoms), 1)) / quantile(level, np.inf)
    return (
        widened * np.quantile(luckiest, level, axis=1)[:, None] * apart,
        widened * np.quantile(farthest, confidence) * np.sqrt(variance),
    )


def _correlation(means: Sequence[Estimate]) -> Floats:
    rows, influences = means[0].rows, np.array([one.influence for one in means])
    if rows.cluster is None:
        units = influences * np.sqrt(rows.weight_squares)
    else:
        units = np.array([np.bincount(rows.cluster, rows.weight * one) for one in influences])
    products = units @ units.T
    lengths = np.sqrt(np.diag(products)) + 1e-150
    return np.asarray(products / lengths / lengths[:, None])
