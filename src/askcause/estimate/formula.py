"""Any identified formula over discrete variables: the table's frequencies plugged in, and the delta method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from askcause.errors import InputError
from askcause.estimate.groups import Group, spelled
from askcause.estimate.intervals import Estimate
from askcause.estimate.overlap import thin_arms
from askcause.estimate.sample import Sample
from askcause.estimate.technique import Technique
from askcause.estimate.tensors import Algebra, Tensor, axes_outside
from askcause.identify.formula import Formula, Fraction, P, Product, Sum
from askcause.kinds import Floats, Ints, Mask, Value
from askcause.notices import Notice
from askcause.questions.values import Arm
from askcause.words import listed, rounded

# A cell's sway is how far the answer would move, as a share of the outcome's range, if its chances were any others.
NO_SWAY = 1e-9
MOST_SWAY_OF_EMPTY_CELLS = 0.05
MOST_SWAY_OF_THIN_CELLS = 0.05
THIN_CELL = 5
MOST_CELLS_NAMED = 3

Fixed = Mapping[str, Value | None]


class PluggedFormula(Technique):
    """Evaluates the plan's own formula, and differentiates it in the weight of each row."""

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        _refuse_what_cannot_be_counted(sample)
        self.records = Records(sample)
        self.method.append(
            "The formula is evaluated on the table's frequencies; intervals are by the delta method."
        )

    def means(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        return [self._mean(group, arm) for arm in arms]

    def _mean(self, group: Group, arm: Arm) -> Estimate:
        sample, records = self.sample, self.records
        fixed = {**sample.where, **group.key, **dict(zip(sample.plan.question.treatments, arm, strict=True))}
        evaluation = Evaluation(records)
        distribution = evaluation.of(sample.plan.formula, fixed)
        distribution.pull(np.array([0.0, 1.0]))
        self.warnings += self._gaps(evaluation, f"{sample.label(arm)}{group.place}")
        thin = thin_arms(sample, group, {arm: sample.received(arm)})
        self.warnings += thin
        influence = records.span * (records.share * evaluation.influence).reshape(2, -1).sum(axis=0)
        estimate = Estimate(
            records.least + records.span * float(distribution.values[1]), influence, sample.rows
        )
        return estimate.without_interval() if any(one.code == "no_interval" for one in thin) else estimate

    def _gaps(self, evaluation: "Evaluation", setting: str) -> list[Notice]:
        empty, thin, span = evaluation.empty, evaluation.thin, self.records.span
        needs = f"The formula for {setting} needs rows where"
        if empty.sway > MOST_SWAY_OF_EMPTY_CELLS:
            raise InputError(
                f"{needs} {empty}, and the table has none, so the answer would be largely a guess. "
                "Merge rare values, or get more rows."
            )
        messages = []
        if empty.sway:
            messages.append(
                f"{needs} {empty}, and the table has none. The frequencies of the whole table stand in, which may "
                f"move the mean by up to {rounded(span * empty.sway, 2)}; the interval leaves that doubt out."
            )
        if thin.sway > MOST_SWAY_OF_THIN_CELLS:
            messages.append(
                f"{needs} {thin}, and the table has fewer than {THIN_CELL} of each, so the interval may be too "
                "narrow. Merge rare values, or get more rows."
            )
        return [Notice("overlap", message) for message in messages]


def _refuse_what_cannot_be_counted(sample: Sample) -> None:
    if sample.settings.learner:
        raise InputError(
            "This effect needs a general formula, which is evaluated on the table's frequencies and trains no "
            "model. Leave learner out."
        )
    names = sorted(sample.plan.formula.variables - {sample.plan.question.on})
    if continuous := [name for name in names if sample.rows.columns[name].levels is None]:
        raise InputError(
            f"This effect needs a general formula, which can only be estimated over discrete variables, and "
            f"{listed(continuous)} {'has' if len(continuous) == 1 else 'have'} many values. If they are codes or "
            f'few enough to count, say types={{{continuous[0]!r}: "category"}}. Otherwise cut them into bands '
            "yourself, knowing that wide bands leave some confounding behind."
        )


class Records:
    """Each counted row twice: once at the outcome's least value and once at its greatest.

    The row's weight is split between the two so as to keep its mean. That two-valued outcome has the same causes
    as the real one, and nothing in a formula follows the outcome, so one formula serves any numeric outcome.
    """

    def __init__(self, sample: Sample) -> None:
        rows, on = sample.rows, sample.plan.question.on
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
    """Cells that lack rows: their total sway, and the descriptions of those with most."""

    sway: float = 0.0
    worst: dict[str, float] = field(default_factory=dict)

    def add(self, sway: Floats, values: Mapping[str, Sequence[Value | None]], fixed: Fixed) -> None:
        """`sway` has an axis for each of `values`."""
        flat = np.ravel(sway)
        found = np.flatnonzero(flat > NO_SWAY)
        self.sway += float(flat[found].sum())
        for cell in found[np.argsort(-flat[found], kind="stable")[: MOST_CELLS_NAMED + 1]]:
            place = zip(values.items(), np.unravel_index(cell, np.shape(sway)), strict=True)
            self.worst[spelled({**fixed, **{name: known[code] for (name, known), code in place}})] = flat[
                cell
            ]

    def __str__(self) -> str:
        cells = sorted(self.worst, key=lambda cell: -self.worst[cell])
        return ", and where ".join(cells[:MOST_CELLS_NAMED]) + ", among others" * (
            len(cells) > MOST_CELLS_NAMED
        )


class Evaluation:
    """One pass through a formula. Pulling a gradient through its result fills `influence`, `empty` and `thin`."""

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
            sway = np.maximum(most, 0) - np.minimum(least, 0) if fixed_of else most - least
            rows = count.reshape(np.shape(sway))
            axes = {name: records.values[name] for name in names if name in term.given}
            self.empty.add(sway * (rows == 0), axes, fixed_given)
            self.thin.add(sway * (rows > 0) * (rows < THIN_CELL - NO_SWAY), axes, fixed_given)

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
            needed = (np.abs(gradient) * ~defined).sum(others) > NO_SWAY
            axes = {name: self.records.values[name] for name in below.names}
            self.empty.add(np.where(needed, 1.0, 0.0), axes, _within(fixed, sorted(term.denominator.free)))

        return Tensor(names, values, pull)


def _within(fixed: Fixed, names: Sequence[str]) -> Fixed:
    return {name: fixed[name] for name in names if name in fixed}
