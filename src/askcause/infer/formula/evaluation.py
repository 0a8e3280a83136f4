"""A formula's value on counted rows, and its slope in the weight of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask, Value
from askcause.identify.formula import Formula, Fraction, P, Product, Sum
from askcause.infer.formula.tensors import Algebra, Tensor, axes_outside
from askcause.infer.groups import spelled
from askcause.infer.sample import Sample

NEGLIGIBLE = 1e-9
THIN_CELL = 5
MOST_CELLS_NAMED = 3

Fixed = Mapping[str, Value | None]


class Records:
    """Each counted row twice: once at the outcome's least value and once at its greatest.

    The row's weight is split between the two so as to keep its mean. That two-valued outcome has the real
    one's causes, and nothing in a formula follows the outcome, so one formula serves any numeric outcome.
    """

    def __init__(self, sample: Sample) -> None:
        rows, on = sample.rows, sample.plan.estimand.on
        self.least, self.span = float(sample.outcome.min()), float(np.ptp(sample.outcome)) or 1.0
        high = (sample.outcome - self.least) / self.span
        self.share = np.concatenate([1 - high, high])
        self.weight, self.count = (np.tile(tally, 2) * self.share for tally in (rows.weight, rows.count))
        self.values: dict[str, list[Value | None]] = {on: ["low", "high"]}
        if sample.event is not None:
            self.values[on] = [f"not {sample.event}", sample.event]
        self.codes: dict[str, Ints] = {on: np.repeat([0, 1], len(rows))}
        for name in sample.plan.formula.variables - {on}:
            _, first, codes = np.unique(
                rows.columns[name].encode(rows.frame[name]), return_index=True, return_inverse=True
            )
            self.values[name], self.codes[name] = rows.frame[name].gather(first).to_list(), np.tile(codes, 2)

    def matching(self, fixed: Fixed) -> Mask:
        found = np.ones(len(self.share), dtype=bool)
        for name, value in fixed.items():
            found &= self.codes[name] == self.values[name].index(value)
        return found

    def cells(self, names: Sequence[str]) -> Ints:
        """Each record's place in a flattened array over `names`."""
        cell = np.zeros(len(self.share), dtype=np.int64)
        for name in names:
            cell = cell * len(self.values[name]) + self.codes[name]
        return cell


@dataclass
class Gaps:
    """Cells that lack rows: their total leverage, and the descriptions of those with most.

    A cell's leverage is how far its probabilities could move the answer, as a share of the outcome's range.
    """

    leverage: float = 0.0
    worst: dict[str, float] = field(default_factory=dict)

    def add(self, leverage: Floats, values: Mapping[str, Sequence[Value | None]], fixed: Fixed) -> None:
        """`leverage` has an axis for each of `values`."""
        flat = np.ravel(leverage)
        found = np.flatnonzero(flat > NEGLIGIBLE)
        self.leverage += float(flat[found].sum())
        for cell in found[np.argsort(-flat[found], kind="stable")[: MOST_CELLS_NAMED + 1]]:
            place = zip(values.items(), np.unravel_index(cell, np.shape(leverage)), strict=True)
            self.worst[spelled({**fixed, **{name: known[code] for (name, known), code in place}})] = flat[
                cell
            ]

    def __str__(self) -> str:
        cells = sorted(self.worst, key=lambda cell: -self.worst[cell])
        return ", and where ".join(cells[:MOST_CELLS_NAMED]) + ", among others" * (
            len(cells) > MOST_CELLS_NAMED
        )


