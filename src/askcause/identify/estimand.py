"""What a plan is made for, in terms that belong to no one question."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from askcause.core.kinds import Value
from askcause.core.time_to import TimeTo

Among: TypeAlias = Literal["all", "treated", "overlap"]


@dataclass(frozen=True)
class Estimand:
    """The mean of `on` when the `treatments` are set.

    Attributes:
        groups: One mean for each value of these variables.
        where: Only the rows that meet these conditions: each a value, a `Between` or a tuple of values.
        per_row: Whether the effect is wanted as a function of a row's `context`.
        context: None leaves the choice to the planner.
        mediators: Split the effect into what passes these and what does not.
        instruments: The variables whose sway over the treatment is to give its effect.
        offers_among: Whether the asker can choose `among`, so that advice may name it.
        event: The outcome's value whose probability is meant.
        time_to: How the outcome takes time, if it does.
        bounded: Whether bounds will do, where no formula gives the effect.
    """

    treatments: tuple[str, ...]
    on: str
    groups: tuple[str, ...] = ()
    where: Mapping[str, Any] = field(default_factory=dict)
    per_row: bool = False
    context: tuple[str, ...] | None = None
    mediators: tuple[str, ...] = ()
    instruments: tuple[str, ...] = ()
    among: Among = "all"
    offers_among: bool = False
    event: Value | None = None
    time_to: TimeTo | None = None
    bounded: bool = False

    @property
    def given(self) -> tuple[str, ...]:
        """The variables that the answer is conditional on."""
        return tuple(dict.fromkeys([*self.where, *self.groups, *(self.context or ())]))

    @property
    def variables(self) -> tuple[str, ...]:
        """Every variable that is named."""
        return (*self.treatments, self.on, *self.instruments, *self.mediators, *self.given)
