"""The few columns of a wide table that predict the outcome. With the rest gone, a model can afford curves."""

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.fit import Fit
from askcause.fit.boosting import dataset, repeatable
from askcause.infer.uplift.evidence import Evidence

FEWEST_COLUMNS = 6
GROWTH = 1.6


def screened(evidence: Evidence) -> tuple[tuple[int, ...], Fit]:
    """The strongest columns, as many as lower the held-out loss, and their model of the outcome."""

    def fitted(columns: tuple[int, ...]) -> tuple[float, tuple[int, ...], Fit]:
        fit = evidence.outcome_model(columns, smooth=True)
        return float(fit.task.weight @ fit.residuals() ** 2), columns, fit

    width = len(evidence.covariates.categories)
    if width <= FEWEST_COLUMNS * GROWTH or evidence.settings.learner:
        return fitted(tuple(range(width)))[1:]
    # With a model for each arm, a column that only modifies the effect shows as plainly as any other.
    strength = np.sum([_gains(evidence, arm) for arm in evidence.received.T], axis=0)
    strongest = np.argsort(-strength, kind="stable").tolist()
    best = fitted(tuple(sorted(strongest[:FEWEST_COLUMNS])))
    while (size := len(best[1])) < width:
        wider = fitted(tuple(sorted(strongest[: round(size * GROWTH)])))
        if wider[0] >= best[0]:
            break
        best = wider
    return best[1:]


def _gains(evidence: Evidence, arm: Mask) -> Floats:
    """How much of the outcome in one arm a quick ensemble of trees explains by each column."""
    import lightgbm

    settings = {"learning_rate": 0.2, "num_leaves": 8, "min_sum_hessian_in_leaf": 10, "max_bin": 31}
    settings |= repeatable(evidence.settings.seed)
    outcome = (evidence.outcome[arm] - evidence.outcome.mean()) / (evidence.outcome.std() or 1)
    data = dataset(
        evidence.covariates.take(np.flatnonzero(arm)), outcome, settings, evidence.fitter.weight[arm]
    )
    return np.asarray(lightgbm.train(settings, data, 40).feature_importance("gain"), dtype=float)
