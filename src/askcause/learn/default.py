"""The default learner where cells are thin: a penalised linear model, corrected by boosted trees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from askcause.kinds import Floats
from askcause.learn.basis import choose_terms, design
from askcause.learn.boosting import boost
from askcause.learn.linear import Linear, fit_linear
from askcause.learn.task import Fold, Task, logistic
from askcause.learn.threads import side_by_side

if TYPE_CHECKING:
    from lightgbm import Booster

DESCRIPTION = "a penalised linear model with curves, corrected by early-stopped LightGBM"

MOST_COLUMNS = 400
MOST_MULTIPLICATIONS = 1.5e9


@dataclass(frozen=True, eq=False)
class Boosted:
    """`shift + scale * (linear + trees)` is the mean or, for a binary target, the log-odds."""

    linear: Linear
    trees: "Booster | None"
    binary: bool
    shift: float
    scale: float

    def predict(self, values: Floats) -> Floats:
        scores = self.linear.score(values)
        if self.trees is not None:
            scores += np.asarray(self.trees.predict(values, raw_score=True, num_threads=1))
        scores = self.shift + self.scale * scores
        return logistic(scores) if self.binary else scores


def fit_default(task: Task, folds: Sequence[Fold]) -> list[Boosted]:
    """One model for each fold, fitted without it."""
    shift, scale = 0.0, 1.0
    if not task.binary:
        shift = float(np.average(task.target, weights=task.weight))
        scale = float(np.sqrt(np.average((task.target - shift) ** 2, weights=task.weight))) or 1.0
    standard = replace(task, target=(task.target - shift) / scale)
    most_columns = min(MOST_COLUMNS, int(np.sqrt(MOST_MULTIPLICATIONS / len(task.target))))
    terms = choose_terms(task.features, task.weight, most_columns)
    matrix = design(terms, task.features.values)

    def linear_part(fold: Fold) -> Linear:
        rows, weight = fold.training(task.weight)
        return fit_linear(terms, matrix.take(rows, axis=1), standard.target[rows], weight, task.binary)

    linears = side_by_side(linear_part, folds)
    trees = boost(standard, folds, [linear.coefficients @ matrix for linear in linears])
    return [Boosted(*parts, task.binary, shift, scale) for parts in zip(linears, trees, strict=True)]
