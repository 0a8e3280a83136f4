"""Which action to give each row, at given costs and within a budget."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from askcause.core.errors import InputError
from askcause.core.kinds import Ints
from askcause.core.notices import Notice
from askcause.core.values import plain
from askcause.core.words import counted, listed, rounded
from askcause.data import Table
from askcause.infer.decision.chooser import Chooser
from askcause.infer.decision.menu import Menu
from askcause.infer.decision.payoffs import check_number
from askcause.questions.base import Kind
from askcause.questions.best_action.estimation import estimate_best_action
from askcause.questions.best_action.exact import exact_best_action
from askcause.questions.best_action.question import BestAction, BestActionResult, EvaluationResult, GainResult
from askcause.questions.best_action.terms import named
from askcause.questions.best_action.view import BestActionView, EvaluationView
from askcause.questions.scoring import Scores, ScoringAnswer, typed_rows
from askcause.report.answer import PlannedAnswer

__all__ = ["KIND", "BestAction", "BestActionAnswer", "EvaluationAnswer"]


class _GainAnswer(PlannedAnswer):
    _result: GainResult

    @property
    def estimate(self) -> float:
        """The gain for the average row, after costs, over giving everyone the baseline."""
        return self._result.gain["estimate"]

    @property
    def interval(self) -> tuple[float | None, float | None]:
        """The two bounds of that."""
        return self._result.gain["conf_low"], self._result.gain["conf_high"]


class EvaluationAnswer(_GainAnswer):
    """The gain of the user's own actions, with a table like that of the recommended ones."""

    _result: EvaluationResult
    _view_class = EvaluationView

    @property
    def gap(self) -> float:
        """What the recommended choices gain beyond these, on rows that they did not learn from."""
        return self._result.gap["estimate"]

    @property
    def gap_interval(self) -> tuple[float | None, float | None]:
        """The two bounds of that."""
        return self._result.gap["conf_low"], self._result.gap["conf_high"]


