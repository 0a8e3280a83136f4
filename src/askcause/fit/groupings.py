"""The numbers and days whose values should be read as unordered groups, as a store's number is."""

from collections.abc import Iterator, Sequence

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit.additive import BINS, Span, Target, hinges
from askcause.fit.cells import cell_numbers
from askcause.fit.derived import Grouping
from askcause.fit.task import Features

MOST_GROUPS = 0.8  # for each row
LEAST_Z = 4
# Of the treatment's variance. With less, the groups leave no rows to compare.
LEAST_SHARE_WITHIN_GROUPS = 0.1


def repeating(covariates: Features, dates: Sequence[int], count: Floats) -> Iterator[Grouping]:
    """The numbers, or days, whose many values repeat."""
    for column, x in enumerate(covariates.values.T):
        if not covariates.categories[column]:
            values = np.unique((np.floor(x) if column in dates else x)[~np.isnan(x)])
            if BINS < len(values) <= MOST_GROUPS * count.sum():
                yield Grouping(column, tuple(values.tolist()))


def leaves_comparisons(grouping: Grouping, treatment: Target) -> bool:
    """Whether a treatment varies within the groups, and there within clusters."""
    values, weight = treatment.values, treatment.weight
    clusters = [] if treatment.cluster is None else [treatment.cluster]
    group, first = cell_numbers(np.column_stack([*grouping.compute(treatment.features.values), *clusters]))
    within = values - (np.bincount(group, weight * values) / np.bincount(group, weight))[group]
    variance = weight @ within**2 / max(weight.sum() - len(first), 1)
    return bool(variance > LEAST_SHARE_WITHIN_GROUPS * np.cov(values, aweights=weight, ddof=0))


def is_uneven(grouping: Grouping, target: Target) -> bool:
    """Whether rows of one value are more alike than rows of neighbouring values.

    A curve makes both alike. The few largest terms are set aside, for a step or a heap would make those.
    """
    values, weight, (parts, _) = target.features.values, target.weight, target.backfitted
    unexplained = target.values - parts.sum(axis=0) + parts[grouping.column]
    span = Span.of(list(hinges(values[:, grouping.column])), weight)
    [code], residual = grouping.compute(values), span.residuals(unexplained) / span.root_weight
    filled = ~np.isnan(code)
    _, group = np.unique(code[filled], return_inverse=True)
    mass, total, squares = (np.bincount(group, (weight * residual**power)[filled]) for power in range(3))
    mass, total, squares = (one[mass > 1.5] for one in (mass, total, squares))
    if len(mass) <= BINS:
        return False
    sums, spread = total / np.sqrt(mass), squares / mass
    alike = np.sort((sums**2 - spread)[1:] - sums[1:] * sums[:-1])[:-3].sum()
    return bool(alike > LEAST_Z * np.sqrt(2 * spread**2 @ (1 - 1 / mass) + spread[1:] @ spread[:-1]))
