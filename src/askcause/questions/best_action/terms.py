"""The actions that a `BestAction` chooses among, and what each is worth and costs."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Value
from askcause.core.notices import Notice
from askcause.core.values import MOST_ARMS, Arm, all_arms, compare, find_arm, find_value, plain
from askcause.core.words import listed, shown
from askcause.data.rows import Rows
from askcause.infer.contrast import find_dose, is_continuous, treatment_values
from askcause.infer.decision.payoffs import Payoffs
from askcause.infer.uplift.doses import grid
from askcause.questions.best_action.question import Amount, BestAction


@dataclass(frozen=True, eq=False)
class Terms:
    """`arms` begin with the baseline. `costs` are by treatment, and by its own values."""

    question: BestAction
    arms: tuple[Arm, ...]
    costs: Mapping[str, Amount | Mapping[Value, Amount]]
    warnings: tuple[Notice, ...] = ()

    @classmethod
    def of_rows(cls, question: BestAction, rows: Rows) -> "Terms":
        names = question.treatments
        if is_continuous(rows, names):
            return cls._of_doses(question, rows)
        ordered = [name for name in names if rows.frame[name].dtype == pl.Enum]
        return cls.of_levels(question, treatment_values(rows, names), ordered)

    @classmethod
    def of_levels(
        cls, question: BestAction, values: Mapping[str, Sequence[Value]], ordered: Collection[str] = ()
    ) -> "Terms":
        arms = all_arms(values) if question.at is None else [find_arm(one, values) for one in question.at]
        if question.baseline is None:
            usual = [compare({name: known}, ordered=ordered) for name, known in values.items()]
            baseline = tuple(one.baseline[0] for one in usual)
        else:
            usual, baseline = [], find_arm(question.baseline, values)
        costs = _costs(question, lambda name, level: find_value(name, level, values[name]))
        warnings = tuple(warning for one in usual for warning in one.warnings)
        return cls(question, _distinct(baseline, arms), costs, warnings)

    @classmethod
    def _of_doses(cls, question: BestAction, rows: Rows) -> "Terms":
        [name] = question.treatments
        dose, priced = partial(find_dose, rows, name), question.costs_by_treatment.get(name)
        named = question.at or (tuple(priced) if isinstance(priced, Mapping) else ())
        doses = sorted(map(dose, named or grid(rows, name)))
        usual = doses[0] if named else next((one for one in doses if not one), doses[len(doses) // 2])
        arms = _distinct((usual if question.baseline is None else dose(question.baseline),), [*zip(doses)])
        costs = _costs(question, lambda _, level: find_value(name, level, [one for (one,) in arms]))
        return cls(question, arms, costs)

    def payoffs(self, arms: Sequence[Arm]) -> Payoffs:
        values = [self._spread(self.question.value, arm) for arm in arms]
        costs = [sum((self._cost(name, arm) for name in self.costs), 0 * values[0]) for arm in arms]
        return Payoffs(np.column_stack(values), np.column_stack(costs))

    def _cost(self, name: str, arm: Arm) -> Floats:
        costs = self.costs[name]
        if isinstance(costs, Mapping):
            return self._spread(costs.get(arm[self.question.treatments.index(name)], 0), arm)
        return self._number(name, arm) * self._spread(1 if costs == name else costs, arm)

    def _spread(self, amount: Amount, arm: Arm) -> Floats:
        """As a column of `Payoffs`."""
        marks = np.eye(1 + len(self.question.amounts))
        if amount in self.question.amounts:
            return np.asarray(marks[1 + self.question.amounts.index(amount)])
        return np.asarray(marks[0] * (self._number(amount, arm) if isinstance(amount, str) else amount))

    def _number(self, name: str, arm: Arm) -> float:
        level = arm[self.question.treatments.index(name)]
        if not isinstance(level, int | float):
            example = self.arms[-1][self.question.treatments.index(name)]
            raise InputError(
                f"{name} is not a number, so it can be no value, and has no cost for each unit. Give a cost "
                f"for each level, as in costs={{{example!r}: 2}}."
            )
        return float(level)


def named(arm: Arm) -> str:
    return shown(plain(arm))


def _distinct(baseline: Arm, arms: Sequence[Arm]) -> tuple[Arm, ...]:
    found = tuple(dict.fromkeys([baseline, *arms]))
    if len(found) < 2:
        raise InputError(
            f"The only action is {named(baseline)}, so there is nothing to choose. Give another."
        )
    if len(found) > MOST_ARMS:
        raise InputError(f"There are {len(found):,} actions, and the limit is {MOST_ARMS}. Name fewer in at.")
    return found


def _costs(
    question: BestAction, find: Callable[[str, object], Value]
) -> dict[str, Amount | Mapping[Value, Amount]]:
    found: dict[str, Amount | Mapping[Value, Amount]] = {}
    for name, costs in question.costs_by_treatment.items():
        if not isinstance(costs, Mapping):
            found[name] = costs
            continue
        try:
            found[name] = by_level = {find(name, level): cost for level, cost in costs.items()}
        except InputError as error:
            raise InputError(f"costs names an action that does not exist. {error}") from None
        if len(by_level) < len(costs):
            raise InputError(f"costs names one level of {name} twice, among {listed(map(repr, costs))}.")
    return found
