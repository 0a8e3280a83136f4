"""The table's frequencies plugged into the plan's formula, and the delta method."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from askcause.core.between import varying
from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.notices import Notice
from askcause.core.values import Arm
from askcause.core.words import listed, rounded
from askcause.infer.formula.evaluation import THIN_CELL, Evaluation, Records
from askcause.infer.groups import Group, matching
from askcause.infer.intervals import Estimate, mean
from askcause.infer.sample import Sample
from askcause.infer.technique import Technique
from askcause.infer.thin import thin_arms

MOST_LEVERAGE_OF_EMPTY_CELLS = 0.05
MOST_LEVERAGE_OF_THIN_CELLS = 0.05


class PluggedFormula(Technique):
    """Evaluates the plan's own formula, and differentiates it in the weight of each row."""

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        _refuse_what_cannot_be_counted(sample)
        self.records = Records(sample)
        self.method.append(
            "The formula is evaluated on the table's frequencies; intervals are by the delta method."
        )

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        return [self._mean(group, arm) for arm in arms]

    def _mean(self, group: Group, arm: Arm) -> Estimate:
        """The formula holds at one value of its context, so over a range or a list it is averaged."""
        sample = self.sample
        open_ = [
            name for name in varying(sample.where) if name in sample.plan.formula.free - group.key.keys()
        ]
        if not open_:
            return self._mean_at(group, arm, {})
        inside = np.isin(np.arange(len(sample.rows)), group.members)
        at_own_values, noise = np.zeros(len(sample.rows)), []
        for values in group.rows.frame.select(open_).unique(maintain_order=True).to_dicts():
            cell, one = inside & matching(sample.rows, values), self._mean_at(group, arm, values)
            at_own_values[cell] = one.value
            noise.append(replace(one, value=0.0) * (sample.rows.weight[cell].sum() / group.rows.weight.sum()))
        return sum(noise, mean(at_own_values, sample.rows, inside.astype(float)))

    def _mean_at(self, group: Group, arm: Arm, values: Mapping[str, Value]) -> Estimate:
        sample, records = self.sample, self.records
        fixed: dict[str, Value | None] = {
            name: one for name, one in sample.where.items() if isinstance(one, Value)
        }
        fixed |= {**values, **group.key, **dict(zip(sample.plan.estimand.treatments, arm, strict=True))}
        evaluation = Evaluation(records)
        distribution = evaluation.of(sample.plan.formula, fixed)
        distribution.pull(np.array([0.0, 1.0]))
        self.warnings += self._gaps(evaluation, f"{sample.label(arm)}{group.place}")
        thin = thin_arms(sample, group, {arm: sample.received(arm)})
        self.warnings += thin
        influence = records.span * (records.share * evaluation.influence).reshape(2, -1).sum(axis=0)
        estimate = Estimate(
            records.least + records.span * float(distribution.values[1]), influence, sample.rows
        )
        return estimate.without_interval() if any(one.code == "no_interval" for one in thin) else estimate

    def _gaps(self, evaluation: Evaluation, setting: str) -> list[Notice]:
        empty, thin, span = evaluation.empty, evaluation.thin, self.records.span
        needs = f"The formula for {setting} needs rows where"
        if empty.leverage > MOST_LEVERAGE_OF_EMPTY_CELLS:
            raise InputError(
                f"{needs} {empty}, and the table has none, so the answer would be largely a guess. "
                "Merge rare values, or get more rows."
            )
        messages = []
        if empty.leverage:
            messages.append(
                f"{needs} {empty}, and the table has none. The frequencies of the whole table stand in, "
                f"which may move the mean by up to {rounded(span * empty.leverage, 2)}; the interval leaves "
                "that doubt out."
            )
        if thin.leverage > MOST_LEVERAGE_OF_THIN_CELLS:
            messages.append(
                f"{needs} {thin}, and the table has fewer than {THIN_CELL} of each, so the interval may be "
                "too narrow. Merge rare values, or get more rows."
            )
        return [Notice("overlap", message) for message in messages]


def _refuse_what_cannot_be_counted(sample: Sample) -> None:
    if sample.settings.learner:
        raise InputError(
            "This effect needs a general formula, which is evaluated on the table's frequencies and trains "
            "no model. Leave learner out."
        )
    names = sorted(sample.plan.formula.variables - {sample.plan.estimand.on})
    if continuous := [name for name in names if sample.rows.columns[name].levels is None]:
        raise InputError(
            "This effect needs a general formula, which can only be estimated over discrete variables, and "
            f"{listed(continuous)} {'has' if len(continuous) == 1 else 'have'} many values. If they are "
            "codes or "
            f'few enough to count, say types={{{continuous[0]!r}: "category"}}. Otherwise cut them '
            "into bands yourself, knowing that wide bands leave some confounding behind."
        )