class Evaluation:
    """One pass through a formula. A gradient pulled through its result fills `influence` and the gaps."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.algebra = Algebra({name: len(values) for name, values in records.values.items()})
        self.influence = np.zeros(len(records.share))
        self.empty, self.thin = Gaps(), Gaps()

    def of(self, formula: Formula, fixed: Fixed) -> Tensor:
        """The formula at the `fixed` values, with an axis for each of its other free variables."""
        if isinstance(formula, Sum):
            inner = {name: value for name, value in fixed.items() if name not in formula.over}
            return self.algebra.sum_of_product(formula.over, self._factors(formula.body, inner))
        return self.algebra.product(self._factors(formula, fixed))

    def _factors(self, formula: Formula, fixed: Fixed) -> list[Tensor]:
        if isinstance(formula, P):
            return [self._frequencies(formula, fixed)]
        if isinstance(formula, Product):
            return [factor for part in formula.factors for factor in self._factors(part, fixed)]
        if isinstance(formula, Fraction):
            return [self._fraction(formula, fixed)]
        assert isinstance(formula, Sum)
        return [self.of(formula, fixed)]

    def _frequencies(self, term: P, fixed: Fixed) -> Tensor:
        """P(of | given). Where no row has `given`, P(of) stands in."""
        records = self.records
        names = tuple(sorted(term.free - fixed.keys()))
        shape, of_axes = self.algebra.reserve(names), axes_outside(term.given, names)
        fixed_given, fixed_of = (_within(fixed, part) for part in (term.given, term.of))
        inside, hit, cell = records.matching(fixed_given), records.matching(fixed_of), records.cells(names)

        def tally(weight: Floats) -> Floats:
            return np.bincount(cell, weight, int(np.prod(shape))).reshape(shape).astype(float)

        def at_records(values: Floats) -> Floats:
            return np.broadcast_to(values, shape).ravel()[cell]

        behind, count = (
            tally(one * inside).sum(of_axes, keepdims=True) for one in (records.weight, records.count)
        )
        overall = (
            tally(records.weight * hit).sum(axes_outside(term.of, names), keepdims=True)
            / records.weight.sum()
        )
        divisor = np.where(behind > 0, behind, np.inf)
        values = np.where(behind > 0, tally(records.weight * inside * hit) / divisor, overall)

        def pull(gradient: Floats) -> None:
            # A cell's frequencies have seen its own rows: the n - 1 of a variance.
            slope = np.sqrt(1 + 1 / np.maximum(count - 1, 1)) / divisor
            centre = (gradient * values).sum(of_axes, keepdims=True)
            self.influence += inside * (hit * at_records(gradient * slope) - at_records(centre * slope))
            most, least = gradient.max(of_axes), gradient.min(of_axes)
            leverage = np.maximum(most, 0) - np.minimum(least, 0) if fixed_of else most - least
            rows = count.reshape(np.shape(leverage))
            axes = {name: records.values[name] for name in names if name in term.given}
            self.empty.add(leverage * (rows == 0), axes, fixed_given)
            self.thin.add(leverage * (rows > 0) * (rows < THIN_CELL - NEGLIGIBLE), axes, fixed_given)

        return Tensor(names, values, pull)

    def _fraction(self, term: Fraction, fixed: Fixed) -> Tensor:
        """Nothing can stand in for 0 / 0, so the answer must not depend on it."""
        above, below = (self.of(part, fixed) for part in term.parts)
        names = tuple(sorted({*above.names, *below.names}))
        self.algebra.reserve(names)
        defined = below.spread(names) > 0
        divisor = np.where(defined, below.spread(names), np.inf)
        # A 0 in its place would hide the other undefined factors of a product.
        values = np.where(defined, above.spread(names) / divisor, 0.5)

        def pull(gradient: Floats) -> None:
            others = axes_outside(below.names, names)
            above.pull((gradient / divisor).sum(axes_outside(above.names, names)))
            below.pull(-(gradient * values / divisor).sum(others))
            needed = (np.abs(gradient) * ~defined).sum(others) > NEGLIGIBLE
            axes = {name: self.records.values[name] for name in below.names}
            self.empty.add(np.where(needed, 1.0, 0.0), axes, _within(fixed, sorted(term.denominator.free)))

        return Tensor(names, values, pull)


def _within(fixed: Fixed, names: Sequence[str]) -> Fixed:
    return {name: fixed[name] for name in names if name in fixed}
