"""The default learner where cells are thin: a penalised linear model, corrected by boosted trees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askcause.core.kinds import Floats
from askcause.core.tasks import as_tasks
from askcause.fit.basis import WAVES, Basis, choose_terms, coarser, groups_of, shapes_of, tamed
from askcause.fit.boosting import boost
from askcause.fit.forest import Forest
from askcause.fit.linear import Linear, fit_linear, most_columns
from askcause.fit.products import WAVES_IN_A_PRODUCT
from askcause.fit.task import Fold, Task, evenly, logistic
from askcause.fit.threads import side_by_side

DESCRIPTION = "a penalised linear model with curves and products, corrected by early-stopped LightGBM"
MOST_LINEAR_ROWS = 250_000
HUGE_TABLE = 2_000_000


@dataclass(frozen=True, eq=False)
class Boosted:
    """`shift + scale * (linear + forest)` is the mean or, for a binary target, the log-odds."""

    linear: Linear
    forest: Forest | None
    binary: bool
    shift: float
    scale: float

    def predict(self, values: Floats) -> Floats:
        scores = self.linear.score(values)
        if self.forest is not None:
            scores += self.forest.sums(values)
        scores = self.shift + self.scale * scores
        return logistic(scores) if self.binary else scores


def fit_default(task: Task, folds: Sequence[Fold]) -> list[Boosted]:
    """One model for each fold, fitted without it."""
    if task.features.treatments and groups_of(task.features):
        # A small group's intercept is unbiased on the scale of probabilities, and not on that of log-odds.
        task = replace(task, binary=False)
    shift, scale, standard = _standardised(task)
    spaced = evenly(len(task.target), MOST_LINEAR_ROWS)
    shapes = list(shapes_of(task.features.take(spaced), task.weight[spaced], WAVES))
    terms = choose_terms(shapes, task.features.treatments, most_columns(len(spaced)))
    if task.binary:  # log-odds that run on along a long tail give propensities near 0, and so huge weights
        terms = tuple(term.mapped(tamed) for term in terms)
    factors = [coarser(tamed(shape), WAVES_IN_A_PRODUCT) for shape in shapes]
    basis = Basis(task.features.values, np.float32)  # twice as fast, in half the memory

    def linear_part(fold: Fold) -> tuple[Linear, Floats]:
        rows, weight = fold.training(task.weight)
        kept = evenly(len(rows), MOST_LINEAR_ROWS)
        part, target = basis.take(rows[kept]), standard.target[rows[kept]]
        features = replace(task.features, values=part.values)
        linear = fit_linear(
            replace(task, features=features, target=target, weight=weight[kept]), part, terms, factors
        )
        return linear, linear.score(basis.values, basis)

    # Beside a huge table there is memory for only one design matrix at a time.
    here = map if len(task.target) > HUGE_TABLE else side_by_side
    linears, starts = zip(*as_tasks(linear_part, folds, here=here), strict=True)
    basis = Basis(basis.values)  # frees the waves
    [forests] = as_tasks(boost, [standard], [folds], [starts])
    return [Boosted(*parts, task.binary, shift, scale) for parts in zip(linears, forests, strict=True)]


def _standardised(task: Task) -> tuple[float, float, Task]:
    """The shift and scale that undo it. Two values are ordered by the first row, so their coding is moot."""
    if task.binary:
        flipped = task.target[np.argmax(task.weight > 0)] == 1
        return (0.0, -1.0, replace(task, target=1 - task.target)) if flipped else (0.0, 1.0, task)
    shift = float(np.average(task.target, weights=task.weight))
    scale = float(np.sqrt(np.average((task.target - shift) ** 2, weights=task.weight))) or 1.0
    return shift, scale, replace(task, target=(task.target - shift) / scale)
