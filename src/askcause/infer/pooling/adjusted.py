"""Adjustment for a discrete treatment, as it scores rows that were not drawn."""

from collections.abc import Hashable, Sequence

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.values import Arm
from askcause.data.rows import Rows
from askcause.fit import Fit
from askcause.infer.corrected import arm_weights
from askcause.infer.features import features_of
from askcause.infer.pooling.scoring import ByFold, Chances, Scoring
from askcause.infer.pooling.sums import Means
from askcause.infer.propensities import Propensities
from askcause.infer.sample import Sample

SHARE = "share"


class AdjustedScoring(Scoring):
    """A mean among all rows goes by its arm, and any other by `(among, level, side)`.

    With `Settings.impacts` it also has those among the treated, and `(SHARE, level)` of the rows.
    """

    def __init__(
        self, sample: Sample, arms: Sequence[Arm], outcome: Fit, assigned: Propensities, corrected: bool
    ) -> None:
        super().__init__(sample, arms)
        self._outcome, self._chances, self._corrected = ByFold.of(outcome), Chances(assigned), corrected
        self._codes, self._impacts = list(map(sample.codes, arms)), sample.settings.impacts

    def keys(self, arms: Sequence[Arm], among: str | None = None) -> list[Hashable]:
        among = among or self.estimand.among
        return list(arms) if among == "all" else [(among, arms[0], side) for side in (0, 1)]

    def means(self, rows: Rows, fold: int, group: Ints) -> Means:
        features = features_of(rows, self.covariates, self.estimand.treatments)
        predicted = [self._outcome(features.set_to(codes).values, fold) for codes in self._codes]
        received = [got.astype(float) for got in self.received(rows).values()]
        residual = self.residuals(rows, fold, np.select([got > 0 for got in received], predicted, np.nan))
        arrays = (received, *self._chances(rows, fold))
        means: dict[Hashable, list[tuple[Floats, Floats]]] = {}
        for among in [self.estimand.among, *["treated"] * self._impacts]:
            pairs = [(level, 0) for level in range(1, len(self.arms))]
            for places in [range(len(self.arms))] if among == "all" else pairs:
                population, weights = arm_weights(among, *([one[at] for at in places] for one in arrays))
                keys = self.keys([self.arms[at] for at in places], among)
                for key, at, weight in zip(keys, places, weights, strict=True):
                    means[key] = [(predicted[at], population), *[(residual, weight)] * self._corrected]
        for arm, got in zip(self.arms[1:], received[1:], strict=True) if self._impacts else ():
            means[SHARE, arm] = [(got, np.ones(len(rows)))]
        return means
