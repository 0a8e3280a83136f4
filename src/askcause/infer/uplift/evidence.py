"""The arrays that an uplift is learnt from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.data.rows import Rows
from askcause.fit import CrossFitter, Features
from askcause.infer.sample import Settings

FEWEST_TO_LEARN_FROM = 4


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
        propensity: The probability of the level, given that a row has one of the two.
        reweighting: One over the probability of the row's own arm: negative at the baseline, 0 at neither.
    """

    rows: Rows
    covariates: Features
    context: tuple[int, ...]
    outcome: Floats
    treated: Mask
    untreated: Mask
    propensity: Floats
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
    def fitter(self) -> CrossFitter:
        return self.settings.fitter(self.rows, self.fold_count)

    @property
    def is_enough(self) -> bool:
        """Whether every fold leaves some rows of both arms to learn from."""
        folds, arms = self.fitter.folds, (self.treated, self.untreated)
        left = [fold.training(self.rows.count * arm)[1] for fold in folds for arm in arms]
        return all(len(counts) > 1 and counts.sum() >= FEWEST_TO_LEARN_FROM for counts in left)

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
            self.propensity[kept],
            self.reweighting[kept],
            self.settings,
            fold_count,
        )

    def features(self, columns: tuple[int, ...], *, with_treatment: bool = False) -> Features:
        features = self.covariates.select(columns)
        return features.with_treatment(self.treated.astype(float)) if with_treatment else features
