"""Which doses each kind of row tends to get."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.fit.basis import WAVES, Term, choose_terms, design, shapes_of, total_width
from askcause.infer.dose.splines import heaps
from askcause.infer.sample import Sample
from askcause.infer.thin import FEW_ROWS
from askcause.infer.weighted import normal_scores, quantiles

NARROWEST_SPREAD = 0.02
MOST_BALANCED, ROWS_FOR_EACH_BALANCED, MOST_BALANCED_CELLS = 60, 25, 20_000_000
KNOT_SHARES = (1 - np.cos(np.linspace(0.1, np.pi - 0.1, 16))) / 2


class Assignment:
    """Models of who is in the largest heap of doses, and of the others' centre and spread in normal scores.

    They see the columns `names`, and learn from the rows `among`.

    Attributes:
        heap: That heap's dose, or NaN.
        fits: The models.
        indices: The models' held-out predictions. Rows that agree in them get much the same doses.
        residuals: What the models of the centre and of the heap leave.
    """

    def __init__(
        self, sample: Sample, names: Sequence[str], doses: Floats, among: Mask | None = None
    ) -> None:
        features, weight, fitter = sample.features(names), sample.rows.weight, sample.fitter
        count = sample.rows.count if among is None else sample.rows.count * among
        found = [heap for heap in heaps(doses, weight) if count[doses != heap].sum() >= 2 * FEW_ROWS]
        self.heap = max(found, key=lambda heap: weight[doses == heap].sum(), default=np.nan)
        rest = doses != self.heap
        learning = rest if among is None else rest & among
        scores = normal_scores(doses[rest], weight[rest], doses)
        self.fits = [fitter.fit(features, scores, learning)]
        centre = self.fits[0].held_out()
        self.fits.append(fitter.fit(features, np.abs(scores - centre), learning))
        if found:
            self.fits.append(fitter.fit(features, (~rest).astype(float), among))
        self.indices = as_indices([centre, *(fit.held_out() for fit in self.fits[1:])])
        self.residuals = [learning * (scores - centre)]
        if found:
            self.residuals.append((~rest - self.indices[-1]) * (True if among is None else among))
        # Normal scores are jagged from one dose to the next, so a small move is read along a few knots.
        self._knots = np.unique(quantiles(doses[rest], weight[rest], KNOT_SHARES))
        self._heights = normal_scores(doses[rest], weight[rest], self._knots)

    def surprise(self, doses: Floats, which: slice | Ints = slice(None)) -> Floats:
        """By how many spreads these rows would lie above their centres, at `doses`. It is 0 in the heap."""
        knots, heights = self._knots, self._heights
        beyond = doses - np.clip(doses, knots[0], knots[-1])
        scores = np.interp(doses, knots, heights) + beyond * np.ptp(heights) / (np.ptp(knots) or 1)
        centre, spread, *_ = self.indices
        return np.asarray((doses != self.heap) * (scores - centre[which]) / spread[which])


def as_indices(predicted: Sequence[Floats]) -> list[Floats]:
    """From what the `fits` predict. The second predicts a mean distance, which becomes a spread."""
    spread = [np.maximum(distance * np.sqrt(np.pi / 2), NARROWEST_SPREAD) for distance in predicted[1:2]]
    return [*predicted[:1], *spread, *predicted[2:]]


def balanced_covariates(sample: Sample, names: Sequence[str]) -> Floats:
    return design(balanced_terms(sample, names), sample.features(names).values)


def balanced_terms(sample: Sample, names: Sequence[str]) -> tuple[Term, ...]:
    """The covariates as a linear model reads them, if they are few enough to be balanced one by one."""
    rows, features = sample.rows, sample.features(names)
    room = min(
        MOST_BALANCED, int(rows.independent.sum()) // ROWS_FOR_EACH_BALANCED, MOST_BALANCED_CELLS // len(rows)
    )
    terms = choose_terms(list(shapes_of(features, rows.weight, WAVES)), features.treatments, room)[1:]
    return terms if total_width(terms) <= room else ()
