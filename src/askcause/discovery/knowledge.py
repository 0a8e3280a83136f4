"""What the user already knows about a graph: an order in time, and arrows that it must or must not have."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, product
from typing import Any, TypeAlias

from askcause.core.errors import InputError
from askcause.core.words import suggestion
from askcause.graph import Graph

Arrow: TypeAlias = tuple[str, str]


@dataclass(frozen=True)
class Knowledge:
    """`forbidden` includes every arrow that runs back in time. `names` are all the variables mentioned."""

    required: frozenset[Arrow]
    forbidden: frozenset[Arrow]
    names: frozenset[str]

    @classmethod
    def of(cls, tiers: Any, required: Any, forbidden: Any) -> "Knowledge":
        order = _tiers(tiers)
        in_time = {arrow for earlier, later in combinations(order, 2) for arrow in product(earlier, later)}
        needed, banned = _arrows("required", required), _arrows("forbidden", forbidden)
        for a, b in sorted(needed & banned):
            raise InputError(f"{a} -> {b} is both required and forbidden. Keep one of the two.")
        _refuse_cycle(needed, "The required arrows make a cycle")
        _refuse_cycle(needed | in_time, "A required arrow runs against the tiers, which makes a cycle")
        names = frozenset(name for group in (*order, *needed, *banned) for name in group)
        return cls(needed, banned | {(b, a) for a, b in in_time}, names)

    def check_names(self, known: Collection[str]) -> None:
        for name in sorted(self.names.difference(known)):
            raise InputError(
                f"tiers, required or forbidden names {name!r}, which is not among the columns searched."
                f"{suggestion(name, known)}"
            )


def _tiers(tiers: Any) -> list[list[str]]:
    if tiers is None:
        return []
    if not isinstance(tiers, list | tuple) or not all(isinstance(tier, Iterable) for tier in tiers):
        raise InputError(
            f"tiers is a list of groups, earliest first, as in [['Age', 'Sex'], ['Drug']], not {tiers!r}."
        )
    order = [[tier] if isinstance(tier, str) else sorted(set(map(str, tier))) for tier in tiers]
    for earlier, later in combinations(order, 2):
        for name in sorted(set(earlier).intersection(later)):
            raise InputError(f"{name} is in two tiers. Put it in one, or in none if its time is unknown.")
    return order


def _arrows(option: str, given: Any) -> frozenset[Arrow]:
    """From (cause, effect) pairs, or from text such as `A -> B`."""
    items = [] if given is None else [given] if isinstance(given, str) else given
    found: set[Arrow] = set()
    for item in items if isinstance(items, Iterable) and not isinstance(items, Mapping) else [items]:
        if isinstance(item, list | tuple) and len(item) == 2 and item[0] != item[1]:
            found.add((str(item[0]), str(item[1])))
            continue
        edges = Graph.parse(item).edges if isinstance(item, str) and "-" in item else ()
        if not edges or any(edge.symbol != "->" for edge in edges):
            raise InputError(
                f"{option} takes a list of arrows between two columns, each as ('Cause', 'Effect') or "
                f"'Cause -> Effect', and {item!r} is not one."
            )
        found |= {(edge.a, edge.b) for edge in edges}
    return frozenset(found)


def _refuse_cycle(arrows: Iterable[Arrow], complaint: str) -> None:
    order: TopologicalSorter[str] = TopologicalSorter()
    for a, b in sorted(arrows):
        order.add(b, a)
    try:
        order.prepare()
    except CycleError as error:
        raise InputError(f"{complaint}: {' -> '.join(error.args[1])}. Remove one of its steps.") from None
