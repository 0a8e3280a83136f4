"""The doubly robust mean outcome after some changes (Díaz, Williams, Hoffman and Schenck, 2023)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.shift import Change
from askcause.core.values import Arm
from askcause.infer.changes.balance import Balancing, Dose
from askcause.infer.changes.levers import moved
from askcause.infer.changes.regressions import Regression, regressions
from askcause.infer.changes.support import Support
from askcause.infer.dose.assignment import Assignment, balanced_covariates
from askcause.infer.groups import Group, matching, spelled
from askcause.infer.intervals import Estimate, mean
from askcause.infer.model_bias import model_bias
from askcause.infer.overlap import ALL_ASKED, floored
from askcause.infer.sample import Sample
from askcause.infer.technique import Technique
from askcause.infer.thin import FEW_ROWS, thin_arms


class ModifiedPolicy(Technique):
    """Its one arm is the changes. Each turn adds what its model makes of them, and a weighted residual.

    It estimates the difference from the mean as it is, so a small shift is as precise as it is small.
    """

    def __init__(self, sample: Sample, changes: Mapping[str, Change]) -> None:
        arm: Any = tuple(changes[name] for name in sample.plan.estimand.treatments)
        super().__init__(sample, [arm])
        self.changes = changes
        self.regressions = regressions(sample, changes)
        self._levels: dict[str, Any] = {}
        self._propensity, self._exact = np.ones(len(sample.rows)), True
        self._supports: list[list[Support]] = []
        self._balancings: list[Balancing] = []
        for regression in self.regressions:
            self._balancings.append(self._balancing(regression))
        self.method[:0] = [*self._described(), *sample.method]
        self._unmoved = np.all(
            [(moved(one.levers, one.settings) == one.settings).all(axis=1) for one in self.regressions],
            axis=0,
        )

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        sample, members, rows = self.sample, group.members, group.rows
        now = mean(sample.outcome[members], rows)
        if self._unmoved[members].all():
            return [now]
        found = thin_arms(sample, group, {self.arms[0]: self._followed})
        earlier, (scores, hidden) = np.ones(len(rows)), np.zeros((2, len(rows)))
        for turn, balancing, supports in zip(self.regressions, self._balancings, self._supports, strict=True):
            for support in supports if (arriving := rows.weight * earlier.clip(0)).any() else ():
                found += support.warnings(group, arriving)
                self.method += support.notes(group, arriving)
            balance = (balancing.in_cells if turn.model.cell_means else balancing.by_regression)(
                members, rows, earlier
            )
            residual = balancing.residual[members]
            left = residual - balance.own
            scores += turn.moved[members] - turn.own[members]
            scores += earlier * balance.moved + balance.weight * left - residual
            # A fit takes part of each row's own noise, which the interval must count all the same.
            taken = 1 / np.sqrt(1 - np.minimum(balance.leverage, 0.9)) - 1
            hidden += (balance.weight - earlier) * left * taken
            earlier = balance.weight
        self.warnings += found
        if any(one.code == "no_interval" for one in found):
            # The correction is a curve through the residuals, which runs wild where no row holds it down.
            self.method.append(f"With no rows to correct it, the estimate{group.place} is the model's alone.")
            modelled = np.sum([turn.moved - turn.own for turn in self.regressions], axis=0)
            return [(now + mean(modelled[members], rows)).without_interval()]
        return [now + replace(mean(scores + hidden, rows), value=mean(scores, rows).value)]

    @property
    def _followed(self) -> Mask:
        """The rows that have every level set so far."""
        return matching(self.sample.rows, self._levels)

    def _balancing(self, regression: Regression) -> Balancing:
        """Models who has the turn's levels and doses. Turns must come in order."""
        sample, history, last = self.sample, regression.history, regression is self.regressions[-1]
        before = self._balancings[-1].base if self._balancings else np.ones(len(sample.rows))
        names = [lever.column.name for lever in regression.levers if not lever.is_dose]
        base, of_treatment = self._set(names, history) if names else (before, [])
        doses, indices = [], []
        self._supports.append([])
        for place, lever in enumerate(regression.levers):
            if lever.is_dose:
                values, among = regression.settings[:, place], None if base.all() else base > 0
                modelled = history and not regression.model.cell_means and (base > 0).sum() >= FEW_ROWS
                assigned = Assignment(sample, history, values, among) if modelled else None
                doses.append(Dose(place, lever, values, sample.rows, assigned))
                self._supports[-1].append(Support(sample, lever, values, base > 0, history, assigned))
                of_treatment += assigned.residuals if assigned else []
                if assigned and names:  # the rows with the levels stand for all, whose doses may be others
                    indices.append(Assignment(sample, history, values).indices[0])
        model = regression.model
        residual = sample.residuals(model, regression.own) if last else model.residuals(regression.own)
        if last and not model.cell_means:
            self.warnings += model_bias(sample, history, of_treatment, residual)
        covariates = balanced_covariates(sample, history) if doses else np.empty((0, len(base)))
        return Balancing(
            regression.levers, model.task.features, doses, covariates, indices, base, before, residual
        )

    def _set(self, names: Sequence[str], history: Sequence[str]) -> tuple[Floats, list[Floats]]:
        """The weights that make the rows with every level so far stand for all, and the model's residuals."""
        sample, whom = self.sample, f"those with {spelled(self._levels)}" if self._levels else ALL_ASKED
        levels: dict[str, Any] = {name: self.changes[name] for name in names}
        label = spelled(levels)
        assigned = sample.propensities(history, {label: matching(sample.rows, levels)})
        self.warnings += assigned.lacking([label], self._followed, whom, "Narrow the question with where.")
        self._levels |= levels
        self._exact &= assigned.exact
        divisor = self._propensity = self._propensity * assigned.propensity[label]
        if not self._exact:
            divisor, note = floored(divisor, self._followed, sample.rows, spelled(self._levels))
            self.method += note
        return self._followed / np.maximum(divisor, 1e-12), [] if assigned.exact else assigned.residuals()

    def _described(self) -> list[str]:
        models = "an outcome model"
        if len(self.regressions) > 1:
            models = "a model for each change in turn, from the last to the first"
        told = [
            f"Doubly robust: {models}, corrected by the residuals, weighted to stand for the rows as the "
            "changes would leave them."
        ]
        if any(
            one.doses and not fit.model.cell_means
            for one, fit in zip(self._balancings, self.regressions, strict=True)
        ):
            told.append(
                "The weights balance a spline of each number that is changed, how unusual its value is for "
                "the row, and the covariates. Intervals assume that the outcome model's errors are as smooth."
            )
        return told
