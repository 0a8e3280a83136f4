"""Held-out probabilities, rescaled to mean what they say."""

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit.task import logistic

PULL_TO_UNCHANGED = 1.0


def calibrated(probability: Floats, happened: Floats, weight: Floats) -> Floats:
    """Platt scaling: a logistic regression of what happened on the predicted log-odds.

    The slope is kept from falling below 0, where it would turn the noise of the folds into a signal.
    """
    bounded = np.clip(probability, 1e-6, 1 - 1e-6)
    log_odds = np.log(bounded / (1 - bounded))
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
        return np.full(len(probability), np.average(happened, weights=weight))
    return logistic(line @ matrix)
