"""Holding no more than `fit_rows` of a table, for the questions that can score the rest part by part."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from askcause.core.errors import InputError
from askcause.data import Rows, Table
from askcause.data.memory import TooManyRows
from askcause.data.table import Keep
from askcause.identify.plans import Plan
from askcause.infer.groups import conditions, matching
from askcause.infer.sample import Settings

Outcome = TypeVar("Outcome")


def within_budget(plan: Plan, table: Table, settings: Settings, answer: Callable[[Rows], Outcome]) -> Outcome:
    """`answer` from the plan's rows, or from a draw of them that has the table as its `whole`.

    What a draw refuses, as for a value too rare to be in it, is asked again of all the rows if those fit.
    """
    if not _can_be_pooled(plan):
        return answer(table.count(plan.columns))
    was_drawn = False

    def narrowed(rows: Rows) -> Keep | None:
        nonlocal was_drawn
        was_drawn, where = True, plan.estimand.where
        return partial(matching, values=conditions(rows, where)) if where else None

    try:
        return answer(table.draw(plan.columns, settings.fit_rows, settings.seed, narrowed))
    except InputError:
        if was_drawn:
            with suppress(TooManyRows):
                return answer(table.count(plan.columns))
        raise


def _can_be_pooled(plan: Plan) -> bool:
    return (plan.adjusts or not plan.has_effect) and not plan.estimand.time_to
