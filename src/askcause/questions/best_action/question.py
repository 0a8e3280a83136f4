"""What `BestAction` asks, and what it finds."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypedDict

import polars as pl

from askcause.core.errors import InputError
from askcause.core.time_to import time_columns
from askcause.core.values import names_in
from askcause.core.words import listed, suggestion
from askcause.data.layout import name_key
from askcause.graph import Graph
from askcause.identify.estimand import Estimand
from askcause.identify.planner import identify
from askcause.identify.plans import Plan
from askcause.identify.problem import Adjust
from askcause.infer.decision.chooser import Chooser
from askcause.infer.decision.payoffs import check_number, check_value
from askcause.infer.decision.stored import read_chooser, stored_chooser
from askcause.infer.intervals import Interval
from askcause.questions.arguments import AnyVariables, Event, Level, Levels, Outcome, Treatments
from askcause.questions.base import TreatmentQuestion
from askcause.report.result import Result

Amount: TypeAlias = float | str
"""A number, or the name of the column that holds each row's."""
Costs: TypeAlias = Amount | Mapping[Any, Amount]
"""Of one treatment: for each unit of it, or for each of its levels."""


@dataclass(frozen=True)
class BestAction(TreatmentQuestion):
    """Which action to give each row, and what that gains over giving everyone the baseline.

    An action's worth is `value` times the outcome, less its cost. It needs an adjustment set. An action that
    fewer than 25 rows or 5 clusters had is left out, and no row gets one that rows like it hardly ever had.

    Args:
        treatment: The variable to set, or a list of discrete ones, whose actions are tuples: 100 at most.
        on: The outcome: a variable, or a `TimeTo`.
        costs: `{level: cost}`, where a level that is left out costs nothing; or for a treatment that is a
            number, the cost of one unit of it. For a list, `{name: either}`, added up. A cost may be the name
            of a column that is settled before the action. It need not be in the graph.
        value: Of one more unit of the outcome, or of one more event; negative for an outcome to avoid. It may
            name such a column too, or the treatment: a sale is worth its `Price`.
        budget: The most that the study's rows may cost in all. For a `Network`, the most for the average row.
        context: As for `Uplift`, but it may be empty.
        at: The actions to choose among, beside the baseline. By default every level; of a continuous
            treatment, the doses that `costs` names, or else about ten round ones.
        baseline: As for `Effect`. Of doses, by default the least that is named; else 0, or the middle one.
        event: As for `Effect`.
    """

    title: ClassVar[str] = "best_action"
    treatment: Treatments
    on: Outcome
    _: KW_ONLY
    costs: Costs | Mapping[str, Costs] | None = None
    value: Amount = 1
    budget: float | None = None
    context: AnyVariables | None = None
    at: Levels | None = None
    baseline: Level | None = None
    event: Event | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.value, str):
            check_value(self.value)
        for amount in self._costs():
            if not isinstance(amount, str):
                check_number("A cost", amount, " or a column's name")
        if self.budget is not None:
            check_number("budget", self.budget)
            if not any(self._costs()):
                raise InputError("A budget caps the total cost, and no action costs anything. Give costs.")

    @property
    def estimand(self) -> Estimand:
        context = None if self.context is None else names_in(self.context)
        return replace(super().estimand, per_row=True, context=context)

    @property
    def costs_by_treatment(self) -> Mapping[str, Costs]:
        costs, names = self.costs, self.treatments
        if costs is None:
            return {}
        if len(names) == 1:
            nested = isinstance(costs, Mapping) and isinstance(costs.get(names[0]), Mapping)
            if not nested:
                return {names[0]: costs}  # type: ignore[dict-item]
        for name in costs if isinstance(costs, Mapping) else [costs]:
            if not isinstance(costs, Mapping) or name not in names:
                raise InputError(
                    f"For {listed(names)}, costs go by treatment, as in {{{names[0]!r}: {{level: cost}}}}, "
                    f"and {name!r} is not one.{suggestion(str(name), names)}"
                )
        return costs  # type: ignore[return-value]

    @property
    def amounts(self) -> tuple[str, ...]:
        """The columns that hold a row's own value or costs."""
        named = {one for one in (self.value, *self._costs()) if isinstance(one, str)}
        return tuple(sorted(named.difference(self.treatments)))

    def check_amounts(self, graph: Graph) -> None:
        later = {*graph.descendants([*self.treatments, str(self.on)]), *time_columns(self.estimand.time_to)}
        spellings = {name_key(name): name for name in (*graph.nodes, *later)}
        for name in self.amounts:
            if name in later:
                raise InputError(
                    f"{name} is not known until after {listed(self.treatments)} is set, so it cannot be a "
                    "row's value or cost. Use a column that is settled before, or make money the outcome."
                )
            if name not in graph.nodes and name_key(name) in spellings:
                raise InputError(f"Spell {name!r} as the graph does: {spellings[name_key(name)]!r}.")

    def _costs(self) -> Iterator[Any]:
        for costs in self.costs_by_treatment.values():
            yield from costs.values() if isinstance(costs, Mapping) else [costs]

    def _identified(self, graph: Graph, adjust: Adjust) -> Plan:
        """Choices depend on a row's amounts, so those of the graph join the context."""
        found = super()._identified(graph, adjust)
        self.check_amounts(graph)
        if missing := [name for name in self.amounts if name in graph.nodes and name not in found.context]:
            wider = identify(replace(self.estimand, context=(*found.context, *missing)), graph, adjust)
            found = replace(wider, estimand=self.estimand, question=self)
        if not (outside := [name for name in self.amounts if name not in graph.nodes]):
            return found
        assumption = (
            f"Each row's {listed(outside)}, which the graph lacks, is settled before the action and had no "
            "part in choosing it."
        )
        return replace(
            found,
            roles={**found.roles, **dict.fromkeys(outside, "used")},
            reasons={**found.reasons, **dict.fromkeys(outside, "It gives each row's value or cost.")},
            assumptions=(*found.assumptions, assumption),
        )


