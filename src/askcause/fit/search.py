"""The derived columns that the covariates and a treatment call for: calendar parts, groupings and rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.additive import BINS, Span, backfit, coded, hinges
from askcause.fit.cells import cell_numbers
from askcause.fit.derived import Derived, Grouping, Input, Rule, calendar_parts
from askcause.fit.rules import Found, RuleSearch
from askcause.fit.task import Features
from askcause.fit.threads import one_blas_thread

MOST_ROWS = 20_000
FEWEST_ROWS = 100
MOST_GROUPS = 0.8  # for each row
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

    What is too faint to be seen in the treatment still biases an effect if it moves the outcome much, and
    then it shows there. So few numbers are fitted for each that the outcome's held-out residuals stay honest.
    """
    calendar = [part for column in dates for part in calendar_parts(covariates.values, column)]
    if count.sum() < FEWEST_ROWS:
        return [*calendar], []
    drawn = np.sort(np.random.default_rng(seed).permutation(len(count))[:MOST_ROWS])
    part = replace(covariates.take(drawn), derived=tuple(calendar))
    scores, outcome, weight = [one[drawn] for one in treatments], outcome[drawn], count[drawn]
    cluster, own = None if cluster is None else cluster[drawn], len(covariates.categories)

    def searches(features: Features) -> Iterator[_Target]:
        """The outcome comes last, with the treatment beside its covariates."""
        beside = Features(
            np.column_stack([features.values, *scores]), (*features.categories, *[0] * len(scores))
        )
        for given, target in [*((features, score) for score in scores), (beside, outcome)]:
            if len(rows := np.flatnonzero(~np.isnan(target))) > 1 and np.ptp(target[rows]):
                within = None if cluster is None else cluster[rows]
                yield _Target(given.take(rows), target[rows], weight[rows], within, given is beside)

    with one_blas_thread():
        candidates = [
            one
            for one in _groupings(covariates, dates, count)
            if _leaves_comparisons(one, part.values, scores, weight, cluster)
        ]
        uneven = {
            (one, target.is_outcome)
            for target in (searches(part.expanded()) if candidates else ())
            for one in _uneven(candidates, target)
        }
        groupings = [one for one in candidates if {(one, False), (one, True)} & uneven]
        # The order of numbers along which the treatment is uneven means nothing, unless they are dates.
        unordered = {one.column for one, in_outcome in uneven if not in_outcome}.difference(dates)
        columns = [column for column in range(own) if column not in unordered]
        # Weekdays would hide a cut that falls within a day, as a weekend's does in another zone.
        parts = [
            one
            for one in calendar
            if one.part != "weekday" or replace(one, part="hour_of_week") not in calendar
        ]
        numeric_parts = [own + at for at, one in enumerate(parts) if one.categories == (0,)]
        found: list[Found] = []
        for target in searches(replace(part, derived=(*parts, *groupings)).expanded()):
            search = RuleSearch(
                target.features, columns, numeric_parts, dates, target.values, target.weight, target.cluster
            )
            for one in search.find([one.rule for one in found]):
                # Weights fitted to these same rows would pass off the bend of a logistic curve as a rule.
                if one.jumps or not one.fitted_weights:
                    found.append(replace(one, jumps=one.jumps and not target.is_outcome))

    def on_covariates(rule: Rule) -> Rule:
        if (place := rule.columns[0] - own) < 0:
            return rule
        return replace(rule, inputs=(Input(parts[place].column, parts[place].part),))

    sharp = [on_covariates(one.rule) for one in found if one.jumps]
    return [*calendar, *groupings, *(on_covariates(one.rule) for one in found)], sharp


class _Target(NamedTuple):
    features: Features
    values: Floats
    weight: Floats
    cluster: Ints | None
    is_outcome: bool


def _groupings(covariates: Features, dates: Sequence[int], count: Floats) -> Iterator[Grouping]:
    """The numbers, or days, whose many values repeat."""
    for column, x in enumerate(covariates.values.T):
        if not covariates.categories[column]:
            values = np.unique((np.floor(x) if column in dates else x)[~np.isnan(x)])
            if BINS < len(values) <= MOST_GROUPS * count.sum():
                yield Grouping(column, tuple(values.tolist()))


def _leaves_comparisons(
    grouping: Grouping, values: Floats, treatments: Sequence[Floats], weight: Floats, cluster: Ints | None
) -> bool:
    """Whether a treatment varies within the groups, and there within clusters."""
    group, first = cell_numbers(
        np.column_stack([*grouping.compute(values), *([] if cluster is None else [cluster])])
    )
    mass, spare = np.bincount(group, weight), max(weight.sum() - len(first), 1)
    return any(
        weight @ (one - (np.bincount(group, weight * one) / mass)[group]) ** 2 / spare
        > LEAST_SHARE_WITHIN_GROUPS * np.cov(one, aweights=weight, ddof=0)
        for one in treatments
    )


def _uneven(candidates: Sequence[Grouping], target: _Target) -> Iterator[Grouping]:
    """Those in which rows of one value are more alike than rows of neighbouring values.

    A curve makes both alike. The few largest terms are set aside, for a step or a heap would make those.
    """
    features, weight = target.features, target.weight
    parts, _ = backfit([coded(features, at) for at in range(len(features.categories))], target.values, weight)
    for grouping in candidates:
        unexplained = target.values - parts.sum(axis=0) + parts[grouping.column]
        span = Span.of(list(hinges(features.values[:, grouping.column])), weight)
        [code], residual = grouping.compute(features.values), span.residuals(unexplained) / span.root_weight
        filled = ~np.isnan(code)
        _, group = np.unique(code[filled], return_inverse=True)
        mass, total, squares = (np.bincount(group, (weight * residual**power)[filled]) for power in range(3))
        mass, total, squares = (one[mass > 1.5] for one in (mass, total, squares))
        if len(mass) > BINS:
            sums, spread = total / np.sqrt(mass), squares / mass
            alike = np.sort((sums**2 - spread)[1:] - sums[1:] * sums[:-1])[:-3].sum()
            if alike > LEAST_Z * np.sqrt(2 * spread**2 @ (1 - 1 / mass) + spread[1:] @ spread[:-1]):
                yield grouping
