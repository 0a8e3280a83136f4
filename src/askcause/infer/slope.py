"""One slope for every row, from any instruments: two-stage least squares on what covariates leave."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.notices import Notice
from askcause.core.words import counted, listed
from askcause.data.rows import Rows
from askcause.infer.anderson_rubin import Moments, Piece
from askcause.infer.covariance import covariance
from askcause.infer.features import features_of
from askcause.infer.first_stage import Jackknife, LeastSquares
from askcause.infer.groups import Group
from askcause.infer.instrument import WEAK
from askcause.infer.intervals import mean, standard_error
from askcause.infer.model_bias import model_bias
from askcause.infer.sample import Sample

MOST_APART = 5
# A few instruments are also made into one, if that is so many times as strong as their straight lines.
FAR_STRONGER = 3
LEAST_LEFT = 0.02
_NOTHING_LEFT = 1e-10


@dataclass(frozen=True)
class Slope:
    """`strength` is the first stage's robust F, and `agreement` the p-value that the instruments agree."""

    value: float
    error: float
    accepted: list[Piece]
    strength: float
    agreement: float | None


class Slopes:
    """The outcome, the treatment and the instruments, each less what the covariates say of it.

    That is the partially linear model of Chernozhukov and others (2018).
    """

    def __init__(self, sample: Sample, dose: Floats) -> None:
        self.sample, rows, plan = sample, sample.rows, sample.plan
        self._names = listed(plan.instruments)
        self._linear, self._smoothed = LeastSquares.on(rows, plan.covariates), False
        # Where a custom learner must have a regressor, that fits marks too, as least squares does.
        is_binary = all(np.isin(one, (0, 1)).all() for one in (sample.outcome, dose))
        self._offset = 0.5 if sample.settings.learner and not is_binary else 0
        self._outcome, self._dose = self._left_of(sample.outcome), self._left_of(dose)
        apart = _columns(rows, plan.instruments)
        self._jackknife, combined = self._combined(apart)
        self._is_combined = combined is not None
        raw = apart if combined is None else [combined]
        self._instruments = np.column_stack([self._left_of(one) for one in raw])
        self._spread = np.array([_variance(one, rows) or 1 for one in raw])
        self._dose_spread = _variance(dose, rows)
        self.method = [*self._described(), *(sample.method if plan.covariates else ())]
        self.warnings = self._lack_of_variation()

    def slope(self, group: Group) -> Slope:
        rows, members = group.rows, group.members
        outcome, dose, instruments = self._outcome[members], self._dose[members], self._whitened(group)
        on_outcome, on_dose = ([mean(one * side, rows) for one in instruments] for side in (outcome, dose))
        top, bottom = (np.array([one.value for one in side]) for side in (on_outcome, on_dose))
        if bottom @ bottom <= _NOTHING_LEFT * self._dose_spread:
            raise InputError(
                f"{self._names} does not move {listed(self.sample.plan.estimand.treatments)} at all"
                f"{group.place}, so it says nothing about its effect. Use another instrument, or leave those "
                "rows out with where."
            )
        value = float(top @ bottom / (bottom @ bottom))
        # Measured from the estimate, so that no digits are lost where the fit is nearly perfect.
        gaps = [high - low * value for high, low in zip(on_outcome, on_dose, strict=True)]
        widening = self._widening(group)
        freedom = min(standard_error(gap)[1] for gap in gaps)
        moments = Moments(top - value * bottom, bottom, widening * covariance([*gaps, *on_dose]), freedom)
        error = math.sqrt(max(bottom @ moments.variance(0) @ bottom, 0)) / float(bottom @ bottom)
        pieces = moments.accepted(self.sample.settings.confidence)
        if error <= 1e-9 * abs(value):
            pieces = [(0, 0)]
        strength = _strength(instruments, dose, rows) / widening
        # A number's own values must agree too: they do not where the outcome follows a curve.
        agreement = moments.agreement(0, error) if len(instruments) > 1 else self._agreement(value, strength)
        return Slope(value, error, [(value + low, value + high) for low, high in pieces], strength, agreement)

    def model_bias(self, slopes: Sequence[Slope]) -> list[Notice]:
        """With a slope for each of the sample's groups."""
        sample, left = self.sample, self._outcome.copy()
        for group, slope in zip(sample.groups, slopes, strict=True):
            left[group.members] -= slope.value * self._dose[group.members]
        covariates = sample.plan.covariates if self._smoothed else ()
        return model_bias(sample, covariates, list(self._instruments.T), left)

    def _left_of(self, target: Floats) -> Floats:
        """The residual of a regression, less as much of the learner's further step as held-out rows bear out.

        A learner that finds nothing beyond straight lines so leaves ordinary two-stage least squares.
        """
        sample, line = self.sample, self._linear.fitted(target)
        if not sample.plan.covariates or not np.ptp(target):
            return target - line
        fit = sample.fitter.fit(sample.features(sample.plan.covariates), target - self._offset)
        self._smoothed |= not fit.cell_means
        step, weight = fit.held_out() + self._offset - line, sample.rows.weight
        share = (weight * step) @ (target - line) / ((weight * step) @ step or 1)
        return target - line - float(np.clip(share, 0, 1)) * step

    def _combined(self, apart: Sequence[Floats]) -> tuple[Jackknife | None, Floats | None]:
        """A jackknife, and by it the instruments as one if they are many, or act far from straight lines."""
        rows, names = self.sample.rows, self.sample.plan.instruments
        columns = [rows.columns[name] for name in names]
        if apart and all(one.categories or len(one.levels or ()) == 2 for one in columns):
            return None, None
        jackknife = Jackknife(rows, names, self._linear)
        combined = jackknife.held_out(self._dose)
        if apart:
            lines = _white(np.column_stack([one - self._linear.fitted(one) for one in apart]), rows)
            straight = len(lines) * _strength(lines, self._dose, rows)
            if _strength(_white(combined[:, None], rows), self._dose, rows) < FAR_STRONGER * max(
                straight, WEAK
            ):
                return jackknife, None
        return jackknife, combined

    def _whitened(self, group: Group) -> list[Floats]:
        found = _white(self._instruments[group.members] / np.sqrt(self._spread), group.rows, _NOTHING_LEFT)
        if not found or group.rows.units(np.ones(len(group.rows), dtype=bool)) < 3:
            fixed = f", with {listed(self.sample.plan.covariates)} held fixed" * bool(self._linear.rank > 1)
            raise InputError(
                f"{self._names} hardly varies in the {counted(group.rows.total, 'row')}{group.place}{fixed}, "
                "so it allows no comparison. Use another instrument, or other rows."
            )
        return found

    def _widening(self, group: Group) -> float:
        """How far the sandwich understates a variance.

        The regression's columns each cost a row. And a jackknifed instrument ties rows together, which can
        double the part of the variance that is due to its own noise (Chao and others, 2012).
        """
        size, rows = self.sample.rows.independent.sum(), group.rows
        widening = float(size / max(size - self._linear.rank, 1))
        if not (self._jackknife and self._is_combined):
            return widening
        dose = self._dose[group.members]
        explained = mean(self._instruments[group.members, 0] * dose, rows).value / (
            _variance(dose, rows) or 1
        )
        units = rows.units(np.ones(len(rows), dtype=bool))
        return widening * (1 + 1 / (1 + max(explained, 0) * units / max(self._jackknife.columns, 1)))

    def _agreement(self, slope: float, strength: float) -> float | None:
        """Whether the instruments predict what the slope leaves of the outcome (Chao and others, 2014)."""
        if (
            not self._jackknife
            or strength < WEAK
            or len(self.sample.groups) > 1
            or self._jackknife.columns < 2
        ):
            return None
        left = self._outcome - slope * self._dose
        predicted = mean(left * self._jackknife.held_out(left), self.sample.rows)
        error = standard_error(predicted)[0]
        return NormalDist().cdf(-predicted.value / error / math.sqrt(2)) if error else None

    def _lack_of_variation(self) -> list[Notice]:
        left = max(_variance(one, self.sample.rows) for one in (self._instruments / np.sqrt(self._spread)).T)
        if left >= LEAST_LEFT:
            return []
        message = (
            f"The covariates all but determine {self._names}: only {left:.1%} of its variance is left to "
            "compare rows by. Small errors of the models can then bias the slope, and the interval leaves "
            "that out."
        )
        return [Notice("overlap", message)]

    def _described(self) -> list[str]:
        covariates = self.sample.plan.covariates
        left = (
            f", on what {listed(covariates)} leave of each variable: by a regression, and by the models "
            "below as far as they do better"
        )
        said = [f"Two-stage least squares{left * bool(covariates)}."]
        if self._is_combined:
            said.append(
                f"The values of {self._names} are made into one instrument: how they move the treatment in "
                "the other rows (a jackknife)."
            )
        return [*said, "The interval is Anderson and Rubin's, which holds however weak the instrument is."]


