"""Variable elimination: a product of small tables, summed over all but a few variables."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats

MOST_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class Factor:
    """A table with one axis for each of `names`."""

    names: tuple[str, ...]
    table: Floats

    def times(self, other: "Factor") -> "Factor":
        names = tuple(dict.fromkeys(self.names + other.names))
        return Factor(names, self.along(names) * other.along(names))

    def without(self, name: str) -> "Factor":
        """The sum over `name`."""
        axis = self.names.index(name)
        return Factor(self.names[:axis] + self.names[axis + 1 :], self.table.sum(axis))

    def along(self, names: Sequence[str]) -> Floats:
        """The table with its axes in the order of `names`, of length 1 for those that it lacks."""
        ordered = self.table.transpose([self.names.index(name) for name in names if name in self.names])
        return np.expand_dims(ordered, [axis for axis, name in enumerate(names) if name not in self.names])


def marginal(factors: Sequence[Factor], keep: Sequence[str]) -> Floats:
    """The product of `factors`, summed over every variable that is not in `keep`."""
    for name in _cheap_order(factors, keep):
        product = reduce(Factor.times, [factor for factor in factors if name in factor.names])
        factors = [*(factor for factor in factors if name not in factor.names), product.without(name)]
    return reduce(Factor.times, factors).along(keep)


def _cheap_order(factors: Sequence[Factor], keep: Sequence[str]) -> list[str]:
    """Greedily, the variable whose removal links the least. Refuses before any large table is made."""
    sizes: dict[str, int] = {}
    linked: dict[str, set[str]] = {}
    for factor in factors:
        for name, size in zip(factor.names, factor.table.shape, strict=True):
            sizes[name] = size
            linked.setdefault(name, set()).update(factor.names)
    _refuse_large(math.prod(sizes[name] for name in keep))
    costs = {name: _cost(name, linked, sizes) for name in linked if name not in keep}
    order = []
    while costs:
        _, cells, name = min(costs.values())
        _refuse_large(cells)
        order.append(name)
        del costs[name]
        neighbours = linked.pop(name) - {name}
        for neighbour in neighbours:
            linked[neighbour] = (linked[neighbour] | neighbours) - {name}
        for other in costs:
            if other in neighbours or len(linked[other] & neighbours) > 1:
                costs[other] = _cost(other, linked, sizes)
    return order


def _cost(name: str, linked: Mapping[str, set[str]], sizes: Mapping[str, int]) -> tuple[int, int, str]:
    pairs = itertools.combinations(linked[name], 2)
    new_links = sum(sizes[a] * sizes[b] for a, b in pairs if b not in linked[a])
    return new_links, math.prod(sizes[other] for other in linked[name]), name


def _refuse_large(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"The exact answer needs a table of {cells:,} numbers, and the limit is {MOST_CELLS:,}. "
            "Name fewer variables or levels, or sample the network and estimate from those rows."
        )
