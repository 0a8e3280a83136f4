"""A dose-response curve, as it scores rows that were not drawn."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.values import Arm
from askcause.data.rows import Rows
from askcause.fit import Fit
from askcause.fit.basis import Term, design
from askcause.infer.dose.assignment import as_indices
from askcause.infer.dose.curve import Regression
from askcause.infer.features import features_of
from askcause.infer.pooling.scoring import OUTCOME, ByFold, Scoring
from askcause.infer.pooling.sums import Means, by_group
from askcause.infer.sample import Sample


@dataclass(frozen=True, eq=False)
class Smoothing:
    """What the curves were fitted to: residuals plus the `sketch` along the `grid`, balanced in `terms`."""

    grid: Floats
    sketch: Floats
    at_arms: Floats
    terms: Sequence[Term]


class DoseScoring(Scoring):
    """A row's score is its prediction at the dose, corrected by its group's regression, if there is one."""

    def __init__(
        self,
        sample: Sample,
        arms: Sequence[Arm],
        fits: Sequence[Fit],
        smoothing: Smoothing | None,
        regressions: Mapping[int, Regression],
    ) -> None:
        """`fits` are the outcome model, and then those of the `Assignment`."""
        super().__init__(sample, arms)
        self._outcome, *self._assignment = map(ByFold.of, fits)
        self._asked = np.array([sample.codes(arm)[0] for arm in arms])
        self._smoothing, self._regressions, self._linked = smoothing, regressions, sample.linked
        self._growth = sample.rows.whole.total / sample.rows.total if sample.rows.whole else 1

    def means(self, rows: Rows, fold: int, group: Ints) -> Means:
        features = features_of(rows, self.covariates, self.estimand.treatments)
        scores = np.array([self._outcome(features.set_to([dose]).values, fold) for dose in self._asked])
        own = self._outcome(features.values, fold)
        residual, everyone = self.residuals(rows, fold, own), np.ones(len(rows))
        if smoothing := self._smoothing:
            covariates = features.without_treatments().values
            doses = np.clip(features.values[:, 0], smoothing.grid[0], smoothing.grid[-1])
            target = residual + np.interp(doses, smoothing.grid, smoothing.sketch)
            linked = features_of(rows, self._linked).values
            indices = as_indices([model(linked, fold) for model in self._assignment])
            for code, members in by_group(group).items():
                if regression := self._regressions.get(code):
                    terms = smoothing.terms if regression.design.has_covariates else ()
                    balanced = regression.design.balanced(
                        [index[members] for index in indices], design(terms, covariates[members])
                    )
                    found = regression.scores(
                        self._asked, doses[members], balanced, target[members], self._growth
                    )
                    scores[:, members] += found - smoothing.at_arms[:, None]
        means: dict[Hashable, list[tuple[Floats, Floats]]] = {OUTCOME: [(own + residual, everyone)]}
        return means | {arm: [(one, everyone)] for arm, one in zip(self.arms, scores, strict=True)}
