"""LightGBM on what a first model left unexplained, grown in every fold at once."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.basis import groups_of
from askcause.fit.forest import Forest
from askcause.fit.task import Features, Fold, Task, evenly, logistic
from askcause.fit.threads import side_by_side

if TYPE_CHECKING:
    from lightgbm import Booster, Dataset

TREES_A_ROUND = 10
TRIAL_TREES, MOST_TRIAL_FOLDS, ENOUGH_TRIAL_ROWS = 3, 5, 30_000
MOST_ROUNDS = 100
PATIENCE = 3  # fruitless rounds, and no more than were fruitful
LEAST_GAIN = 2e-4
MOST_JUDGING_ROWS = 500_000


def boost(task: Task, folds: Sequence[Fold], starts: Sequence[Floats]) -> list[Forest | None]:
    """Trees for each fold that correct its `starts`, or None where no tree helps.

    All folds stop together, at their least total held-out loss. That one number is all that they share.
    Most often the first model has left nothing to find, which a few trees in a few folds are enough to show.
    """
    import lightgbm

    settings = _settings(task)
    binned = dataset(task.features, task.target, settings).construct()

    def part(rows: Ints, weight: Floats, start: Floats) -> "Dataset":
        subset = binned.subset([])
        subset.used_indices = rows  # type: ignore[assignment]  # as an argument, they become a Python list
        # `set_weight` and `set_init_score` would each keep a second copy.
        return subset.construct().set_field("weight", weight).set_field("init_score", start[rows])

    def planted(fold: Fold, judge: Fold, start: Floats) -> "Booster":
        booster = lightgbm.Booster(settings, part(*fold.training(task.weight), start))
        return booster.add_valid(part(judge.rows, judge.held_weight(task.weight), start), "held out")

    def grown(booster: "Booster", judge: Fold, trees: int) -> float:
        booster.reset_parameter({"verbosity": -1})  # LightGBM keeps this setting for each thread
        for _ in range(trees - booster.current_iteration()):
            if booster.update():  # no split is left
                break
        return float(booster.eval_valid()[0][2] * judge.held_weight(task.weight).sum())

    def loss_with(trees: int) -> float:
        return sum(side_by_side(grown, boosters, judges, itertools.repeat(trees)))

    judges = [_judge(fold) for fold in folds]
    without = list(map(_loss, itertools.repeat(task), judges, starts))
    held = np.cumsum([judge.held_weight(task.weight).sum() for judge in judges[:MOST_TRIAL_FOLDS]])
    tried = 1 + int(np.count_nonzero(held[:-1] < ENOUGH_TRIAL_ROWS))
    boosters = side_by_side(planted, folds[:tried], judges, starts)
    if loss_with(TRIAL_TREES) > sum(without[:tried]) * (1 - 1 / held[tried - 1]):  # less than one row's loss
        return [None] * len(folds)
    boosters += side_by_side(planted, folds[tried:], judges[tried:], starts[tried:])
    losses, best = [sum(without)], 0
    while len(losses) - 1 - best < np.clip(best, 1, PATIENCE) and len(losses) <= MOST_ROUNDS:
        losses.append(loss_with(len(losses) * TREES_A_ROUND))
        if losses[-1] < losses[best] * (1 - LEAST_GAIN):
            best = len(losses) - 1
    if not best:
        return [None] * len(folds)
    return [Forest.of(booster, best * TREES_A_ROUND) for booster in boosters]


def repeatable(seed: int) -> dict[str, Any]:
    """LightGBM's settings for silent trees that are the same on any machine, with leaves sized by weight."""
    same = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "seed": seed}
    return same | {"min_data_in_leaf": 1, "verbosity": -1}


def dataset(
    features: Features, target: Floats, settings: dict[str, Any], weight: Floats | None = None
) -> "Dataset":
    import lightgbm

    categorical = [column for column, size in enumerate(features.categories) if size]
    return lightgbm.Dataset(
        features.values, target, weight=weight, categorical_feature=categorical, params=settings
    )


def _judge(fold: Fold) -> Fold:
    """Enough of the held-out rows to tell when to stop."""
    kept = evenly(len(fold.rows), MOST_JUDGING_ROWS)
    return Fold(fold.rows[kept], fold.share[kept])


def _loss(task: Task, fold: Fold, start: Floats) -> float:
    target, scores = task.target[fold.rows], start[fold.rows]
    each = -np.log(logistic(scores * (2 * target - 1))) if task.binary else (target - scores) ** 2
    return float(fold.held_weight(task.weight) @ each)


def _settings(task: Task) -> dict[str, Any]:
    rows, groups = float(task.weight.sum()), {shape.column for shape in groups_of(task.features)}
    # Leaves are sized by weight, not by counted rows; a binary row weighs p(1 - p).
    rate = float(np.average(task.target, weights=task.weight))
    row_weight = max(rate * (1 - rate), 0.02) if task.binary else 1.0
    return {
        "objective": "binary" if task.binary else "l2",
        "learning_rate": 0.1 if rows <= 50_000 else 0.2,
        "num_leaves": 8 if rows <= 20_000 else 31,
        "min_sum_hessian_in_leaf": 15 * row_weight,
        "lambda_l2": 5 * row_weight,
        "max_delta_step": 2.0 if task.binary else 0.0,
        "max_bin": 255,
        "min_data_in_bin": 1,
        "bin_construct_sample_cnt": 10_000,
        "enable_bundle": False,
        "min_data_per_group": 1,
        "cat_smooth": 1,
        "feature_pre_filter": False,
        # Splits on so many groups would only fit noise, and the linear part has their intercepts.
        "feature_contri": [float(column not in groups) for column in range(len(task.features.categories))],
        **repeatable(task.seed),
    }
