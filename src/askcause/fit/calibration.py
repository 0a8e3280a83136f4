"""Held-out probabilities, rescaled to mean what they say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit.task import Model, logistic

PULL_TO_UNCHANGED = 1.0


@dataclass(frozen=True)
class Calibration:
    """A line in the log-odds."""

    intercept: float
    slope: float

    def __call__(self, probability: Floats) -> Floats:
        return logistic(self.intercept + self.slope * _log_odds(probability))


@dataclass(frozen=True, eq=False)
class Calibrated:
    model: Model
    calibration: Calibration

    def predict(self, values: Floats) -> Floats:
        return self.calibration(self.model.predict(values))


@dataclass(frozen=True, eq=False)
class InTurn:
    """The chance of none of the `earlier` events, and then of this one: by its `own` model, or surely."""

    earlier: Sequence[Model]
    own: Model | None

    def predict(self, values: Floats) -> Floats:
        chance = self.own.predict(values) if self.own else np.ones(len(values))
        for model in self.earlier:
            chance = chance * (1 - model.predict(values))
        return chance


def calibrate(probability: Floats, happened: Floats, weight: Floats) -> Calibration:
    """Platt scaling: a logistic regression of what happened on the predicted log-odds.

    The slope is kept from falling below 0, where it would turn the noise of the folds into a signal.
    """
    log_odds = _log_odds(probability)
    centre = np.average(log_odds, weights=weight)
    matrix = np.stack([np.ones(len(probability)), log_odds - centre])
    unchanged = np.array([centre, 1.0])
    line = unchanged.copy()
    for _ in range(25):
        fitted = logistic(line @ matrix)
        slope = matrix @ (weight * (happened - fitted)) - PULL_TO_UNCHANGED * (line - unchanged)
        curvature = (matrix * (weight * fitted * (1 - fitted))) @ matrix.T + PULL_TO_UNCHANGED * np.eye(2)
        step = np.linalg.solve(curvature, slope)
        line += step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    if line[1] < 0:
        return Calibration(float(_log_odds(np.asarray(np.average(happened, weights=weight)))), 0.0)
    return Calibration(line[0] - line[1] * centre, line[1])


def _log_odds(probability: Floats) -> Floats:
    bounded = np.clip(probability, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(bounded / (1 - bounded)))
