"""What a way of choosing gains: each fold gets the choices of earlier folds' models, and judges them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.data.rows import Rows
from askcause.fit.task import Fold
from askcause.infer.decision.menu import Menu
from askcause.infer.decision.payoffs import Expected
from askcause.infer.intervals import Interval, around, mean, standard_error
from askcause.infer.uplift.evidence import portion

# Models of fewer rows than these first folds hold would understate the final rule.
UNJUDGED_FOLDS = 2


@dataclass(frozen=True, eq=False)
class Plans:
    """One way of choosing: by the `final` models for every row, and by earlier ones for the judged rows."""

    final: Floats
    held_out: Floats

    def __sub__(self, other: "Plans") -> "Plans":
        return Plans(self.final - other.final, self.held_out - other.held_out)


@dataclass(frozen=True, eq=False)
class Trial:
    """Counted rows, and the menus that were offered to them.

    Attributes:
        scores: For each row and action, a number whose mean over rows like it is their outcome under that.
        folds: Each fold that is judged, with its menu by models that never saw it.
        confidence: None where the scores are exact.
    """

    rows: Rows
    scores: Floats
    menu: Menu
    folds: Sequence[tuple[Fold, Menu]]
    confidence: float | None

    @classmethod
    def known(cls, rows: Rows, scores: Floats, menu: Menu, confidence: float | None) -> "Trial":
        """For effects that were not learnt from these rows, so that all can judge."""
        return cls(rows, scores, menu, [(Fold(np.arange(len(rows)), np.ones(len(rows))), menu)], confidence)

    @cached_property
    def members(self) -> Ints:
        """The judged rows, fold by fold."""
        return np.concatenate([fold.rows for fold, _ in self.folds])

    @cached_property
    def judged(self) -> Rows:
        return portion(self.rows, self.members, np.concatenate([fold.share for fold, _ in self.folds]))

    @cached_property
    def worth(self) -> Floats:
        """The scores as gains over the baseline."""
        return self.menu.payoffs.worth(Expected.of_outcomes(self.scores), self.menu.numbers)

    def plans(self, way: Callable[[Menu], Floats]) -> Plans:
        """A way that ends by leaving all at the baseline is judged as that, whatever earlier models did."""
        if not (final := way(self.menu))[:, 1:].any():
            return Plans(final, final[self.members])
        return Plans(final, np.vstack([way(menu) for _, menu in self.folds]))

    def earned(self, plans: Plans, of: Floats | float = 1.0) -> tuple[Floats, Floats]:
        """What each judged row gains by the actions `of`: from the earlier models, and from the final one.

        If that changes nothing, it gains exactly nothing, whatever the earlier ones did.
        """
        worth, final = self.worth[self.members] * of, plans.final[self.members]
        gains = (final * worth).sum(axis=1)
        return (plans.held_out * worth).sum(axis=1) if (final * of)[:, 1:].any() else gains, gains

    def gain(self, plans: Plans, of: Floats | float = 1.0) -> Interval:
        """For the average row."""
        return judged_mean(*self.earned(plans, of), self.judged, self.confidence)


def judged_mean(held_out: Floats, final: Floats, rows: Rows, confidence: float | None) -> Interval:
    """Earlier models may have done little or nothing, so the interval is no narrower than the final one's."""
    estimate = mean(held_out + 0.0, rows)
    if confidence is None:
        return around(estimate.value, 0.0, np.inf, 0)
    errors = (standard_error(one) for one in (estimate, mean(final, rows)))
    return around(estimate.value, *max(errors, key=lambda error: error[0] or 0), confidence)
