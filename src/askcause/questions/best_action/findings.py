"""From a trial of the models to a recommendation, with its gain and its rivals. Tables and networks alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.core.values import Arm, plain
from askcause.core.words import listed, percent
from askcause.data.rows import Rows
from askcause.infer.decision.allocation import check_budget
from askcause.infer.decision.chooser import Allowance, Chooser, Options
from askcause.infer.decision.menu import Menu
from askcause.infer.decision.short_rules import Group, short_rules
from askcause.infer.decision.trial import Plans, Trial
from askcause.infer.intervals import Interval
from askcause.questions.best_action.question import BestAction, Single
from askcause.questions.best_action.terms import named
from askcause.report.result import tabulate

CURVE_STEPS = 16


@dataclass(frozen=True, eq=False)
class Findings:
    """`total` is the number of rows that the question's budget is for."""

    question: BestAction
    options: Options
    trial: Trial
    total: float
    seed: int

    @property
    def budget(self) -> float | None:
        """For the average row."""
        return None if self.question.budget is None else self.question.budget / self.total

    @cached_property
    def personalising(self) -> Interval:
        return self.trial.gain(self._personal - self._alike)

    @cached_property
    def personal(self) -> bool:
        """Where a budget must leave some rows out, even a doubtful order is no worse than a lot."""
        if np.allclose(self._personal.final, self._alike.final):
            return False
        return (self.personalising["conf_low"] or 0) > 0 or self.trial.menu.alike().exceeds(self.budget)

    @property
    def plans(self) -> Plans:
        """Those that are recommended."""
        return self._personal if self.personal else self._alike

    @property
    def chooser(self) -> Chooser:
        total, cutoff = self.question.budget, self._believed.cutoff(self.budget)
        allowance = None if total is None else Allowance(float(total), float(self.total), cutoff)
        return Chooser(self.options, self.trial.menu.usual(), self.personal, allowance, self.seed)

    def table(self) -> list[dict[str, Any]]:
        menu, given = self.trial.menu, self.plans.final.sum(axis=0) > 0
        # Earlier models may have given an action that the final one drops. Its commonest stands in.
        commonest = 1 + int((menu.weight @ self.plans.final[:, 1:]).argmax())
        credited = np.where(given, np.arange(len(given)), commonest)
        gains = [self.trial.gain(self.plans, 1.0 * (credited == action)) for action in range(len(given))]
        return action_rows(
            self.question, self.options.arms, self.trial.rows, self.plans.final, menu.cost, gains
        )

    def facts(self) -> dict[str, Any]:
        """The fields of a `BestActionResult`."""
        trial, single = self.trial, self.trial.plans(lambda menu: menu.single(self.budget)[2])
        action, reach, _ = trial.menu.single(self.budget)
        return {
            "gain": trial.gain(self.plans),
            "cost": trial.menu.spend(self.plans.final),
            "personalised": self.personal,
            "personalising": self.personalising,
            "single": Single(action=named(self.options.arms[action]), reach=reach, gain=trial.gain(single)),
            "over_single": trial.gain(self.plans - single),
            "for_all": self._for_all(),
            "curve": self._curve(),
            **self._rules(),
        }

    @cached_property
    def _personal(self) -> Plans:
        return self.trial.plans(lambda menu: menu.best(self.budget))

    @cached_property
    def _alike(self) -> Plans:
        return self.trial.plans(lambda menu: menu.alike().best(self.budget))

    @cached_property
    def _believed(self) -> Menu:
        return self.trial.menu if self.personal else self.trial.menu.alike()

    def _for_all(self) -> pl.DataFrame:
        menu, rows = self.trial.menu, []
        for action, arm in enumerate(self.options.arms[1:], 1):
            plan = menu.for_all(action)
            gain = self.trial.gain(Plans(plan, plan[self.trial.members]))
            share = float(np.average(plan[:, action], weights=menu.weight))
            rows.append({"level": plain(arm), **gain, "share": share, "cost": menu.spend(plan)})
        return tabulate(rows)

    def _curve(self) -> pl.DataFrame | None:
        """From the cheapest plan to the one that gains most."""
        menu = self.trial.menu
        least = menu.ladder.spend(menu.count) / menu.count.sum()
        most = max(menu.spend(plan) for plan in (menu.best(None), self.plans.final))
        if np.isclose(least, most, rtol=1e-9, atol=0):
            return None
        budgets = {*np.linspace(least, most, CURVE_STEPS + 1).tolist(), min(self.budget or most, most)}
        return tabulate([self._at(budget) for budget in sorted(budgets)])

    def _at(self, budget: float) -> dict[str, Any]:
        gain = self.trial.gain(self.trial.plans(lambda menu: menu.best(budget)))
        single = self.trial.gain(self.trial.plans(lambda menu: menu.single(budget)[2]))
        return {"budget": budget, **gain, "single": single["estimate"]}

    def _rules(self) -> dict[str, Any]:
        options, plan = self.options, self.plans.final
        if np.allclose(plan, plan[0]):
            return {"rules": []}
        columns = options.columns if self.personal or options.restrictions else options.amounts
        groups, kept = short_rules(self._believed, self.trial.rows.frame, columns, self.budget, self.seed)
        if len(groups) < 2:
            return {"rules": []}
        rules = [f"Where {one}: {self._given(group)}" for group in groups[:-1] for one in group.conditions]
        return {"rules": [*rules, f"Otherwise: {self._given(groups[-1])}"], "rules_keep": kept}

    def _given(self, group: Group) -> str:
        shares = {
            named(arm): share for arm, share in zip(self.options.arms, group.actions, strict=True) if share
        }
        if len(shares) == 1:
            return listed(shares)
        return listed(f"{name} for {percent(share)}" for name, share in reversed(shares.items())) + ", by lot"


def check_cheapest(cost: Floats, count: Floats, budget: float | None, total: float) -> None:
    """For a budget that is spent on a `total` of rows like these."""
    check_budget(budget, float(count @ cost.min(axis=1)) * (total / count.sum()), total)


def action_rows(
    question: BestAction,
    arms: Sequence[Arm],
    rows: Rows,
    plan: Floats,
    cost: Floats,
    gains: Sequence[Interval],
) -> list[dict[str, Any]]:
    """`cost` becomes the mean for those who get the action, or if none do, for all."""
    return [
        {
            "treatment": ", ".join(question.treatments),
            "level": plain(arm),
            "baseline": plain(arms[0]),
            **gain,
            "n": round(float(rows.count @ gets)),
            "share": float(np.average(gets, weights=rows.weight)),
            "cost": float(np.average(paid, weights=rows.count * (gets if gets.any() else 1))),
        }
        for arm, gain, gets, paid in zip(arms, gains, plan.T, cost.T, strict=True)
    ]
