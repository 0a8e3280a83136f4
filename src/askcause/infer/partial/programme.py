"""The linear programme over response types (Balke and Pearl, 1997).

A row's *type* is its outcome under each arm. The table shows only its *kind*: the arm that it had and the
outcome there. An instrument leaves the mix of types alone, so one mix must give the shares of the kinds at
each of its values. The bounds are the least and greatest mean effect of such a mix.

A solution of the dual, a *certificate*, has a score for each kind at each value of the instrument. Its mean
scores add up to a valid bound whatever the shares are. So a poor choice of certificate only widens a bound.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask

if TYPE_CHECKING:
    from scipy.sparse import coo_array

MOST_UNKNOWNS = 50_000
# Shares are moved this far off the edge of what types can give, where the dual has many solutions.
_INSET = 1e-5

One = TypeVar("One")


@dataclass(frozen=True)
class Sides(Generic[One]):
    """Something for each of three lower bounds: on the effect, on its negative, and on 0.

    Where the last is above 0, no mix of types gives the shares: the instrumental inequality is broken.
    """

    low: One
    high: One
    breach: One

    def __iter__(self) -> Any:
        return iter((self.low, self.high, self.breach))


class _Network(NamedTuple):
    """The unknowns are the mix of types, then its flow from each type to each kind at each value."""

    equations: "coo_array"
    balances: int


@dataclass(frozen=True, eq=False)
class Programme:
    """Arm 0 is the baseline and arm 1 the level. Effects are in units of the outcome's range.

    Attributes:
        grid: The outcome's values, from 0 to 1.
        sign: 1 if no row's effect is negative, -1 if none is positive, else 0.
    """

    grid: Floats
    arms: int = 2
    sign: int = 0

    def unknowns(self, values: int) -> int:
        """The programme's size, for an instrument with so many values."""
        return int(len(self.grid) ** self.arms * (1 + values * (self.arms + 1)))

    def kinds(self, arm: Ints, outcome: Floats) -> Floats:
        """Each row's share in each kind. The last kind shows nothing: another arm, or a blank outcome.

        An outcome between two values of the grid is shared between them so as to keep its mean. That is
        rounding by a lottery, which changes neither the mean effect nor any row's sign of it.
        """
        shown = (arm < self.arms) & ~np.isnan(outcome)
        shares = [np.interp(outcome, self.grid, peak) for peak in np.eye(len(self.grid))]
        columns = [np.where(shown & (arm == one), share, 0) for one in range(self.arms) for share in shares]
        return np.column_stack([*columns, ~shown])

    @cached_property
    def alone(self) -> Sides[Floats]:
        """The scores that need no instrument: each kind's worst case (Manski, 1990)."""
        return Sides(*(np.where(self._fits, cost, np.inf).min(axis=1) for cost in self._costs))

    def certificates(self, shares: Floats) -> Sides[Floats]:
        """The distinct best certificates for some tables of shares, each indexed by value and kind."""
        from scipy import sparse

        tables, values, kinds = shares.shape
        equations, balances = self._network(values)
        away = np.hstack([np.zeros((tables, balances)), (shares - 1 / kinds).reshape(tables, -1)])
        even = np.tile(np.repeat([0, 1 / kinds], [balances, values * kinds]), (tables, 1))
        blocks = sparse.kron(sparse.eye_array(tables), equations, format="csr")

        def scores(solution: Any) -> Floats:
            by_table = solution.eqlin.marginals.reshape(-1, equations.shape[0])
            return np.asarray(by_table[:, balances:].reshape(-1, values, kinds))

        # Even shares are possible. How far can one go from them towards each table's, and what is in the way?
        steps = sparse.csr_array((-away.ravel(), (np.arange(away.size), np.indices(away.shape)[0].ravel())))
        is_step = np.arange(blocks.shape[1] + tables) >= blocks.shape[1]
        furthest = _solved(-1.0 * is_step, sparse.hstack([blocks, steps]), even, np.where(is_step, 2, np.inf))
        possible = even + away * (np.minimum(furthest.x[is_step], 1) - _INSET)[:, None]

        padding = equations.shape[1] - len(self._types)
        costs = [np.tile(np.pad(cost, (0, padding)), tables) for cost in (self._costs.low, self._costs.high)]
        best = _solved(np.concatenate(costs), sparse.block_diag([blocks] * 2), np.tile(possible, (2, 1)))
        breaches = np.concatenate([scores(furthest), np.zeros((1, values, kinds))])
        breaches /= np.maximum(np.ptp(breaches, axis=2).max(axis=1), 1e-9)[:, None, None]
        return Sides(*map(self._tightened, [*np.split(scores(best), 2), breaches], self._costs))

    def _tightened(self, certificates: Floats, cost: Floats) -> Floats:
        """Each once, shifted to be just valid: no type scores over its cost, whatever the solver did."""
        distinct = np.unique((certificates - certificates[:, :, -1:]).round(9) + 0.0, axis=0)
        most = np.array([distinct[:, :, fits].max(axis=2).sum(axis=1) for fits in self._fits.T])
        distinct[:, 0] -= (most - cost[:, None]).max(axis=0)[:, None]
        return distinct

    @cached_property
    def _types(self) -> Ints:
        """For each type, the place in the grid of its outcome under each arm."""
        types = np.array(list(itertools.product(range(len(self.grid)), repeat=self.arms)))
        return np.asarray(types[self.sign * (types[:, 1] - types[:, 0]) >= 0])

    @cached_property
    def _costs(self) -> Sides[Floats]:
        effect = self.grid[self._types[:, 1]] - self.grid[self._types[:, 0]]
        return Sides(effect, -effect, np.zeros(len(effect)))

    @cached_property
    def _fits(self) -> Mask:
        """For each kind, the types that can show it."""
        shown = [outcomes == place for outcomes in self._types.T for place in range(len(self.grid))]
        return np.array([*shown, np.ones(len(self._types), dtype=bool)])

    def _network(self, values: int) -> _Network:
        """All of a type flows to some kind, at each value; and what flows to a kind is its share."""
        from scipy import sparse

        kinds, types = self._fits.shape
        kind, origin = np.nonzero(self._fits)
        value = np.arange(values)[:, None]
        flow, balances = types + np.arange(values * len(kind)), values * types
        rows = [np.arange(balances), value * types + origin, balances + value * kinds + kind]
        columns = np.concatenate([np.arange(balances) % types, flow, flow])
        signs = np.repeat([-1.0, 1.0], [balances, 2 * len(flow)])
        return _Network(sparse.coo_array((signs, (np.concatenate(rows, axis=None), columns))), balances)


def _solved(cost: Floats, equations: Any, totals: Floats, most: Floats | None = None) -> Any:
    from scipy.optimize import linprog

    limits = (0, None) if most is None else np.column_stack([np.zeros(len(most)), most])
    solution = linprog(cost, A_eq=equations, b_eq=totals.ravel(), bounds=limits, method="highs-ds")
    assert solution.success, solution.message
    return solution


def finest(grid: Floats, arms: int, values: int, strata: int) -> Sequence[Programme]:
    """The programmes within the size limit, from the one that reads most of the table to the plainest."""
    ends = np.array([0.0, 1.0])
    ladder = [Programme(grid, arms), Programme(grid), Programme(ends)]
    return [one for one in ladder if strata * one.unknowns(values) <= MOST_UNKNOWNS]
