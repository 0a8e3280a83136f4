"""The plan: which columns a model may see, which technique reads it, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from askcause.graph.model import MixedGraph, Path
from askcause.notices import Notice
from askcause.questions import TreatmentQuestion

Route: TypeAlias = Literal["no_effect", "adjustment", "frontdoor", "general", "instrument"]
Role: TypeAlias = Literal[
    "treatment", "outcome", "adjusted", "mediator", "instrument", "used", "barred", "unneeded", "latent"
]


@dataclass(frozen=True)
class Stage:
    """One treatment of a joint intervention, with all the covariates to hold fixed when it is set."""

    treatment: str
    covariates: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    """How the graph answers one question. It holds no data.

    Attributes:
        route: The technique that identifies the answer.
        formula: The answer in terms of what can be observed; `str` and `.latex()` print it.
        reasons: Why each variable is in or out, with the path that decides it.
        roles: The same in one word.
        paths: The deciding path of each variable that has one.
        covariates: What the models hold fixed beside the treatment, sorted. The question's `by`, `where` and
            `context` variables are always among them.
        mediators: The front door's variables, or those that a mediation goes through.
        stages: For treatments that follow each other, the order in which they are set.
        assumptions: What must be true, beyond the graph, for the answer to hold.
    """

    question: TreatmentQuestion
    graph: MixedGraph = field(repr=False)
    route: Route
    formula: Any
    reasons: Mapping[str, str] = field(repr=False)
    roles: Mapping[str, Role] = field(repr=False)
    paths: Mapping[str, Path] = field(repr=False)
    covariates: tuple[str, ...] = ()
    mediators: tuple[str, ...] = ()
    stages: tuple[Stage, ...] = ()
    assumptions: tuple[str, ...] = ()
    warnings: tuple[Notice, ...] = ()

    @property
    def adjustment(self) -> tuple[str, ...]:
        """The adjustment set; empty on other routes."""
        return self.covariates if self.route == "adjustment" else ()

    @property
    def features(self) -> tuple[str, ...]:
        """All that the models see, the treatment included."""
        seen = ("treatment", "adjusted", "mediator", "instrument", "used")
        return tuple(sorted(name for name, role in self.roles.items() if role in seen))

    @property
    def columns(self) -> tuple[str, ...]:
        """All that is read from the table."""
        return tuple(sorted({*self.features, *self.covariates, *self.question.variables}))
