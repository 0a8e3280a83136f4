"""An estimand and a graph, checked against each other, and what a route makes of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

from askcause.core.errors import InputError
from askcause.core.words import listed, suggestion
from askcause.graph.model import MixedGraph, Path
from askcause.graph.separation import as_drawn, directed_path
from askcause.graph.surgery import restricted
from askcause.identify.estimand import Estimand
from askcause.identify.formula import P

Adjust: TypeAlias = Literal["optimal", "minimal"] | tuple[str, ...]


@dataclass(frozen=True)
class Problem:
    """What every route starts from.

    Attributes:
        graph: The graph as the user drew it.
        dag: The same with only `->` and `<->`; for a partly directed graph, one that stands for them all.
        doubtful: What may follow the treatment in a partly directed graph, each with a path that shows it.
        barred: Those of them that a PAG forbids adjusting for.
        held: The variables that decided which rows are in the table, and so are held fixed already.
        also_held: Those that did, but may still vary in it, and must be among the covariates.
    """

    estimand: Estimand
    graph: MixedGraph
    dag: MixedGraph
    adjust: Adjust
    doubtful: Mapping[str, Path] = field(default_factory=dict)
    barred: frozenset[str] = frozenset()
    held: tuple[str, ...] = ()
    also_held: tuple[str, ...] = ()

    @property
    def treatments(self) -> tuple[str, ...]:
        return self.estimand.treatments

    @property
    def outcome(self) -> str:
        return self.estimand.on

    @property
    def mediators(self) -> tuple[str, ...]:
        return tuple(sorted(self.estimand.mediators))

    @property
    def instruments(self) -> tuple[str, ...]:
        return self.estimand.instruments

    @property
    def among(self) -> str:
        return self.estimand.among

    @property
    def needs_adjustment(self) -> bool:
        return self.estimand.per_row or bool(self.mediators) or self.among != "all"

    @cached_property
    def context(self) -> tuple[str, ...]:
        return tuple(sorted(self.estimand.given))

    @property
    def required(self) -> tuple[str, ...]:
        """What every set of covariates must hold."""
        return self.context + self.also_held

    @property
    def idle(self) -> frozenset[str]:
        """What is held already, and so is no covariate unless `adjust` names it."""
        return frozenset(self.held).difference(self.adjust if isinstance(self.adjust, tuple) else ())

    @cached_property
    def consequences(self) -> frozenset[str]:
        """The treatments and all that may follow them."""
        return self.dag.descendants(self.treatments).union(self.doubtful)

    @cached_property
    def has_effect(self) -> bool:
        return self.outcome in self.consequences

    @cached_property
    def ancestral(self) -> "Problem":
        """The same problem among its variables' ancestors, which alone decide whether it has an answer."""
        ends = (*self.estimand.variables, *self.held, *self.also_held)
        return replace(self, dag=restricted(self.dag, self.dag.ancestors(ends)))

    @cached_property
    def time_order(self) -> tuple[str, ...]:
        """Treatments, outcome, context and their ancestors: causes first, the context as early as can be."""
        parents = self.dag.parents
        order: dict[str, None] = {}
        waiting = [self.outcome, *sorted(self.treatments, reverse=True), *self.context[::-1]]
        while waiting:
            earlier = [name for name in parents[waiting[-1]] if name not in order]
            if earlier:
                waiting += sorted(earlier, reverse=True)
            else:
                order.setdefault(waiting.pop())
        return tuple(order)

    @property
    def subject(self) -> str:
        return f"the effect of {listed(self.treatments)} on {self.outcome}"

    @property
    def bounds_remedy(self) -> list[str]:
        """The offer of bounds, where they answer something like the question."""
        asked = f"Bounds({self.treatments[0]!r}, on={self.outcome!r})"
        offer = f"Ask for {asked}: the least and greatest average effect that the table allows."
        return [offer] * (len(self.treatments) == 1)

    def drawn(self, path: Path) -> Path:
        """A path of `dag`, with the marks that the user drew."""
        return as_drawn(self.graph, path)

    def spread_of(self, covariates: frozenset[str]) -> P:
        """The distribution of the covariates within the context."""
        return P(tuple(sorted(covariates.difference(self.context))), self.context)


def checked_adjust(adjust: object) -> Adjust:
    if isinstance(adjust, str):
        if adjust == "optimal":
            return "optimal"
        if adjust == "minimal":
            return "minimal"
        hint = suggestion(adjust, ["optimal", "minimal"]) or f" For that one column, write [{adjust!r}]."
        raise InputError(f"adjust must be 'optimal', 'minimal' or a list of columns, not {adjust!r}.{hint}")
    names = list(adjust) if isinstance(adjust, Iterable) else [adjust]
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"adjust must be 'optimal', 'minimal' or a list of columns' names, not {adjust!r}.")
    return tuple(sorted({str(name) for name in names}))


def check_names(names: Iterable[str], graph: MixedGraph) -> None:
    """Refuse a name that the graph lacks or that it declares latent."""
    for name in names:
        if name not in graph.parents:
            hint = suggestion(name, graph.nodes) or f" Its variables are {listed(graph.nodes, most=12)}."
            raise InputError(f"The graph has no variable {name!r}.{hint}")
        if name in graph.latent & graph.selected:
            raise InputError(
                f"{name} decided which rows are in the table, and is no column of it, so a question cannot "
                "use it. Every plan holds it fixed already."
            )
        if name in graph.latent:
            raise InputError(
                f"The graph declares {name} latent, so no table holds it and a question cannot use it. "
                "If it was measured, remove its latent mark."
            )


def check_context(estimand: Estimand, graph: MixedGraph) -> None:
    """Refuse to compare within groups that the treatment itself sorts people into."""
    if path := directed_path(graph, estimand.treatments, estimand.given):
        treatment, name = path.nodes[0], path.nodes[-1]
        raise InputError(
            f"{name} is a consequence of {treatment} ({path}), so it cannot define a group: at the same "
            f"{name}, the treated and the untreated would be different people. Use variables that "
            f"{treatment} does not affect."
        )
