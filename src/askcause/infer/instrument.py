"""The local effect: mean outcomes of the compliers, whose treatment a two-valued instrument decides."""

from collections.abc import Sequence

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Value
from askcause.core.notices import Notice
from askcause.core.values import Arm
from askcause.core.words import counted, rounded
from askcause.infer.anderson_rubin import Moments, as_interval
from askcause.infer.contrast import treatment_values
from askcause.infer.corrected import Corrected
from askcause.infer.covariance import covariance
from askcause.infer.groups import Group, matching, spelled
from askcause.infer.intervals import Estimate, mean, standard_error
from askcause.infer.model_bias import model_bias
from askcause.infer.regions import describe_region
from askcause.infer.sample import Sample
from askcause.infer.technique import Technique
from askcause.infer.thin import FEW_ROWS, too_few

# Below this first-stage F, a 5% test can err more than 10% of the time (Stock and Yogo, 2005).
WEAK = 16.38
SURE_OF_DEFIERS = 3.1  # standard errors: one false alarm in 1,000


class Instrument(Technique):
    """Ratios of the instrument's doubly robust effects.

    Its effect on 1(treated) is the share of compliers; on outcome × 1(treated), that share times their mean
    outcome when treated; on the outcome, that share times their effect. Its direction cancels in each ratio.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        [self.name] = sample.plan.instruments
        [self.treatment] = sample.plan.estimand.treatments
        self.treated = (_two_values(sample, self.treatment, "treatment")[1],)
        values = _two_values(sample, self.name, "instrument")
        received = {spelled({self.name: one}): matching(sample.rows, {self.name: one}) for one in values}
        self.assigned = sample.propensities(sample.plan.covariates, received)
        # Centred, so that adding a constant to the outcome changes no model.
        self.centre = float(np.average(sample.outcome, weights=sample.rows.weight))
        outcome, took = sample.outcome - self.centre, sample.received(self.treated).astype(float)
        self._in_cells = False
        self.models = [self._model(target) for target in (took, took * outcome, sample.outcome)]
        self.method += [
            f"The doubly robust effect of {self.name} on {sample.plan.estimand.on}, divided by its effect "
            f"on {self.treatment}. This is the effect on compliers alone, whose {self.treatment} follows "
            f"{self.name}; it assumes that nobody is moved the opposite way.",
            *sample.method,
            *self.assigned.notes,
        ]
        self.warnings += self.assigned.lacking()
        if not self.assigned.exact:
            [(residual, _)] = self.models[-1][0].corrections
            self.warnings += model_bias(sample, sample.plan.covariates, self.assigned.residuals(), residual)

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        self._count_rows(group)
        moved, when_treated, shift = (high.mean(group) - low.mean(group) for low, high in self.models)
        if abs(moved.value) < 1e-9 or self.sample.received(self.treated)[group.members].std() == 0:
            raise InputError(
                f"{self.name} does not move {self.treatment} at all{group.place}, so it says nothing about "
                "its effect. Use another instrument, or leave those rows out with where."
            )
        treated = when_treated / moved + Estimate(self.centre, np.zeros(len(group.rows)), group.rows)
        found = [treated if arm == self.treated else treated - shift / moved for arm in arms]
        strength = (moved.value / (standard_error(moved)[0] or 1e-12)) ** 2
        if not group.key:
            self.method.append(f"Compliers are {rounded(100 * abs(moved.value), 2)}% of the rows.")
        self.warnings += self._defiers(group, np.sign(moved.value))
        if strength >= WEAK:
            return found
        self._warn_of_weakness(group, strength, shift * (1 if arms[0] == self.treated else -1), moved)
        return [one.without_interval() for one in found]

    def _model(self, target: Floats) -> list[Corrected]:
        """The target's mean at each value of the instrument."""
        sample, assigned = self.sample, self.assigned
        features = sample.features(sample.plan.covariates, [self.name])
        fit = sample.fitter.fit(features, target)
        self._in_cells |= fit.cell_means
        predicted = [fit.held_out(arm=[code]) for code in np.unique(features.values[:, 0])]
        residual = fit.residuals(np.select(list(assigned.received.values()), predicted))
        pairs = zip(assigned.received, predicted, strict=True)
        return [Corrected(values, [(residual, assigned.weights(label))]) for label, values in pairs]

    def _defiers(self, group: Group, direction: float) -> list[Notice]:
        """Whether the rows that the first stage's model expects to move the other way really do."""
        (low, high), members, rows = self.models[0], group.members, group.rows
        expected = direction * (high.predicted - low.predicted)[members]
        against = expected < 0
        if rows.units(against) < FEW_ROWS:
            return []
        moved = mean(direction * (high.scores - low.scores)[members], rows, against.astype(float))
        # Cell means are not held out, so cells picked for their sign lean that way, by a half-normal's mean.
        picked = len(np.unique(expected[against])) if self._in_cells else 0
        error = standard_error(moved)[0]
        if error is None or -moved.value <= error * (SURE_OF_DEFIERS + np.sqrt(2 / np.pi * picked)):
            return []
        region = describe_region(rows, self.sample.plan.covariates, against)
        message = (
            f"{self.name} moves {self.treatment} the opposite way in some rows{group.place}"
            f"{f', mostly where {region}' * bool(region)}. The estimate is then no average of anyone's "
            "effects, and may have the wrong sign. Ask about each kind of row apart, with by or where."
        )
        return [Notice("defiers", message)]

    def _count_rows(self, group: Group) -> None:
        for label, got in self.assigned.received.items():
            rows = group.rows.count[got[group.members]].sum()
            if rows < 2:
                raise InputError(
                    f"The table has {counted(rows, 'row')} with {label}{group.place}, so the instrument "
                    "allows no comparison. Leave such rows out with where."
                )
            if shortage := too_few(group.rows, got[group.members], f"{label}{group.place}"):
                self.warnings.append(shortage)

    def _warn_of_weakness(self, group: Group, strength: float, shift: Estimate, moved: Estimate) -> None:
        confidence = self.sample.settings.confidence
        allowed = "The data put no bounds on the effect, so do not rely on the estimate."
        if bounds := anderson_rubin(shift, moved, confidence):
            allowed = (
                f"The Anderson-Rubin {100 * confidence:.6g}% interval, which allows for that, puts the "
                f"difference between {rounded(bounds[0])} and {rounded(bounds[1])}."
            )
        self.warnings += [
            Notice(
                "weak_instrument",
                f"{self.name} is a weak instrument{group.place}: it moves {self.treatment} in "
                f"{rounded(100 * abs(moved.value), 2)}% of rows, which is hard to tell from chance (F = "
                f"{strength:.1f}, below {WEAK:.1f}). The estimate leans towards the confounded one. "
                f"{allowed}",
            ),
            Notice(
                "no_interval",
                "With a weak instrument the usual interval would mislead, so the table has none.",
            ),
        ]


def anderson_rubin(above: Estimate, below: Estimate, confidence: float) -> tuple[float, float] | None:
    """The ratios r for which `above - r * below` could be 0, or None if they are unbounded."""
    (top, _), (bottom, freedom) = standard_error(above), standard_error(below)
    if not top or not bottom:
        return None
    moments = Moments(np.array([above.value]), np.array([below.value]), covariance([above, below]), freedom)
    return as_interval(moments.accepted(confidence))


def _two_values(sample: Sample, name: str, role: str) -> Sequence[Value]:
    values = treatment_values(sample.rows, [name])[name]
    if len(values) == 2:
        return values
    raise InputError(
        f"A local effect needs a two-valued {role}, and {name} has {counted(len(values), 'value')} in the "
        "rows asked about. Use rows in which it varies."
    )
