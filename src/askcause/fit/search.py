"""The derived columns that the covariates and a treatment call for: calendar parts, groupings and rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.tasks import as_tasks
from askcause.fit.additive import Target
from askcause.fit.derived import Calendar, Derived, Grouping, Input, Rule, calendar_parts
from askcause.fit.groupings import is_uneven, leaves_comparisons, repeating
from askcause.fit.rules import Found, RuleSearch
from askcause.fit.task import Features
from askcause.fit.threads import one_blas_thread

MOST_ROWS = 20_000
FEWEST_ROWS = 100


def derive(
    covariates: Features,
    dates: Sequence[int],
    ruled: Sequence[int],
    treatments: Sequence[Floats],
    outcome: Floats,
    count: Floats,
    cluster: Ints | None,
    seed: int,
) -> tuple[list[Derived], list[Rule]]:
    """The columns, and those of the rules at which one of a treatment's scores clearly jumps.

    Rules read only the `ruled` columns. What is too faint to be seen in the treatment still biases an effect
    if it moves the outcome much, and then it shows there. So few numbers are fitted for each rule that the
    outcome's held-out residuals stay honest.
    """
    calendar = [part for column in dates for part in calendar_parts(covariates.values, column)]
    if count.sum() < FEWEST_ROWS:
        return [*calendar], []
    drawn = np.sort(np.random.default_rng(seed).permutation(len(count))[:MOST_ROWS])
    part, scores = covariates.take(drawn), [one[drawn] for one in treatments]
    clusters = None if cluster is None else cluster[drawn]

    def targets_given(derived: Sequence[Derived]) -> list[Target]:
        features = replace(part, derived=tuple(derived)).expanded()
        return list(_targets(features, scores, outcome[drawn], count[drawn], clusters))

    with one_blas_thread():
        targets = targets_given(calendar)
        groupings, unordered = _groupings(list(repeating(covariates, dates, count)), targets)
        parts = _searched_parts(calendar)
        if groupings or parts != calendar:
            targets = targets_given([*parts, *groupings])
        ordered = [column for column in ruled if column in dates or column not in unordered]
        [found] = as_tasks(_rules, [targets], [len(covariates.categories)], [ordered], [parts], [dates])
    return [*calendar, *groupings, *(one.rule for one in found)], [one.rule for one in found if one.jumps]


def _targets(
    features: Features, scores: Sequence[Floats], outcome: Floats, weight: Floats, cluster: Ints | None
) -> Iterator[Target]:
    """Those that vary. The outcome comes last, with the treatment beside its covariates."""
    beside = Features(np.vstack([features.values.T, *scores]).T, (*features.categories, *[0] * len(scores)))
    for given, target in [*((features, score) for score in scores), (beside, outcome)]:
        if len(rows := np.flatnonzero(~np.isnan(target))) > 1 and np.ptp(target[rows]):
            within = None if cluster is None else cluster[rows]
            yield Target(given.take(rows), target[rows], weight[rows], within, is_outcome=given is beside)


def _groupings(candidates: Sequence[Grouping], targets: Sequence[Target]) -> tuple[list[Grouping], set[int]]:
    """Those called for, and the columns along which a treatment is uneven, so that order means nothing."""
    treatments = [target for target in targets if not target.is_outcome]
    usable = [one for one in candidates if any(leaves_comparisons(one, target) for target in treatments)]
    uneven = [(one, target) for one in usable for target in targets if is_uneven(one, target)]
    unordered = {one.column for one, target in uneven if not target.is_outcome}
    return list(dict.fromkeys(one for one, _ in uneven)), unordered


def _searched_parts(calendar: Sequence[Calendar]) -> list[Calendar]:
    """Weekdays would hide a cut that falls within a day, as a weekend's does in another zone."""
    return [
        one for one in calendar if one.part != "weekday" or replace(one, part="hour_of_week") not in calendar
    ]


def _rules(
    targets: Sequence[Target],
    own: int,
    ordered: Sequence[int],
    parts: Sequence[Calendar],
    dates: Sequence[int],
) -> list[Found]:
    """Each target's, beyond those of the ones before. The calendar `parts` follow so many `own` columns."""
    numeric_parts = [
        own + at for at, one in enumerate(parts) if one.categories == (0,) and one.column in ordered
    ]
    found: list[Found] = []
    for target in targets:
        found += RuleSearch(target, ordered, numeric_parts, dates).find([one.rule for one in found])

    def on_covariates(rule: Rule) -> Rule:
        if (place := rule.columns[0] - own) < 0:
            return rule
        return replace(rule, inputs=(Input(parts[place].column, parts[place].part),))

    return [replace(one, rule=on_covariates(one.rule)) for one in found]
