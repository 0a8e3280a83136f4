"""Which actions rows like each one have had often enough to be given them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.fit import Model
from askcause.fit.crossfit import predict_together
from askcause.infer.overlap import LEAST_PROPENSITY, LEAST_SHARE_OF_USUAL_PROPENSITY, SURPRISING_ABSENCE
from askcause.infer.uplift.evidence import Evidence
from askcause.infer.uplift.model import once_for_equals


@dataclass(frozen=True, eq=False)
class Restriction:
    """Where one `action` is withheld.

    Attributes:
        models: Its chance given the context, which must reach `least`.
        absent: Values, as (column, code), whose rows hardly had it. A smooth model can overlook a small one.
    """

    action: int
    least: float
    models: tuple[Model, ...]
    absent: tuple[tuple[int, float], ...]

    def allows(self, context: Floats) -> Mask:
        allowed = np.ones(len(context), dtype=bool)
        if self.models:
            chance = once_for_equals(partial(predict_together, self.models), context, range(context.shape[1]))
            allowed &= chance >= self.least
        for column, code in self.absent:
            allowed &= context[:, column] != code
        return allowed


def least_chances(evidence: Evidence) -> Floats:
    """For each action, the chance below which rows hardly ever have it."""
    usual = np.average(evidence.received, axis=0, weights=evidence.rows.weight)
    return np.asarray(np.minimum(LEAST_PROPENSITY, LEAST_SHARE_OF_USUAL_PROPENSITY * usual))


def restrictions_of(evidence: Evidence, discrete: list[int]) -> tuple[Restriction, ...]:
    """`discrete` are columns of the context. An action that no row is unlikely to get needs no model."""
    features, count, found = evidence.features(evidence.context), evidence.rows.independent, []
    for action, least in enumerate(least_chances(evidence).tolist() if evidence.context else ()):
        had = evidence.received[:, action]
        absent = []
        for column in discrete:
            codes, stratum = np.unique(features.values[:, column], return_inverse=True)
            size, served = np.bincount(stratum, count), np.bincount(stratum, count * had)
            lacking = (served < least * size) & (size * served.sum() / size.sum() >= SURPRISING_ABSENCE)
            absent += [(column, code) for code in codes[lacking & ~np.isnan(codes)].tolist()]
        unlikely = (evidence.propensity[:, action] < least).any()
        models = tuple(evidence.fitter.fit(features, had.astype(float)).models) if unlikely else ()
        if models or absent:
            found.append(Restriction(action, least, models, tuple(absent)))
    return tuple(found)
