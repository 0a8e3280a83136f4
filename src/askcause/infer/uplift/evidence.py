"""The arrays that an uplift is learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.values import Arm
from askcause.core.words import counted
from askcause.data.rows import Rows
from askcause.fit import CrossFitter, Features, Fit
from askcause.fit.folds import folds_and_repeats
from askcause.infer.adjustment import Adjustment
from askcause.infer.features import features_of
from askcause.infer.sample import Settings
from askcause.infer.uplift.actions import Actions
from askcause.infer.uplift.doses import NearDoses

FEWEST_ROWS, FEWEST_CLUSTERS = 25, 5
FEWEST_TO_LEARN_FROM = 4
LEAST_CHANCE = 1e-3


def portion(rows: Rows, members: Ints, share: Floats) -> Rows:
    """That share of each of those counted rows."""
    taken = rows.take(members)
    return replace(
        taken,
        count=taken.count * share,
        weight=taken.weight * share,
        weight_squares=taken.weight_squares * share,
    )


def shortage(rows: Rows, received: Mask) -> str | None:
    """`only 9 rows, and it takes 25`, if an action has too few rows to learn from and to test on."""
    sizes = [(rows.count[received].sum(), FEWEST_ROWS, "row")]
    if rows.cluster is not None:
        sizes.append((len(np.unique(rows.cluster[received])), FEWEST_CLUSTERS, "cluster"))
    short = (
        f"only {counted(size, unit)}, and it takes {least}" for size, least, unit in sizes if size < least
    )
    return next(short, None)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Counted rows, each of which had one of the actions, or perhaps none of them.

    Attributes:
        context: The columns of `covariates` that an effect may depend on.
        treatments: The codes of what each row had.
        received: For each row and action, whether the row had it.
        propensity: The probability of each action.
        reweighting: One over that of the row's own action, and 0 for the others.
        scores: Doubly robust: their mean over any rows chosen by context is their outcome under each action.
    """

    rows: Rows
    covariates: Features
    context: tuple[int, ...]
    actions: Actions
    outcome: Floats
    treatments: Floats
    received: Mask
    propensity: Floats
    reweighting: Floats
    scores: Floats
    settings: Settings
    fold_count: int

    @classmethod
    def of(cls, technique: Adjustment | NearDoses, arms: Sequence[Arm]) -> "Evidence":
        """The baseline comes first."""
        sample, plan, rows = technique.sample, technique.sample.plan, technique.sample.rows
        names = plan.estimand.treatments
        actions = Actions.of(arms, [rows.columns[name] for name in names])
        received = np.column_stack([technique.received[arm] for arm in arms])
        return cls(
            rows,
            sample.features(plan.covariates),
            tuple(map(plan.covariates.index, plan.context)),
            actions,
            sample.outcome,
            features_of(rows, names).values if actions.continuous else received @ actions.codes,
            received,
            np.column_stack([technique.propensity[arm] for arm in arms]),
            received / np.column_stack([technique.divisor[arm] for arm in arms]),
            np.column_stack([technique.scores(arm) for arm in arms]),
            sample.settings,
            # Counted rows are cheap however many they stand for.
            folds_and_repeats(len(rows))[0],
        )

    @property
    def context_is_valid(self) -> bool:
        return len(self.context) == len(self.covariates.categories)

    @cached_property
    def compared(self) -> Mask:
        return np.asarray(self.received.any(axis=1))

    @cached_property
    def fitter(self) -> CrossFitter:
        return self.settings.fitter(self.rows, self.fold_count)

    @property
    def is_enough(self) -> bool:
        """Whether every fold leaves some rows of every action to learn from."""
        left = (
            fold.training(self.rows.count * had)[1] for fold in self.fitter.folds for had in self.received.T
        )
        return all(len(counts) > 1 and counts.sum() >= FEWEST_TO_LEARN_FROM for counts in left)

    def part(self, share: Floats, fold_count: int) -> "Evidence":
        """That share of each row."""
        kept = np.flatnonzero(share > 0)
        by_row = ("outcome", "treatments", "received", "propensity", "reweighting", "scores")
        return replace(
            self,
            rows=portion(self.rows, kept, share[kept]),
            covariates=self.covariates.take(kept),
            fold_count=fold_count,
            **{name: getattr(self, name)[kept] for name in by_row},
        )

    def features(self, columns: tuple[int, ...]) -> Features:
        return self.covariates.select(columns)

    def outcome_model(self, columns: tuple[int, ...], *, smooth: bool = False) -> Fit:
        """One model for all the actions, which sees the treatments first."""
        given, kinds = self.features(columns), self.actions.categories
        values = np.asfortranarray(np.hstack([self.treatments, given.values]))
        features = Features(values, (*kinds, *given.categories), len(kinds), given.derived)
        return self.fitter.fit(features, self.outcome, self.compared | self.actions.continuous, smooth=smooth)

    def deviation(self, among: Mask | bool = True) -> Floats:
        """Whether each row had each action, less its chance of that if it had one of those `among`."""
        chance = np.maximum(self.propensity, 1e-12) * among
        chance = np.maximum(chance / chance.sum(axis=1, keepdims=True), LEAST_CHANCE) * among
        inside = (self.received & among).any(axis=1, keepdims=True)
        return np.asarray(inside * (self.received - chance / chance.sum(axis=1, keepdims=True)))
