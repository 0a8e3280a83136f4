"""The graph as it looks among some of its variables: the latent projection."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from askcause.graph.model import MixedGraph


@dataclass(frozen=True)
class Projection:
    """Parents through hidden variables, and spouses: those that share a hidden cause.

    It keeps sets instead of edges, since one latent with n children makes n² of them.
    """

    parents: Mapping[str, frozenset[str]]
    spouses: Mapping[str, frozenset[str]]

    def ancestors(self, nodes: Iterable[str], within: frozenset[str]) -> frozenset[str]:
        """`nodes` and their ancestors, by paths that stay `within`."""
        return _closure(nodes, self.parents, within)

    def district(self, nodes: Iterable[str], within: frozenset[str]) -> frozenset[str]:
        """`nodes` and all that hidden causes chain them to, by paths that stay `within`."""
        return _closure(nodes, self.spouses, within)

    def district_so_far(self, node: str, order: Sequence[str]) -> frozenset[str]:
        """The node's district among those before it. Given that and its parents, the others say no more."""
        return self.district([node], frozenset(order[: order.index(node)]))

    def parents_of(self, nodes: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*(self.parents[node] for node in nodes))


def project(graph: MixedGraph, onto: Iterable[str]) -> Projection:
    """What a graph of `->` and `<->` says about the variables `onto`, when all others are hidden."""
    shown = frozenset(onto)
    hidden = frozenset(graph.nodes) - shown
    # The nearest shown variables at or below each variable.
    below = {node: frozenset([node]) for node in shown}
    children_first = TopologicalSorter({node: hidden.intersection(graph.children[node]) for node in hidden})
    for node in children_first.static_order():
        below[node] = frozenset().union(*(below[child] for child in graph.children[node]))
    parents: dict[str, set[str]] = {node: set() for node in shown}
    spouses: dict[str, set[str]] = {node: set() for node in shown}
    for node in shown:
        for child in graph.children[node]:
            for effect in below[child]:
                parents[effect].add(node)
    confounded = {(below[node], below[node]) for node in hidden}
    confounded |= {(below[node], below[other]) for node in graph.nodes for other in graph.spouses[node]}
    for these, those in confounded:
        for node in these:
            spouses[node] |= those
    return Projection(
        {node: frozenset(found) for node, found in parents.items()},
        {node: frozenset(found - {node}) for node, found in spouses.items()},
    )


def _closure(
    nodes: Iterable[str], step: Mapping[str, frozenset[str]], within: frozenset[str]
) -> frozenset[str]:
    newest = frozenset(nodes)
    seen = set(newest)
    while newest:
        newest = within.intersection(frozenset().union(*(step[node] for node in newest))) - seen
        seen |= newest
    return frozenset(seen)
