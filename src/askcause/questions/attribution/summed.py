"""Exact shares of discrete variables.

One array holds the worth of every coalition at every setting: it has an axis for each player, with a place
for each of its values and a last one for "not set".
"""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.questions.attribution.orders import joining_probabilities, members
from askcause.questions.attribution.structure import Slot
from askcause.questions.attribution.variables import Variable, combinations
from askcause.questions.attribution.world import World

MOST_PLAYERS = 12
MOST_CELLS = 2_000_000
_CELLS_AT_ONCE = 2_000_000

Factor: TypeAlias = tuple[Floats, list[int]]
"""An array and the labels of its axes, as `einsum` takes them."""


def can_sum(variables: Iterable[Variable], copies: Iterable[Variable] = ()) -> bool:
    """Whether the array is small enough. `copies` are the variables whose natural values need an axis too."""
    sizes = [combinations([variable]) + 1 for variable in variables]
    return len(sizes) <= MOST_PLAYERS and math.prod(sizes) * combinations(copies) <= MOST_CELLS


@dataclass(frozen=True, eq=False)
class Summed:
    """`unspread[i]` is like `worths`, except that only the explained function sees player i's set value."""

    worths: Floats
    before: Mask
    split: bool = False
    unspread: Mapping[int, Floats] = field(default_factory=dict)

    @property
    def base(self) -> float:
        return float(self.worths.flat[-1])

    def shares(self, codes: Floats) -> Floats:
        """[0, row, player]; if `split`, the players' direct parts follow their shares."""
        probabilities = joining_probabilities(self.before)
        batches = np.array_split(codes, 1 + len(codes) * len(probabilities) // _CELLS_AT_ONCE)
        return np.vstack([self._shares(batch, probabilities) for batch in batches])[None]

    def _shares(self, codes: Floats, probabilities: Floats) -> Floats:
        shape, players = self.worths.shape, self.worths.ndim
        strides = np.array([math.prod(shape[axis + 1 :]) for axis in range(players)])
        steps_back = (np.array(shape) - 1 - codes) * strides
        places = self.worths.size - 1 - (members(players) @ steps_back.T).astype(np.int64)
        worths = self.worths.ravel()[places]
        shares = np.zeros((2, players, len(codes)))
        for player in range(players):
            found = np.flatnonzero(probabilities[:, player])
            joined, weight = found | (1 << player), probabilities[found, player]
            shares[:, player] = np.einsum("s,sr", weight, worths[joined] - worths[found], order="C")
            if player in self.unspread:
                alone = self.unspread[player].ravel()[places[joined]]
                shares[1, player] = np.einsum("s,sr", weight, alone - worths[found], order="C")
        return np.vstack(list(shares[: 1 + self.split])).T


def sum_over(world: World, codes: Floats, weight: Floats, before: Mask, split: bool) -> Summed:
    """The g-formula for all coalitions at once. The roots are distributed as in these weighted rows."""
    formula = _Formula(world, codes, weight)
    causes = world.structure.seen.parents_of(world.variables)
    unspread = {
        position: formula.worths(unspread=name)
        for position, name in enumerate(world.variables)
        if split and name in causes
    }
    return Summed(formula.worths(), before, split, unspread)


class _Formula:
    """Player i's value has the label i, and its natural value the label players + i."""

    def __init__(self, world: World, codes: Floats, weight: Floats) -> None:
        self.world = world
        self.names = list(world.variables)
        self.sizes = [variable.size for variable in world.variables.values()]
        self.roots = len(world.structure.roots)
        shape = self.sizes[: self.roots]
        cells = np.zeros(len(codes), dtype=np.int64)
        for column, size in zip(codes.T, shape, strict=False):
            cells = cells * size + column.astype(np.int64)
        self.root_probabilities: Floats = (
            np.bincount(cells, weight, math.prod(shape)).reshape(shape) / weight.sum()
        )

    def worths(self, unspread: str | None = None) -> Floats:
        target, players = self.world.target, len(self.names)
        # The explained function reads the unspread player from a spare axis, which no mechanism sees.
        spare = 2 * players
        labels = [spare if slot.name == unspread else self._label(slot) for slot in target.reads]
        factor: Factor = (target.table, labels)
        for axis in range(players):
            factor = _widened(factor, axis, self.sizes[axis])
        for name in reversed(list(self.world.mechanisms)):
            factor = self._through(factor, name)
        worths = self._over_roots(factor, [spare] * (spare in labels))
        if unspread is None:
            return worths
        axis = self.names.index(unspread)
        unset = worths.take([-1], axis)
        if spare not in labels:
            return np.broadcast_to(unset, worths.shape).copy()
        # Its place for "not set" is never looked up.
        return np.swapaxes(unset.take([*range(self.sizes[axis]), 0], -1), axis, -1)[..., 0].copy()

    def _through(self, factor: Factor, name: str) -> Factor:
        """Average over one variable's natural value, and give its axis the place for "not set"."""
        function, own = self.world.mechanisms[name].function, self._label(Slot(name))
        natural = self._label(Slot(name, natural=True))
        reads = [self._label(slot) for slot in function.reads]
        values, labels = factor
        others = sorted({*labels, *reads} - {own, natural})
        when_set = _contracted(factor, (function.table, [*reads, natural]), [own, *others])
        merged = [own if label == natural else label for label in labels]
        when_unset = _contracted((values, merged), (function.table, [*reads, own]), others)
        return np.concatenate([when_set, when_unset[None]]), [own, *others]

    def _over_roots(self, factor: Factor, spare: list[int]) -> Floats:
        """The same for all roots together, one set of them at a time."""
        values, labels = factor
        players = len(self.names)
        worths = np.empty([size + 1 for size in self.sizes] + [values.shape[labels.index(s)] for s in spare])
        for chosen in itertools.product((False, True), repeat=self.roots):
            unset = [root for root in range(self.roots) if not chosen[root]]
            merged = [label - players if label - players in unset else label for label in labels]
            axes = [root + players * chosen[root] for root in range(self.roots)]
            needed = [label for label in axes if label in merged]
            kept = [axis for axis in range(players) if axis not in unset] + spare
            place = tuple(slice(-1) if is_set else -1 for is_set in chosen)
            probabilities = _contracted((self.root_probabilities, axes), (np.ones(()), []), needed)
            worths[place] = _contracted((values, merged), (probabilities, needed), kept)
        return worths

    def _label(self, slot: Slot) -> int:
        return self.names.index(slot.name) + len(self.names) * slot.natural


def _contracted(left: Factor, right: Factor, kept: list[int]) -> Floats:
    """Their product, summed over every label but `kept`."""
    operands: list[Any] = [*left, *right, kept]
    return np.asarray(np.einsum(*operands))


def _widened(factor: Factor, label: int, size: int) -> Factor:
    values, labels = factor
    if label in labels:
        return factor
    return np.broadcast_to(values, (size, *values.shape)), [label, *labels]
