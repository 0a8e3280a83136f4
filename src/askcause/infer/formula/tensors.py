"""Arrays with named axes whose arithmetic can be differentiated in reverse."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.words import listed

MOST_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Tensor:
    """`values` has one axis for each of the sorted `names`.

    `pull` takes the final number's gradient in these values, and hands it on to what they were made from.
    """

    names: tuple[str, ...]
    values: Floats
    pull: Callable[[Floats], None]

    def spread(self, names: Sequence[str]) -> Floats:
        """The values, ready to broadcast over more axes."""
        return np.expand_dims(self.values, axes_outside(self.names, names))


def axes_outside(kept: Iterable[str], names: Sequence[str]) -> tuple[int, ...]:
    return tuple(axis for axis, name in enumerate(names) if name not in kept)


class Algebra:
    """Products and sums over variables of these `sizes`, in at most `MOST_CELLS` cells altogether."""

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self.sizes = sizes
        self.cells = 0

    def reserve(self, names: Sequence[str]) -> tuple[int, ...]:
        """The shape of a new array, if there is room for it."""
        shape = tuple(self.sizes[name] for name in names)
        self.cells += math.prod(shape)
        if self.cells > MOST_CELLS:
            largest_first = sorted(names, key=lambda name: -self.sizes[name])
            raise InputError(
                f"The formula for this effect runs over every combination of {listed(largest_first)}, which "
                f"takes it past the limit of {MOST_CELLS:,} cells. Merge rare values, or leave variables "
                "out of the graph."
            )
        return shape

    def product(self, factors: Sequence[Tensor]) -> Tensor:
        return reduce(self._times, factors) if factors else Tensor((), np.ones(()), lambda _: None)

    def sum_of_product(self, over: Iterable[str], factors: Sequence[Tensor]) -> Tensor:
        """Variable elimination: each sum, cheapest first, takes only the factors that hold its variable."""

        def cost(name: str) -> int:
            together = {other for factor in factors if name in factor.names for other in factor.names}
            return math.prod(self.sizes[other] for other in together)

        left = sorted(over)
        while left:
            left.remove(name := min(left, key=cost))
            summed = _summed(self.product([factor for factor in factors if name in factor.names]), name)
            factors = [*(factor for factor in factors if name not in factor.names), summed]
        return self.product(factors)

    def _times(self, left: Tensor, right: Tensor) -> Tensor:
        names = tuple(sorted({*left.names, *right.names}))
        self.reserve(names)

        def pull(gradient: Floats) -> None:
            for one, other in ((left, right), (right, left)):
                one.pull((gradient * other.spread(names)).sum(axes_outside(one.names, names)))

        return Tensor(names, left.spread(names) * right.spread(names), pull)


def _summed(tensor: Tensor, name: str) -> Tensor:
    axis = tensor.names.index(name)
    return Tensor(
        tuple(other for other in tensor.names if other != name),
        tensor.values.sum(axis),
        lambda gradient: tensor.pull(np.broadcast_to(np.expand_dims(gradient, axis), tensor.values.shape)),
    )
