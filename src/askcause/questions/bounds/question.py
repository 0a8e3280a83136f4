"""What `Bounds` asks, and what it finds."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import ClassVar, Literal, TypeAlias, TypedDict

from askcause.core.errors import InputError
from askcause.identify.estimand import Estimand
from askcause.questions.arguments import Event, Level, Treatment, Variable
from askcause.questions.base import TreatmentQuestion
from askcause.report.result import Result

Assume: TypeAlias = Literal["never_lowers", "never_raises"]


@dataclass(frozen=True)
class Bounds(TreatmentQuestion):
    """The least and greatest average effect that the table allows, however strong the hidden causes.

    Any instruments in the graph narrow them. Where the graph identifies the effect, both are its estimate.

    Args:
        treatment: The variable to change.
        on: The outcome.
        level: The treatment's value to ask about; by default each value but the baseline.
        baseline: The value to compare with; by default no, false, none, control or the least number.
        assume: `never_lowers` or `never_raises`: that in no row does the level, in place of the baseline,
            move the outcome that way.
        limits: A numeric outcome's least and greatest possible values; by default those in the table.
        event: The outcome's value whose probability is meant.
    """

    title: ClassVar[str] = "bounds"
    treatment: Treatment
    on: Variable
    _: KW_ONLY
    level: Level | None = None
    baseline: Level | None = None
    assume: Assume | None = None
    limits: tuple[float, float] | None = None
    event: Event | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (limits := self.limits) is None:
            return
        is_pair = isinstance(limits, tuple) and len(limits) == 2
        if not is_pair or not all(isinstance(one, Real) and math.isfinite(one) for one in limits):
            raise InputError(
                f"limits must be two finite numbers, the least and the greatest that {self.on} can be, as in "
                f"limits=(0, 100), not {limits!r}."
            )
        if limits[0] >= limits[1]:
            raise InputError(f"limits must be the least value and then a greater one, not {limits!r}.")

    @property
    def estimand(self) -> Estimand:
        return replace(super().estimand, bounded=True)

    @property
    def sign(self) -> int:
        """That which every row's effect is assumed to have, or 0."""
        return {"never_lowers": 1, "never_raises": -1, None: 0}[self.assume]


Given: TypeAlias = Literal["limits", "table", "instruments", "assumption", "graph"]


class Step(TypedDict):
    """The bounds for one `row` of the table, from what is `given` here and in the steps before."""

    row: int
    given: Given
    bound_low: float
    bound_high: float
    conf_low: float | None
    conf_high: float | None


@dataclass(frozen=True, eq=False, kw_only=True)
class BoundsResult(Result):
    """`losses` say why narrower bounds may exist. With none, the bounds are `sharp`."""

    question: Bounds
    identified: bool
    sharp: bool
    losses: list[str]
    steps: list[Step]
    limits: list[float] | None = None
