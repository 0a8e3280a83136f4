"""The derived columns that the covariates and a treatment call for: calendar parts, groupings and rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.additive import BINS, backfit, coded
from askcause.fit.derived import Derived, Grouping, Rule, calendar_parts
from askcause.fit.rules import Found, RuleSearch
from askcause.fit.task import Features
from askcause.fit.threads import one_blas_thread

MOST_ROWS = 20_000
FEWEST_ROWS = 100
FEWEST_IN_A_GROUP = 2  # on average
LEAST_Z = 4
# Of the treatment's variance. With less, the groups leave no rows to compare.
LEAST_SHARE_WITHIN_GROUPS = 0.1


def derive(
    covariates: Features,
    dates: Sequence[int],
    treatments: Sequence[Floats],
    outcome: Floats,
    count: Floats,
    cluster: Ints | None,
    seed: int,
) -> tuple[list[Derived], list[Rule]]:
    """The columns, and those of the rules at which one of a treatment's scores clearly jumps.

    A rule too faint to be seen in the treatment still biases an effect if it moves the outcome much, and then
    it shows there. So few numbers are fitted for each that the outcome's held-out residuals stay honest.
    """
    derived: list[Derived] = [part for column in dates for part in calendar_parts(covariates.values, column)]
    if count.sum() < FEWEST_ROWS:
        return derived, []
    drawn = np.sort(np.random.default_rng(seed).permutation(len(count))[:MOST_ROWS])
    part = replace(covariates.take(drawn), derived=tuple(derived))
    with one_blas_thread():
        groupings = _telling(
            list(_groupings(covariates, dates, count)), part, [one[drawn] for one in treatments], count[drawn]
        )
        features = replace(part, derived=(*derived, *groupings)).expanded()
        grouped = {one.column for one in groupings}
        ordered = [at for at in range(len(covariates.categories)) if at in dates or at not in grouped]

        def found(target: Floats, features: Features, known: Sequence[Found]) -> list[Found]:
            filled = np.flatnonzero(~np.isnan(target[drawn]))
            rows = drawn[filled]
            if len(rows) < 2 or not np.ptp(target[rows]):
                return []
            within = None if cluster is None else cluster[rows]
            search = RuleSearch(features.take(filled), ordered, dates, target[rows], count[rows], within)
            return [
                one for one in search.find([one.rule for one in known]) if set(one.rule.columns) - grouped
            ]

        rules: list[Found] = []
        for treatment in treatments:
            rules += found(treatment, features, rules)
        sharp = [one.rule for one in rules if one.jumps]
        beside = np.column_stack([features.values, *(one[drawn] for one in treatments)])
        features = Features(beside, (*features.categories, *(0 for _ in treatments)))
        rules += [one for one in found(outcome, features, rules) if one.jumps or not one.fitted_weights]
    return [*derived, *groupings, *(one.rule for one in rules)], sharp


def _telling(
    candidates: Sequence[Grouping], covariates: Features, treatments: Sequence[Floats], weight: Floats
) -> list[Grouping]:
    if not candidates:
        return []
    features = covariates.expanded()
    codes = [coded(features, column) for column in range(len(features.categories))]
    residuals = [one - backfit(codes, one, weight)[0].sum(axis=0) for one in treatments]
    pairs = list(zip(treatments, residuals, strict=True))
    return [
        one for one in candidates if any(_matters(one, covariates.values, *pair, weight) for pair in pairs)
    ]


def _groupings(covariates: Features, dates: Sequence[int], count: Floats) -> Iterator[Grouping]:
    """The columns of whole numbers, or dates, whose many values repeat."""
    for column, x in enumerate(covariates.values.T):
        x = x[~np.isnan(x)]
        if not covariates.categories[column] and (column in dates or not (x[:1000] % 1).any()):
            values = np.unique(np.floor(x))
            if BINS < len(values) <= count.sum() / FEWEST_IN_A_GROUP:
                yield Grouping(column, tuple(values.tolist()))


def _matters(grouping: Grouping, values: Floats, target: Floats, residual: Floats, weight: Floats) -> bool:
    """Whether neighbouring values differ by more than chance, as a curve with a step or two would not."""
    [code] = grouping.compute(values)
    filled = ~np.isnan(code)
    _, group = np.unique(code[filled], return_inverse=True)
    target, residual, weight = target[filled], residual[filled], weight[filled]
    mass = np.bincount(group, weight)
    if len(mass) <= BINS or not np.ptp(target):
        return False

    def variance(x: Floats) -> float:
        return float(np.cov(x, aweights=weight, ddof=0))

    within = variance(target - (np.bincount(group, weight * target) / mass)[group])
    squares = np.diff(np.bincount(group, weight * residual) / mass) ** 2 / (1 / mass[1:] + 1 / mass[:-1])
    noise = variance(residual - (np.bincount(group, weight * residual) / mass)[group])
    noise *= weight.sum() / max(weight.sum() - len(mass), 1)
    squares = np.minimum(np.sort(squares)[:-3] / (noise or 1), LEAST_Z**2)
    # Each square has variance 2, and shares some of it with its neighbours; the noise is estimated too.
    z = (squares.mean() - 1) / np.sqrt(3 / len(squares) + 2 / max(weight.sum() - len(mass), 1))
    return bool(z > LEAST_Z and within > LEAST_SHARE_WITHIN_GROUPS * variance(target))
