"""A linear regression in each side, on one sparse basis. Factored once, it serves every world."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.data.rows import Rows
from askcause.fit.additive import backfit, binned
from askcause.fit.task import evenly

BySide: TypeAlias = Sequence[Floats]
"""An array for the baseline's rows, and one for the level's."""

MOST_VARIABLES = 30
MOST_IN_PRODUCTS = 5
MOST_KNOTS = 10
MOST_MARKS = 1_000
ROWS_A_MARK = 20
MOST_VALUES, ROWS_A_VALUE = 50, 100
# Penalties, in rows. They decide little but what a kind of row would do in a side that lacks it.
FREE, LIGHT, FIRM = 1e-6, 0.01, 1.0
MOST_SIZE = 1e7  # beyond it, rounding would swamp the penalties
SLIGHT_LEVERAGE = 0.005
ROWS_AT_ONCE = 5_000


class Block(NamedTuple):
    """`width` columns of a basis. Each row has its `values` in one of them, at `places`."""

    places: Ints
    values: Floats
    width: int
    penalty: float


@dataclass(frozen=True, eq=False)
class Cause:
    """One variable as numbers, with NaN for a blank. `room` is the number of rows in the smaller side."""

    values: Floats
    discrete: bool
    ordered: bool
    weight: Floats
    room: float

    @cached_property
    def codes(self) -> Ints:
        """Its values, the rarest of very many as one; or a continuous variable's bins."""
        if not self.discrete:
            return binned(self.values, 12)
        codes = np.unique(self.values, return_inverse=True)[1]
        rank = np.argsort(np.argsort(-np.bincount(codes, self.weight), kind="stable"))
        return np.minimum(rank[codes], int(np.clip(2 * self.room / ROWS_A_MARK, 12, MOST_MARKS // 2)))

    @cached_property
    def standard(self) -> Floats:
        return _standardised(self.values, self.weight)

    @cached_property
    def blocks(self) -> list[Block]:
        """A mark for each value, or a broken line. The straight line carries on where the rows end."""
        line = [_column(self.standard, LIGHT)] * self.ordered
        if self.discrete:
            return [*line, _marks(self.codes, LIGHT)]
        blank = np.isnan(self.values)
        blanks = [_column(blank.astype(float), LIGHT)] if blank.any() else []
        filled = self.values[~blank]
        shares = np.linspace(0.01, 0.99, int(np.clip(self.room ** (1 / 3) / 2, 3, MOST_KNOTS)))
        knots = np.unique(np.quantile(filled[evenly(len(filled), 20_000)], shares)) if len(filled) else filled
        if len(knots) < 2:
            return [*line, *blanks]
        place = np.interp(np.nan_to_num(self.values), knots, np.arange(len(knots)))
        left = np.minimum(place.astype(np.int64), len(knots) - 2)
        hats = np.column_stack([1 - (place - left), place - left]) * ~blank[:, None]
        return [*line, *blanks, Block(np.column_stack([left, left + 1]), hats, len(knots), FIRM)]


def has_full_values(values: Floats, room: float) -> bool:
    """Whether a number has so few values that each can have a mark. It may well be a category's code."""
    return len(np.unique(values)) <= min(room / ROWS_A_VALUE, MOST_VALUES)


def bearings(causes: Sequence[Cause], outcome: Floats, weight: Floats) -> Floats:
    """Each cause's part in a quick additive fit of the outcome."""
    if not causes or not np.ptp(outcome):
        return np.zeros((len(causes), len(outcome)))
    return backfit([cause.codes for cause in causes], outcome, weight)[0]


def basis_of(causes: Sequence[Cause], parts: Floats, weight: Floats, room: float) -> Iterator[Block]:
    """An intercept, each cause by itself, and as many interactions of the strongest as the rows allow."""
    yield _column(np.ones(len(weight)), FREE)
    strongest = np.argsort(-(parts**2 @ weight), kind="stable")[:MOST_VARIABLES].tolist()
    cells, crossed = np.zeros(len(weight), dtype=np.int64), set[int]()
    for at in strongest:
        yield from causes[at].blocks
        if causes[at].discrete:
            finer = np.unique(cells * MOST_MARKS + causes[at].codes, return_inverse=True)[1]
            if finer.max() < min(room / ROWS_A_MARK, MOST_MARKS):
                cells, crossed = finer, crossed | {at}
    if len(crossed) > 1:
        yield _marks(cells, FIRM)
    factors = {
        at: (causes[at].standard if causes[at].ordered else _standardised(parts[at], weight)).clip(-4, 4)
        for at in strongest[: MOST_IN_PRODUCTS if room > 10 * ROWS_A_MARK else 0]
    }
    for first, second in itertools.combinations(factors, 2):
        if not {first, second} <= crossed:
            yield _column(factors[first] * factors[second], FIRM)


class Sieve:
    """The two sides' coefficients are drawn lightly together.

    So where one side has no rows of some kind, it borrows how that kind stands out in the other.

    Attributes:
        weights: The rows' weights, which add up to each side's effective size.
    """

    def __init__(self, blocks: Sequence[Block], members: Sequence[Ints], sides: Sequence[Rows]) -> None:
        from scipy.linalg import block_diag, cho_factor

        self._sides = sides
        self._bases = [_sparse(blocks, rows) for rows in members]
        self.weights = [
            side.weight * (min(side.effective_size(), MOST_SIZE) / side.weight.sum()) for side in sides
        ]
        shared = np.concatenate([np.full(block.width, block.penalty) for block in blocks])
        apart = np.where(shared == FREE, FREE, FIRM)
        penalty = np.kron([[1, 1], [1, 1]], np.diag(shared / 4)) + np.kron([[1, -1], [-1, 1]], np.diag(apart))
        self._factor = cho_factor(block_diag(*map(_gram, self._bases, self.weights)) + penalty)

    def regress(self, targets: BySide, later: Mask) -> tuple[BySide, BySide]:
        """Each world's residuals, and its prediction by the level if `later`, or else by the baseline."""
        moments = [
            basis.T @ (w[:, None] * y) for basis, w, y in zip(self._bases, self.weights, targets, strict=True)
        ]
        own = self._solved(moments)
        chosen = np.where(later, own[1], own[0])
        residuals = [y - basis @ one for basis, y, one in zip(self._bases, targets, own, strict=True)]
        return residuals, [basis @ chosen for basis in self._bases]

    def balanced(self, masses: BySide, like: BySide, later: Mask) -> BySide:
        """`masses`, moved as little as makes the rows of each world's side resemble `like` on the basis."""
        wanted = self._bases[0].T @ like[0] + self._bases[1].T @ like[1]
        parts = zip((~later, later), self._bases, masses, strict=True)
        moves = self._solved([part * wanted - basis.T @ mass for part, basis, mass in parts])
        sides = zip(masses, self.weights, self._bases, moves, strict=True)
        return [mass + weight[:, None] * (basis @ move) for mass, weight, basis, move in sides]

    @cached_property
    def widening(self) -> BySide:
        """A row pulls the fit towards itself. This restores the spread that its residual loses by that."""
        from scipy.linalg import cho_solve

        width, widenings = self._bases[0].shape[1], []
        for at, (basis, weight, side) in enumerate(zip(self._bases, self.weights, self._sides, strict=True)):
            reach = np.zeros(len(weight))
            if width > SLIGHT_LEVERAGE * weight.sum():
                own = slice(at * width, (at + 1) * width)
                inverse = cho_solve(self._factor, np.eye(2 * width)[:, own])[own]
                reach = np.concatenate(
                    [((part @ inverse) * part.toarray()).sum(axis=1) for part in _parts(basis)]
                )
            widenings.append(1 / np.sqrt(1 - np.minimum(reach * weight / side.independent, 0.9)))
        return widenings

    def _solved(self, moments: BySide) -> BySide:
        from scipy.linalg import cho_solve

        return np.split(cho_solve(self._factor, np.vstack(moments), check_finite=False), 2)


def _column(values: Floats, penalty: float) -> Block:
    return Block(np.zeros((len(values), 1), dtype=np.int64), values[:, None], 1, penalty)


def _marks(codes: Ints, penalty: float) -> Block:
    return Block(codes[:, None], np.ones((len(codes), 1)), int(codes.max()) + 1, penalty)


def _standardised(values: Floats, weight: Floats) -> Floats:
    """With blanks at the mean."""
    filled = ~np.isnan(values)
    if not filled.any() or not np.ptp(values[filled]):
        return np.zeros(len(values))
    centred = np.where(filled, values - np.average(values[filled], weights=weight[filled]), 0)
    return np.asarray(centred / np.sqrt(np.average(centred**2, weights=weight)))


def _sparse(blocks: Sequence[Block], rows: Ints) -> Any:
    from scipy.sparse import csr_array

    starts = np.cumsum([0, *(block.width for block in blocks)])
    places = np.hstack(
        [(b.places[rows] + start).astype(np.int32) for b, start in zip(blocks, starts, strict=False)]
    )
    values = np.hstack([block.values[rows] for block in blocks])
    ends = np.arange(0, places.size + 1, places.shape[1], dtype=np.int32 if places.size < 2**31 else np.int64)
    return csr_array((values.ravel(), places.ravel(), ends), shape=(len(rows), starts[-1]))


def _gram(basis: Any, weight: Floats) -> Floats:
    gram = np.zeros((basis.shape[1],) * 2)
    for start, part in zip(itertools.count(0, ROWS_AT_ONCE), _parts(basis)):
        gram += part.T @ (part.toarray() * weight[start : start + ROWS_AT_ONCE, None])
    return gram


def _parts(basis: Any) -> Iterator[Any]:
    return (basis[start : start + ROWS_AT_ONCE] for start in range(0, basis.shape[0], ROWS_AT_ONCE))
