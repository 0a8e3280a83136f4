"""The one cross-fitter: every row is predicted by models that never saw it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from itertools import takewhile

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.progress import tracked
from askcause.core.words import counted
from askcause.fit import default
from askcause.fit.calibration import Calibrated, InTurn, calibrate
from askcause.fit.cells import CellMeans, fit_cell_means
from askcause.fit.custom import MOST_TRAINING_ROWS, CustomLearner
from askcause.fit.folds import folds_and_repeats, lies_within, split
from askcause.fit.memory import Memory
from askcause.fit.task import Deriving, Features, Fold, Model, Task
from askcause.fit.threads import one_blas_thread, side_by_side

ROWS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Fit:
    """One model for each fold. Cell means need no folds: they are one model, with one fold of all rows."""

    task: Task
    models: Sequence[Model]
    folds: Sequence[Fold]

    @property
    def cell_means(self) -> bool:
        return isinstance(self.models[0], CellMeans)

    def held_out(self, features: Features | None = None, *, arm: Sequence[float] | None = None) -> Floats:
        """Predictions for the training rows: as they are, as `features` has them, or all set to `arm`."""
        features = features or self.task.features

        def predicted(model: Model, fold: Fold) -> Floats:
            batches = map(features.take, np.array_split(fold.rows, len(fold.rows) // ROWS_AT_ONCE + 1))
            return np.concatenate(
                [model.predict((one if arm is None else one.set_to(arm)).values) for one in batches]
            )

        total, shares = np.zeros((2, len(features.values)))
        with one_blas_thread():
            parts = side_by_side(predicted, self.models, self.folds)
        for part, fold in zip(parts, self.folds, strict=True):
            total[fold.rows] += fold.share * part
            shares[fold.rows] += fold.share
        return total / shares

    def residuals(self, held_out: Floats | None = None) -> Floats:
        """The target less its prediction. A cell's mean has seen its rows, so theirs are widened to match."""
        left = self.task.target - (self.held_out() if held_out is None else held_out)
        if isinstance(model := self.models[0], CellMeans):
            units = np.maximum(model.units_behind(self.task.features.values), 2)
            left *= np.sqrt(units / (units - 1))
        return left

    def predict(self, values: Floats) -> Floats:
        """Predictions for new rows: the mean of the folds' models."""
        return predict_together(self.models, values)


def predict_together(models: Sequence[Model], values: Floats) -> Floats:
    with one_blas_thread():
        return np.asarray(sum(side_by_side(lambda model: model.predict(values), models)) / len(models))


