"""The independences that a graph implies: one for each pair of observed variables that it can separate."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from askcause.graph.model import MixedGraph
from askcause.graph.projection import project
from askcause.graph.separation import member, minimal_separator

MOST_PAIRS = 1_000


class Claim(NamedTuple):
    """`x` and `y` are independent, given `given`."""

    x: str
    y: str
    given: tuple[str, ...]


def implied_claims(graph: MixedGraph, first: Collection[str] = ()) -> tuple[list[Claim], bool]:
    """The claims of the `MOST_PAIRS` nearest unjoined pairs, and whether there are no other pairs.

    At each distance, pairs with one of `first` come first.
    """
    dag = member(graph)
    pairs = list(islice(_unjoined_pairs(dag, first), MOST_PAIRS + 1))
    return [claim for pair in pairs[:MOST_PAIRS] if (claim := claim_for(dag, pair))], len(pairs) <= MOST_PAIRS


def claim_for(dag: MixedGraph, pair: tuple[str, str]) -> Claim | None:
    """The later variable is shielded by its own nearest causes, which leaves the earlier free to vary."""
    x, y = sorted(pair, key=lambda name: (len(dag.ancestors([name])), name))
    given = minimal_separator(dag, [x], [y])
    return None if given is None else Claim(x, y, tuple(sorted(given)))


def _unjoined_pairs(dag: MixedGraph, first: Collection[str]) -> Iterator[tuple[str, str]]:
    """Nearest first, since an edge is most often forgotten between neighbours of one variable."""
    names = sorted(dag.observed, key=lambda name: name not in first)
    place = {name: position for position, name in enumerate(names)}
    seen = project(dag, names)
    joined = {name: {name, *seen.parents[name], *seen.spouses[name]} for name in names}
    for name in names:
        for parent in seen.parents[name]:
            joined[parent].add(name)
    near, growing = {name: set(joined[name]) for name in names}, True
    while growing:
        growing = False
        for name in names:
            ring = set().union(*(joined[other] for other in near[name])) - near[name]
            near[name] |= ring
            growing |= bool(ring)
            yield from ((name, other) for other in sorted(ring) if place[other] > place[name])
    yield from ((a, b) for a in names for b in names[place[a] :] if b not in near[a])