class BestActionAnswer(_GainAnswer, ScoringAnswer):
    """A row for each action: the `share` who get it, its `cost` for one of them, and their part of the gain.

    The gain is judged on rows that the rule did not learn from, so it slightly understates the final rule,
    which learns from every row. Where telling rows apart shows no gain, all get the best single action.
    """

    _result: BestActionResult
    _view_class = BestActionView
    _scoring_options = ("budget", "goal")

    @property
    def personalised(self) -> bool:
        """Whether the choices tell rows apart by how they respond."""
        return self._result.personalised

    @property
    def rules(self) -> list[str]:
        """A few lines that come close to `choose`; none where all rows are treated alike."""
        return list(self._result.rules)

    def choose(
        self,
        data: Any = None,
        *,
        budget: float | None = None,
        counts: str | None = None,
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> NDArray[Any]:
        """Each row's action, in order. Rows that tie for the last of a budget are served by lot.

        Args:
            data: Anything that `Study` takes, with the context's columns and any that hold a value or a cost;
                by default the study's own rows. Unseen values are treated as by an uplift's `predict`.
            budget: The most to spend on these rows in all. By default, new rows must return as much on their
                cost as the study's had to, and spend at most its budget, or pro rata if they are more.
            counts: The column that says how many rows each of `data` stands for. They get one action.
            types: As for `Study`, where a column's dates or decimal marks are ambiguous.
            sheet: The worksheet of an xlsx file.
            encoding: That of a text file; by default it is detected.
        """

        def chosen(table: Table) -> tuple[Ints, list[Notice]]:
            menu, unseen = self._menu(table)
            return self._chosen(table, menu, budget)[0], unseen

        reading = {"types": types, "sheet": sheet, "encoding": encoding} | (
            {"counts": counts} if counts else {}
        )
        places = self._applied(chosen, data, **reading)
        actions = [plain(arm) for arm in self._chooser.options.arms]
        return (np.fromiter(actions, object) if self._is_joint else np.array(actions))[places]

    def predict(
        self,
        data: Any = None,
        *,
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Each row's expected outcome under each action, in a column named as the action is printed.

        These are means over rows like it, and not what this very row would do: `WhatIf` gives bounds for
        that. An action that such rows hardly ever had draws a warning. The arguments are those of `choose`.
        """

        def predicted(table: Table) -> tuple[pl.DataFrame, list[Notice]]:
            menu, unseen = self._menu(table)
            return self._outcomes(menu), [*unseen, *self._extrapolated(menu)]

        return self._applied(predicted, data, types=types, sheet=sheet, encoding=encoding)

    def cheapest(
        self,
        data: Any,
        goal: float,
        *,
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> pl.Series:
        """Each row's least costly action whose expected outcome reaches `goal`, or null if none does.

        With a negative value, it must be at most `goal`. That is a mean over rows like this one, and no
        promise for it. Of equal costs the baseline wins, then the most worth. The rest is as for `choose`.
        """

        def found(table: Table) -> tuple[pl.Series, list[Notice]]:
            menu, unseen = self._menu(table)
            return self._actions("cheapest", self._reaching(menu, goal), as_text=False), unseen

        return self._applied(found, data, types=types, sheet=sheet, encoding=encoding)

    def evaluate(self, assignment: Any) -> EvaluationAnswer:
        """The gain of your own actions for the study's rows, and its gap to that of the recommended ones.

        Args:
            assignment: A column's name, or a sequence with an action for each row. It must not have been
                chosen in the light of these rows' outcomes. The treatment's own name judges what was done.
        """
        result, fitted = self._result, self._result.fitted
        if self._table is None or fitted is None:
            raise InputError(
                "evaluate needs the study's rows, which a stored answer or a network's does not have. "
                "Ask a Study, and evaluate on its answer."
            )
        if fitted.judge is None:
            raise InputError(
                "This answer rests on a draw of the table's rows, so it cannot judge actions for them all. "
                "Raise fit_rows, or study a sample."
            )
        return EvaluationAnswer(fitted.judge.evaluated(self._table, assignment, result.rows), self._inputs)

    @property
    def _chooser(self) -> Chooser:
        chooser: Chooser = self._models().chooser
        return chooser

    @property
    def _is_joint(self) -> bool:
        return len(self._result.question.treatments) > 1

    @property
    def _reads(self) -> Sequence[str]:
        return [column.name for column in self._chooser.options.columns]

    def _scores(self, table: Table, **options: Any) -> Scores:
        menu, notices = self._menu(table)
        chosen, believed = self._chosen(table, menu, options.get("budget"))
        gain, cost = (one[np.arange(len(chosen)), chosen] for one in (believed.worth, menu.cost))
        columns = [self._actions("action", chosen), pl.Series("gain", gain + 0.0), pl.Series("cost", cost)]
        if "goal" in options:
            columns.append(self._actions("cheapest", self._reaching(menu, options["goal"])))
        if self._chooser.allowance and "budget" not in options and table is not self._table:
            message = (
                f"These {counted(menu.count.sum(), 'row')} cost {rounded(float(menu.count @ cost))} in all, "
                "at the return on cost that the study's budget reached. Give --budget to set a total."
            )
            notices.append(Notice("scoring", message))
        outcomes = self._outcomes(menu).rename(partial(str.__add__, "expected_"))
        return Scores(pl.DataFrame(columns).hstack(outcomes), notices)

    def _menu(self, table: Table) -> tuple[Menu, list[Notice]]:
        options = self._chooser.options
        frame, count = typed_rows(table, options.columns), table.counts()
        count = np.ones(frame.height) if count is None else count
        return options.menu(frame, count, count)

    def _chosen(self, table: Table, menu: Menu, budget: float | None) -> tuple[Ints, Menu]:
        """Each row's action, and the menu that it came from."""
        if budget is None:
            budget = self._result.question.budget if table is self._table else None
        elif budget != math.inf:
            check_number("budget", budget)
        believed = self._chooser.believed(menu, budget)
        return self._chooser.choose(believed, budget), believed

    def _reaching(self, menu: Menu, goal: float) -> Ints:
        check_number("goal", goal)
        if self._result.event is not None and not 0 <= goal <= 1:
            raise InputError(f"The outcome is a probability, so goal must lie from 0 to 1, not {goal!r}.")
        return menu.reaching(goal)

    def _actions(self, name: str, places: Ints, *, as_text: bool = True) -> pl.Series:
        """Null at -1. A file holds a joint action as text."""
        arms = self._chooser.options.arms
        if self._is_joint and not as_text:
            return pl.Series(name, [(*arms, None)[place] for place in places], pl.Object)
        return pl.Series(name, [*map(named if self._is_joint else plain, arms), None], strict=False).gather(
            places
        )

    def _outcomes(self, menu: Menu) -> pl.DataFrame:
        expected, arms = menu.expected, self._chooser.options.arms
        return pl.DataFrame(
            {named(arm): expected.base + one for arm, one in zip(arms, expected.effects.T, strict=True)}
        )

    def _extrapolated(self, menu: Menu) -> list[Notice]:
        arms, barred = self._chooser.options.arms, ~menu.allowed
        lacking = [named(arm) for arm, rows in zip(arms, barred.T, strict=True) if rows.any()]
        message = (
            f"For {counted(barred.any(axis=1).sum(), 'row')}, the outcome under {listed(lacking, 'or')} is "
            "extrapolated: rows like them hardly ever had it."
        )
        return [Notice("overlap", message)] if lacking else []


KIND = Kind(
    BestAction,
    {BestActionResult: BestActionAnswer, EvaluationResult: EvaluationAnswer},
    estimate_best_action,
    exact_best_action,
    scores_rows=True,
)
