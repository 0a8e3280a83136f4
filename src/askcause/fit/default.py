"""The default learner where cells are thin: a penalised linear model, corrected by boosted trees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.basis import WAVES, choose_terms, coarser, shapes_of, tamed
from askcause.fit.boosting import boost
from askcause.fit.linear import Linear, fit_linear, most_columns
from askcause.fit.products import WAVES_IN_A_PRODUCT
from askcause.fit.task import Fold, Task, evenly, logistic
from askcause.fit.threads import side_by_side

if TYPE_CHECKING:
    from lightgbm import Booster

DESCRIPTION = "a penalised linear model with curves, steps and products, corrected by early-stopped LightGBM"
MOST_LINEAR_ROWS = 250_000
HUGE_TABLE = 2_000_000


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
    shift, scale, standard = 0.0, 1.0, task
    if not task.binary:
        shift = float(np.average(task.target, weights=task.weight))
        scale = float(np.sqrt(np.average((task.target - shift) ** 2, weights=task.weight))) or 1.0
        standard = replace(task, target=(task.target - shift) / scale)
    spaced = _spaced(task, np.arange(len(task.target)), task.weight)
    shapes = list(shapes_of(spaced.features, spaced.weight, WAVES))
    terms = choose_terms(shapes, task.features.treatments, most_columns(len(spaced.target)))
    if task.binary:  # log-odds that run on along a long tail give chances near 0, and so huge weights
        terms = tuple(term.mapped(tamed) for term in terms)
    factors = [coarser(tamed(shape), WAVES_IN_A_PRODUCT) for shape in shapes]

    def linear_part(fold: Fold) -> tuple[Linear, Floats]:
        linear = fit_linear(_spaced(standard, *fold.training(task.weight)), terms, factors)
        return linear, linear.score(task.features.values)

    # Beside a huge table there is memory for only one design matrix at a time.
    parts = map(linear_part, folds) if len(task.target) > HUGE_TABLE else side_by_side(linear_part, folds)
    linears, starts = zip(*parts, strict=True)
    trees = boost(standard, folds, starts)
    return [Boosted(*parts, task.binary, shift, scale) for parts in zip(linears, trees, strict=True)]


def _spaced(task: Task, rows: Ints, weight: Floats) -> Task:
    """The task on as many of `rows` as the linear model takes."""
    kept = evenly(len(rows), MOST_LINEAR_ROWS)
    return task.on(rows[kept], weight[kept])