class CrossFitter:
    """Fits any number of models to one set of counted rows, all on the same folds."""

    def __init__(
        self,
        count: Floats,
        weight: Floats,
        cluster: Ints | None,
        learner: CustomLearner | None,
        seed: int,
        folds: int | None = None,
        groups: Sequence[Ints] = (),
        memory: Memory | None = None,
    ) -> None:
        """With `folds`, the rows are split just once into so many: quicker, for work that takes many fits.

        `groups` are the codes of the categorical covariates, which a model must meet in order to adjust for.
        So clusters are held out whole unless one of those lies within them.
        """
        self.count = count
        # Without weights one array serves as both, which matters beside a huge table.
        self.weight = count if np.array_equal(count, weight) else weight * (count.sum() / weight.sum())
        nested = cluster is not None and any(lies_within(group, cluster, count) for group in groups)
        self.cluster, self.within_clusters, self._groups = None if nested else cluster, nested, groups
        self.learner, self._memory = learner, memory or Memory()
        self.seed = seed
        self._folds_and_repeats = (folds, 1) if folds else folds_and_repeats(count.sum())
        self._used_folds = False

    @cached_property
    def folds(self) -> list[Fold]:
        rng, (folds, repeats) = np.random.default_rng(self.seed), self._folds_and_repeats
        strata = max(self._groups, key=np.max, default=None)
        dealt = [fold for _ in range(repeats) for fold in split(self.count, self.cluster, folds, rng, strata)]
        return [fold for fold in dealt if len(fold.rows)]

    def for_records(self, source: Ints, weight: Floats) -> tuple["CrossFitter", list[Fold]]:
        """A fitter of records that each come from a `source` row, and lie in its fold; and the rows' folds.

        `weight` multiplies the rows' own. Only the first split is used, since the records are many.
        """
        folds = self.folds[: self._folds_and_repeats[0]]
        count, weight = self.count[source] * weight, self.weight[source] * weight
        stacked = CrossFitter(count, weight, None, self.learner, self.seed, len(folds))
        shares = (np.bincount(fold.rows, fold.share, len(self.count))[source] for fold in folds)
        stacked.folds = [Fold(np.flatnonzero(share), share[share > 0].astype(float)) for share in shares]
        return stacked, folds

    def among_peers(self, learnt_from: Mask) -> Mask:
        """The rows whose held-out models met each of their groups, among the rows `learnt_from`."""
        met = np.ones(len(self.count), dtype=bool)
        for fold in self.folds if self._groups else ():
            training, _ = fold.training(self.count * learnt_from)
            for group in self._groups:
                met[fold.rows] &= (
                    np.bincount(group[training], minlength=group.max() + 1)[group[fold.rows]] > 0
                )
        return met

    def fit(
        self,
        features: Features,
        target: Floats,
        weight: Floats | Mask | None = None,
        *,
        smooth: bool = False,
    ) -> Fit:
        """Learn the mean of `target`. `weight` multiplies the rows' own; a mask picks the rows to learn from.

        `smooth` rules out cell means, which have seen the rows that they predict.
        """
        task = self._task(features, target, weight)
        return (None if smooth else self._cell_means(task)) or self._cross_fitted(task)

    def _task(self, features: Features, target: Floats, weight: Floats | Mask | None = None) -> Task:
        return Task.of(features, target, self.weight if weight is None else self.weight * weight, self.seed)

    def _cell_means(self, task: Task) -> Fit | None:
        wanted = self.learner is None or not task.features.categories
        if not (wanted and task.weight.any() and (cells := fit_cell_means(task, self.count, self.cluster))):
            return None
        return Fit(task, [cells], [Fold(np.arange(len(self.count)), np.ones(len(self.count)))])

    def _cross_fitted(self, task: Task) -> Fit:
        if any(len(fold.training(task.weight)[0]) < 2 for fold in self.folds):
            units = "rows" if self.cluster is None else "clusters"
            raise InputError(
                f"There are too few {units} to fit a model on some and test it on others. Get more."
            )
        self._used_folds = True
        return Fit(task, self._fitted(task), self.folds)

    def _fitted(self, task: Task) -> Sequence[Model]:
        features = task.features
        if features.derived:
            models = self._fitted(replace(task, features=features.expanded()))
            return [Deriving(model, features.treatments, features.derived) for model in models]
        if self.learner:
            return self.learner.fit(task, self.folds)
        import_module("scipy.linalg")  # now, so that its threads are limited too
        with one_blas_thread():
            return self._memory.recall(default.fit_default, task, self.folds)

    def cells_by_fold(self, features: Features, target: Floats, weight: Floats | Mask) -> Fit | None:
        """Cell means for each fold, made without it; None unless every cell is well filled."""
        task, models = Task.of(features, target, self.weight * weight, self.seed), []
        for fold in self.folds:
            left = np.ones(len(target))
            left[fold.rows] -= fold.share
            without = replace(task, weight=task.weight * left)
            if not (means := fit_cell_means(without, self.count * left, self.cluster)):
                return None
            models.append(means)
        return Fit(task, models, self.folds)

    def propensities(self, features: Features, happened: Sequence[Mask]) -> tuple[list[Floats], list[Fit]]:
        """Calibrated held-out probabilities of some exclusive events, and the models that give them.

        Cell means take each event alone. Other models take them in turn, from the rarest, among the rows that
        had none of the rarer: so the chances never add up to more than 1, and the last may need no model.
        """
        tables = (self._cell_means(self._task(features, event.astype(float))) for event in happened)
        if cells := list(filter(None, takewhile(bool, tables))):  # the cells are the same for every event
            return [fit.held_out() for fit in cells], cells
        left, reached = np.ones(len(self.count), dtype=bool), np.ones(len(self.count))
        found: dict[int, tuple[Floats, Fit]] = {}
        earlier: list[Sequence[Model]] = []
        order = np.argsort([self.weight @ event for event in happened], kind="stable").tolist()
        for place in tracked(order, "Modelling propensities"):
            task, own = self._task(features, happened[place].astype(float), left), []
            chance = np.ones(len(left))
            if (left := left & ~happened[place]).any():
                fit = self._cross_fitted(task)
                calibration = calibrate(held_out := fit.held_out(), task.target, task.weight)
                chance, own = calibration(held_out), [Calibrated(model, calibration) for model in fit.models]
            models = [
                InTurn([one[fold] for one in earlier], own[fold] if own else None)
                for fold in range(len(self.folds))
            ]
            found[place] = reached * chance, Fit(task, models, self.folds)
            reached, earlier = reached * (1 - chance), [*earlier, *filter(None, [own])]
        chances, fits = zip(*(found[place] for place in range(len(happened))), strict=True)
        return list(chances), list(fits)

    def __str__(self) -> str:
        """A sentence on the models fitted so far."""
        if not self._used_folds:
            return "The models are cell means: every cell is well filled."
        folds, repeats = self._folds_and_repeats
        splits = f" and averaged over {repeats} splits" if repeats > 1 else ""
        told = f"Models: {self.learner or default.DESCRIPTION}, cross-fitted over {folds} folds{splits}"
        told += ", dealt within clusters so that every model meets every group" * self.within_clusters
        training = 1 - 1 / folds
        if self.learner and self.count.sum() * training > MOST_TRAINING_ROWS:
            told += f"; each learnt from a sample of {counted(MOST_TRAINING_ROWS, 'row')}"
        elif self.learner and not np.allclose(self.weight, self.count):
            told += "; each learnt from rows repeated in proportion to their weights"
        elif not self.learner and len(self.count) * training > default.MOST_LINEAR_ROWS:
            told += f"; the linear part learnt from {counted(default.MOST_LINEAR_ROWS, 'evenly spaced row')}"
        return f"{told} (seed {self.seed})."
