"""How much of the instruments and the outcome a table's size lets the programme read."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.words import listed
from askcause.data.rows import Rows
from askcause.fit.cells import cell_numbers
from askcause.infer.features import features_of
from askcause.infer.first_stage import Jackknife, LeastSquares
from askcause.infer.partial.counted import Cells, counted_ends
from askcause.infer.partial.ends import End
from askcause.infer.partial.learnt import Learnt
from askcause.infer.partial.programme import Programme, Sides, finest
from askcause.infer.sample import Sample
from askcause.infer.weighted import quantiles

# The table's own shares serve where their best bound owes little to luck: with few cells, or full ones.
FEW_CELLS, FULL_CELL = 8, 5_000
FEWEST_IN_A_CELL, FEWEST_CLUSTERS_IN_A_CELL = 30, 5
MOST_SHARES = 2_000
MOST_VALUES_LEARNT = 6


@dataclass(frozen=True, eq=False)
class Reading:
    """`ends` gives the bounds under a programme's `sign`. `losses` say why sharper ones may exist."""

    ends: Callable[[int], Sides[End]] | None
    method: Sequence[str] = ()
    losses: Sequence[str] = ()


def read_instruments(sample: Sample, arm: Ints, outcome: Floats, grid: Floats | None) -> Reading:
    """`arm` is 0 at the baseline and 1 at the level. `outcome` runs from 0 to 1, on `grid` if discrete."""
    rows, plan, settings = sample.rows, sample.plan, sample.settings
    names, plain = listed(plan.instruments), Programme(np.array([0.0, 1.0]))
    stratum, value = (
        cell_numbers(features_of(rows, some).values)[0] for some in (plan.covariates, plan.instruments)
    )
    cells, arms = Cells(stratum, value), int(arm.max()) + 1
    if not value.any():
        return Reading(None, losses=[f"{names} never varies in these rows"])
    for programme in finest(plain.grid if grid is None else grid, arms, *cells.shape[::-1]):
        if _can_count(programme, cells, rows):
            kinds = programme.kinds(arm, outcome)
            return Reading(
                lambda sign, of=programme, kinds=kinds: counted_ends(  # type: ignore[misc]
                    replace(of, sign=sign), kinds, cells, rows, settings.confidence, settings.seed
                ),
                [
                    "A linear programme over response types (Balke and Pearl), on the table's own shares"
                    + f" within each stratum of {listed(plan.covariates)}" * bool(plan.covariates)
                    + ". Where several solutions nearly tie, the interval allows for picking the best."
                ],
                unread(programme, arms, grid, plan.estimand.on),
            )
    if rows.effective_size() < 2 * FEWEST_IN_A_CELL:
        return Reading(None, losses=[f"the rows are too few to make use of {names}"])
    method = [
        "A linear programme over response types (Balke and Pearl). Its solution for each row is chosen by "
        "models of other rows and judged doubly robustly, so that chance does not narrow the bounds."
    ]
    losses = [*unread(plain, arms, grid, plan.estimand.on), "the best solution for each row had to be learnt"]
    if not (pooled := value.max() >= MOST_VALUES_LEARNT):
        labels = [f"value {at + 1} of {names}" for at in range(value.max() + 1)]
    else:
        value, labels = _extremes(sample, arm), [f"{end} {names}" for end in ("low", "high")]
        if min(rows.effective_size(value == end) for end in (0, 1)) < FEWEST_IN_A_CELL:
            return Reading(None, losses=[f"too few rows lie at the extremes of {names} to make use of it"])
        shares = [f"{np.average(value == end, weights=rows.weight):.0%}" for end in (0, 1)]
        method.append(
            f"The values of {names} are ranked by how they move the treatment in other rows, and the "
            f"lowest {shares[0]} and the highest {shares[1]} of rows are compared."
        )
        losses.append(f"the values of {names} were pooled")
    learnt = Learnt(sample, plain.kinds(arm, outcome), value, labels)
    # Rows that are ranked by each other count every pair of them twice, which at most doubles a variance.
    widening = math.sqrt(2) if pooled else 1
    return Reading(
        lambda sign: learnt.ends(replace(plain, sign=sign), widening), [*method, *sample.method], losses
    )


def unread(programme: Programme, arms: int, grid: Floats | None, on: str) -> list[str]:
    """What a programme leaves out, of so many arms and such an outcome."""
    losses = {
        f"only the mean of {on} is used": grid is None or len(programme.grid) < len(grid),
        "the outcomes at the treatment's other values are not used": programme.arms < arms,
    }
    return [loss for loss, suffered in losses.items() if suffered]


def _can_count(programme: Programme, cells: Cells, rows: Rows) -> bool:
    size, steps = int(np.prod(cells.shape)), len(programme.grid) - 1
    if size * programme.arms * len(programme.grid) > MOST_SHARES:
        return False
    weight, squares = (np.bincount(cells.cell, one, size) for one in (rows.weight, rows.weight_squares))
    effective = weight**2 / np.where(squares > 0, squares, 1)
    if rows.cluster is not None:
        clusters = np.bincount(np.unique(rows.cluster * size + cells.cell) % size, minlength=size)
        if clusters.min() < FEWEST_CLUSTERS_IN_A_CELL:
            return False
    # A stratum's noise counts by its size, and that of its thinnest cell is the greatest.
    thinnest, stratum = effective.reshape(cells.shape).min(axis=1), weight.reshape(cells.shape).sum(axis=1)
    if thinnest.min() < FEWEST_IN_A_CELL:
        return False
    return bool(size * steps <= FEW_CELLS or np.average(steps / thinnest, weights=stratum) <= 1 / FULL_CELL)


def _extremes(sample: Sample, arm: Ints) -> Ints:
    """0 where the instruments push a row most towards the baseline, 1 towards the level, and else 2."""
    rows = sample.rows
    covariates, taken = LeastSquares.on(rows, sample.plan.covariates), (arm == 1) - 1.0 * (arm == 0)
    push = Jackknife(rows, sample.plan.instruments, covariates).held_out(taken - covariates.fitted(taken))
    # More rows allow a thinner tail, which gives narrower bounds.
    tail = min(0.5, 5 / rows.effective_size() ** (1 / 3))

    def far(values: Floats) -> Mask:
        # A quantile itself would fall within one category, and sort its rows by their own treatment.
        top = values >= quantiles(values, rows.weight, [1 - tail])[0]
        return np.asarray(values > max(0.9 * np.average(values[top], weights=rows.weight[top]), 1e-7))

    return np.select([far(-push), far(push)], [0, 1], 2)
