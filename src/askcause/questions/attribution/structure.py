"""Who the players are, and what each one's mechanism reads. No data are needed.

Without hidden common causes a mechanism reads its variable's parents. Variables that hidden causes chain
together form a district, and each also reads the district's earlier members and their parents. It reads those
members at their *natural* values: the ones they would have had, had they not been set. That gives the effect
of every coalition at once, provided that no member is a parent of another (Tian and Pearl, 2002).
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.words import listed
from askcause.graph.model import MixedGraph, reach
from askcause.graph.projection import Projection, project
from askcause.graph.stages import how_to_split
from askcause.graph.surgery import restricted
from askcause.identify.partial import REDRAW, which_way

MOST_PLAYERS = 100
_MOST_REMEDIES = 5


class Slot(NamedTuple):
    """A variable's value as its effects see it or, if `natural`, as it would be had it not been set."""

    name: str
    natural: bool = False


@dataclass(frozen=True, eq=False)
class Structure:
    """`order` has the roots first and causes before effects. `players` are all of it but the outcome."""

    seen: Projection
    order: tuple[str, ...]
    players: tuple[str, ...]

    @cached_property
    def roots(self) -> tuple[str, ...]:
        return tuple(name for name in self.players if not self.seen.parents[name])

    @cached_property
    def ancestors(self) -> Mapping[str, frozenset[str]]:
        return {name: reach([name], self.seen.parents) - {name} for name in self.players}

    @cached_property
    def confounded(self) -> list[tuple[str, str]]:
        """The pairs that share a hidden cause."""
        return [(a, b) for a in sorted(self.order) for b in sorted(self.seen.spouses[a]) if a < b]

    @cached_property
    def entangled(self) -> list[tuple[str, str]]:
        """Each parent and child in one district. If there is one, no single set of mechanisms serves."""
        everyone = frozenset(self.order)
        return [
            (parent, child)
            for child in self.order
            for parent in sorted(self.seen.parents[child] & self.seen.district([child], everyone))
        ]

    def reads(self, name: str) -> tuple[Slot, ...]:
        district = self.seen.district_so_far(name, self.order)
        return (
            *(Slot(parent) for parent in sorted(self.seen.parents_of(district))),
            *(Slot(member, natural=True) for member in sorted(district - {name})),
        )


def structure_of(graph: MixedGraph, ends: Iterable[str], outcome: str) -> Structure:
    """The observed ancestors of `ends`. Unless the outcome is one of `ends`, it counts as hidden."""
    ends = frozenset(ends)
    dag = _directed_part(graph, ends)
    shown = {name for name in dag.observed if name != outcome or name in ends}
    if len(shown - {outcome}) > MOST_PLAYERS:
        raise InputError(
            f"{len(shown - {outcome}):,} variables would share the credit, and the limit is {MOST_PLAYERS}. "
            "Leave some out of the graph, or ask for Drivers."
        )
    seen = project(dag, shown)
    # A variable has more ancestors than any of them has.
    order = sorted(shown, key=lambda name: (len(reach([name], seen.parents)), name))
    return Structure(seen, tuple(order), tuple(name for name in order if name != outcome))


def _directed_part(graph: MixedGraph, ends: frozenset[str]) -> MixedGraph:
    if graph.kind == "pag":
        raise NotIdentifiable(
            "Shares depend on which way every edge points and on where the hidden causes lie, and a PAG "
            "leaves both open.",
            [f"If you know more, {REDRAW}"],
        )
    upstream = graph.ancestors(ends)
    if doubts := sorted({tuple(sorted((a, b))) for a in upstream for b in graph.undirected[a]}):
        raise NotIdentifiable(
            f"The graph gives no direction to {listed(f'{a} -- {b}' for a, b in doubts)}. Credit follows the "
            "arrows, so the shares depend on it, and the data cannot tell.",
            [which_way(a, b) for a, b in doubts[:_MOST_REMEDIES]],
        )
    return replace(restricted(graph, upstream), kind="dag")


def refuse_confounding(structure: Structure, kind: str, graph: MixedGraph) -> None:
    """Refuse the hidden common causes among a model's inputs that this kind has no answer for."""
    if kind == "causal" and structure.entangled:
        parent, child = structure.entangled[0]
        raise NotIdentifiable(
            f"Causal shares need to know what setting the coalition {{{parent}}} does to the model's other "
            f"inputs. Hidden causes link {parent} to {child}, which it also affects directly, and the data "
            "cannot tell the two apart.",
            [f"Measure the hidden causes that link {parent} and {child}.", f"Fit the model without {child}."],
        )
    between_roots = kind == "flow"
    pairs = [pair for pair in structure.confounded if not (between_roots and {*pair} <= {*structure.roots})]
    if kind != "causal" and pairs:
        hidden = f"{listed(pairs[0])} share a cause that is latent or is the outcome itself."
        raise InputError(
            f"{how_to_split(graph, *pairs[0]) or hidden} {kind.capitalize()} shares hand credit to the first "
            "causes, and a hidden one is not among the variables to credit. "
            'Use kind="causal" or kind="do", which allow for it.'
        )