def _columns(rows: Rows, names: Sequence[str]) -> list[Floats]:
    """Each number, and a mark for each category but one; nothing if those are too many to take apart."""
    found = []
    for name, values in zip(names, features_of(rows, names).values.T, strict=True):
        marked = np.unique(values)[1 : MOST_APART + 2]
        found += [(values == code) * 1.0 for code in marked] if rows.columns[name].categories else [values]
    return (found or [np.zeros(len(rows))]) if len(found) <= MOST_APART else []


def _white(columns: Floats, rows: Rows, least: float = 0) -> list[Floats]:
    """Uncorrelated columns of mean square 1 that span the same, less any direction with under `least`."""
    squares, axes = np.linalg.eigh(columns.T @ (columns * (rows.weight / rows.weight.sum())[:, None]))
    kept = squares > max(least, _NOTHING_LEFT * squares.max())
    return list((columns @ (axes[:, kept] / np.sqrt(squares[kept]))).T)


def _strength(instruments: Sequence[Floats], dose: Floats, rows: Rows) -> float:
    """The robust F of the first stage, for instruments from `_white`."""
    if not instruments:
        return 0.0
    slopes = np.array([mean(one * dose, rows).value for one in instruments])
    left = dose - slopes @ np.array(instruments)
    spread = covariance([mean(one * left, rows) for one in instruments])
    floor = _NOTHING_LEFT * (_variance(dose, rows) or 1) * np.eye(len(slopes))
    return float(slopes @ np.linalg.solve(spread + floor, slopes)) / len(slopes)


def _variance(values: Floats, rows: Rows) -> float:
    return float(np.cov(values, aweights=rows.weight, ddof=0))
