"""What treating by predicted uplift gains, at any cost, from a summary that holds no row of the table."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Mask
from askcause.infer.decision.payoffs import Expected, Payoffs
from askcause.infer.intervals import Interval, around, mean, standard_error
from askcause.infer.uplift.ranking import Ranking
from askcause.infer.uplift.rules import Bins, describe, joined
from askcause.infer.weighted import quantiles

STEPS = 100


def thresholds(ranking: Ranking) -> pl.DataFrame:
    """The ranked rows in steps of predicted uplift, with totals for those `above` each and for the rest.

    A gain is `value * effect - cost * share`, so its variance follows from those two's covariance.
    """
    rows, predicted = ranking.rows, ranking.predicted
    tops = np.unique(predicted)
    if len(tops) > STEPS:
        tops = np.unique(quantiles(predicted, rows.weight, np.arange(1, STEPS + 1) / STEPS))
    step = np.minimum(tops.searchsorted(predicted), len(tops) - 1)
    middles = np.bincount(step, rows.weight * predicted) / np.bincount(step, rows.weight)
    return pl.DataFrame(
        {"predicted": middle, "above": above, **_totals(ranking, (step > position) == above)}
        for position, middle in enumerate([-math.inf, *middles.tolist()], -1)
        for above in (True, False)
    )


def _totals(ranking: Ranking, chosen: Mask) -> dict[str, float]:
    # Scaled alike, or the smaller variance would be lost in the sum's.
    scale = float(np.abs(ranking.scores).mean()) or 1.0
    effect, share = (mean(np.where(chosen, each, 0.0), ranking.rows) for each in (ranking.scores, scale))
    (error, freedom), (share_error, _), (sum_error, _) = map(standard_error, (effect, share, effect + share))
    effect_variance, share_variance, sum_variance = (
        (each or 0) ** 2 for each in (error, share_error, sum_error)
    )
    return {
        "effect": effect.value,
        "share": share.value / scale,
        "effect_variance": effect_variance,
        "share_variance": share_variance / scale**2,
        "covariance": (sum_variance - effect_variance - share_variance) / 2 / scale,
        "freedom": float(freedom),
    }


@dataclass(frozen=True)
class Stakes:
    """Treating one row has a `cost`, and one more unit of its outcome has a `value`."""

    cost: float
    value: float

    def should_treat(self, uplift: Floats) -> Mask:
        payoffs = Payoffs(np.array([[self.value, self.value]]), np.array([[0, self.cost]]))
        worth = payoffs.worth(Expected.of_effects(uplift[:, None]), np.empty((len(uplift), 0)))
        return np.asarray(worth.argmax(axis=1) == 1)

    def gains(self, steps: pl.DataFrame, share: float, confidence: float) -> pl.DataFrame:
        """The gain for each row of the table over treating none and all, from `thresholds`.

        A policy that treats a `share` of 0 or 1 is itself one of those two, whatever earlier folds chose.
        """
        threshold, treats_above = self.cost / self.value, self.value > 0
        if share in (0, 1):
            threshold, treats_above = -math.inf, share == 1
        step = steps.filter(pl.col("predicted") <= threshold).tail(2)
        treated, spared = step.sort("above", descending=treats_above).to_dicts()
        return pl.DataFrame(
            [
                {"against": "treating none", **self._gain(treated, 1, confidence)},
                {"against": "treating all", **self._gain(spared, -1, confidence)},
            ]
        )

    def _gain(self, totals: dict[str, Any], sign: int, confidence: float) -> Interval:
        gain = sign * (self.value * totals["effect"] - self.cost * totals["share"]) + 0.0
        variance = (
            self.value**2 * totals["effect_variance"]
            + self.cost**2 * totals["share_variance"]
            - 2 * self.value * self.cost * totals["covariance"]
        )
        return around(gain, math.sqrt(max(variance, 0)), totals["freedom"], confidence)

    def rules(self, segments: pl.DataFrame, binned: pl.DataFrame) -> tuple[list[str], float, float]:
        """The widest segments worth treating, the share that the model treats, and where the two agree."""
        nodes = segments.to_dicts()
        verdicts: list[set[bool]] = [set() for _ in nodes]
        treated = agreed = 0.0
        for position, node in reversed(list(enumerate(nodes))):
            if not verdicts[position]:
                inside = float(self.should_treat(np.array(node["spread"])).mean())
                verdicts[position].add(inside > 0.5)
                treated += node["share"] * inside
                agreed += node["share"] * max(inside, 1 - inside)
            if node["parent"] is not None:
                verdicts[node["parent"]] |= verdicts[position]
        chosen = [
            node
            for node, verdict in zip(nodes, verdicts, strict=True)
            if verdict == {True} and (node["parent"] is None or verdicts[node["parent"]] != {True})
        ]
        chosen.sort(key=lambda node: -self.value * node["uplift"])
        bins = [Bins(**column) for column in binned.to_dicts()]
        rules = [{column: frozenset(allowed) for column, *allowed in node["allowed"]} for node in chosen]
        told = [f"where {describe(rule, bins)}" if rule else "every row" for rule in joined(rules, bins)]
        return told, round(treated, 9), round(agreed, 9)