class Single(TypedDict):
    """The best one `action` for all, and its `gain`. Under a budget it may `reach` only a share, by lot."""

    action: str
    reach: float
    gain: Interval


class Fitted(NamedTuple):
    """The rule, and until it is stored, the `evaluation.Judge` that holds the study's rows."""

    chooser: Chooser
    judge: Any = None


@dataclass(frozen=True, eq=False, kw_only=True)
class GainResult(Result):
    """A row for each action, the baseline first.

    Attributes:
        gain: For the average row, over giving everyone the baseline.
        cost: Of the average row.
        rows: How many the table has; None for a network.
    """

    question: BestAction
    gain: Interval
    cost: float
    rows: int | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class BestActionResult(GainResult):
    """What the recommended choices gain.

    Attributes:
        personalised: Whether they tell rows apart by how they respond.
        personalising: What that adds to taking all rows to respond alike.
        over_single: What the choices add to the best `single` action.
        rules: Short ones, which are expected to keep a share `rules_keep` of the gain.
        for_all: The gain from giving each action to every row that may have it, whatever the budget.
        curve: The gain at each `budget` for the average row, and that of the best `single` action.
    """

    personalised: bool
    personalising: Interval
    single: Single
    over_single: Interval
    rules: list[str]
    rules_keep: float | None = None
    for_all: pl.DataFrame
    curve: pl.DataFrame | None = None
    fitted: Fitted | None = field(default=None, repr=False)

    def stored_models(self) -> Any:
        return self.fitted and stored_chooser(self.fitted.chooser)

    @classmethod
    def read_models(cls, stored: Any) -> Fitted:
        return Fitted(read_chooser(stored))


@dataclass(frozen=True, eq=False, kw_only=True)
class EvaluationResult(GainResult):
    """What the user's own actions gain.

    Attributes:
        assignment: Their column, if they came from one.
        gap: What the recommended choices add to them.
    """

    follow_up: ClassVar[str] = "evaluation"
    gap: Interval
    assignment: str | None = None
