"""The arrays that an uplift is learnt from, and fits to them that can be compared on held-out rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askcause.estimate.sample import Settings
from askcause.kinds import Floats, Ints, Mask
from askcause.learn import Features, Fit
from askcause.learn.cells import fit_cell_means
from askcause.learn.default import fit_default
from askcause.learn.folds import split
from askcause.learn.task import Fold, Task
from askcause.learn.threads import one_blas_thread
from askcause.table.rows import Rows

FEWEST_TO_LEARN_FROM = 4


def deal(rows: Rows, folds: int, seed: int | tuple[int, ...]) -> list[Fold]:
    """Random folds. A counted row with uneven weights is dealt as the fewer equal rows that it is worth."""
    worth = np.maximum(np.rint(rows.weight**2 / rows.weight_squares), 1)
    return split(worth, rows.cluster, folds, np.random.default_rng(seed))


def portion(rows: Rows, members: Ints, share: Floats) -> Rows:
    """That share of each of those counted rows."""
    taken = rows.take(members)
    return replace(
        taken,
        count=taken.count * share,
        weight=taken.weight * share,
        weight_squares=taken.weight_squares * share,
    )


@dataclass(frozen=True, eq=False)
class Evidence:
    """Counted rows, of which some had the level, some the baseline, and some perhaps neither.

    Attributes:
        context: The columns of `covariates` that the uplift may depend on.
        chance: The probability of the level, given that a row has one of the two.
        reweighting: One over the probability of the row's own arm: negative at the baseline, 0 at neither.
    """

    rows: Rows
    covariates: Features
    context: tuple[int, ...]
    outcome: Floats
    treated: Mask
    untreated: Mask
    chance: Floats
    reweighting: Floats
    settings: Settings
    fold_count: int

    @property
    def context_is_valid(self) -> bool:
        return len(self.context) == len(self.covariates.categories)

    @property
    def compared(self) -> Mask:
        return self.treated | self.untreated

    @cached_property
    def weight(self) -> Floats:
        """The rows' weights, on the scale of the number of equal rows that they are worth."""
        weight = self.rows.weight
        return weight * float(weight.sum() / self.rows.weight_squares.sum())

    @cached_property
    def folds(self) -> list[Fold]:
        return [fold for fold in deal(self.rows, self.fold_count, self.settings.seed) if len(fold.rows)]

    @property
    def is_enough(self) -> bool:
        """Whether every fold leaves some rows of both arms to learn from."""
        return all(
            fold.training(self.rows.count * arm)[1].sum() >= FEWEST_TO_LEARN_FROM
            for fold in self.folds
            for arm in (self.treated, self.untreated)
        )

    def part(self, share: Floats, fold_count: int) -> "Evidence":
        """That share of each row."""
        kept = np.flatnonzero(share > 0)
        return Evidence(
            portion(self.rows, kept, share[kept]),
            replace(self.covariates, values=np.asfortranarray(self.covariates.values[kept])),
            self.context,
            self.outcome[kept],
            self.treated[kept],
            self.untreated[kept],
            self.chance[kept],
            self.reweighting[kept],
            self.settings,
            fold_count,
        )

    def features(self, columns: tuple[int, ...], *, with_treatment: bool = False) -> Features:
        values = self.covariates.values[:, columns]
        categories = tuple(self.covariates.categories[column] for column in columns)
        if not with_treatment:
            return Features(values, categories)
        return Features(np.asfortranarray(np.insert(values, 0, self.treated, axis=1)), (0, *categories), 1)

    def smooth(self, features: Features, target: Floats, weight: Floats | Mask) -> Fit:
        """The learner's fit, even where cells are well filled: their means would see each row's noise."""
        task, learner = self._task(features, target, weight), self.settings.learner
        with one_blas_thread():
            models = learner.fit(task, self.folds) if learner else fit_default(task, self.folds)
        return Fit(task, models, self.folds)

    def cells(self, features: Features, target: Floats, weight: Floats | Mask) -> Fit | None:
        """Cell means for each fold, made without it; None unless every cell is well filled."""
        task, models = self._task(features, target, weight), []
        for fold in self.folds:
            left = np.ones(len(target))
            left[fold.rows] -= fold.share
            without = replace(task, weight=task.weight * left)
            if not (means := fit_cell_means(without, self.rows.count * left, self.rows.cluster)):
                return None
            models.append(means)
        return Fit(task, models, self.folds)

    def _task(self, features: Features, target: Floats, weight: Floats | Mask) -> Task:
        return Task(features, np.where(weight > 0, target, 0.0), self.weight * weight, self.settings.seed)
