"""Scoring every row of a long table, and pooling the parts.

The table's standard error shrinks with its length, and the bias left by models of a draw does not. So models
of a quarter of the draw score some of the rows too. If bias falls as the root of the rows fitted on, which
the usual interval assumes at the least, then how far an estimate moves between the two is the bias left.
That shift is counted into the standard error.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.notices import Notice
from askcause.core.words import counted, listed
from askcause.data.rows import Part, Rows, thinned
from askcause.fit.threads import one_blas_thread, side_by_side
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate
from askcause.infer.pooling.placing import Folds, Groups, as_a_part, fingerprints
from askcause.infer.pooling.scoring import Scoring
from askcause.infer.pooling.sums import Layout, Sums, by_group, ratios_of
from askcause.infer.sample import Sample, as_numbers

SMALLER_DRAW = 1 / 4
LEAST_SHARE_SCORED_TWICE = 1 / 8


class Pool:
    """Making one reads the whole table. `scoring` is the sample's, and `refitted` makes that of another."""

    def __init__(
        self,
        sample: Sample,
        scoring: Callable[[Groups], Scoring],
        refitted: Callable[[Sample, Groups], Scoring],
    ) -> None:
        whole = sample.rows.whole
        assert whole
        groups, smaller = Groups(sample), _smaller(sample)
        self.scoring = scoring(groups)
        some = as_a_part(sample.rows.take(sample.groups[0].members[:100]))
        layout = Layout.of(self.scoring.means(some, 0, np.zeros(len(some), dtype=np.int64)))
        work = _Pass(
            groups,
            _Scorer(self.scoring, Folds(sample), layout),
            _Scorer(refitted(smaller, groups), Folds(smaller), layout),
            len(sample.groups),
            sample.rows.cluster is not None,
            max(LEAST_SHARE_SCORED_TWICE, sample.rows.total / whole.total),
        )
        self._found, *others = whole.map(work)
        for other in others:
            self._found.merge(other)
        self._places = {group: place for place, group in enumerate(sample.groups)}
        self._estimates: dict[Group, dict[Hashable, Estimate]] = {}
        self.warnings = _strays(sample, self._found.strays)

    def size(self, group: Group) -> int:
        return round(float(self._found.sums.rows[self._places[group]]))

    def estimates(self, group: Group) -> dict[Hashable, Estimate]:
        """By the keys of the scoring. They combine with each other, and not with those of the sample."""
        if group not in self._estimates:
            place = self._places[group]
            larger, smaller = (ratios_of(totals[place]) for totals in self._found.twice)
            self._estimates[group] = self._found.sums.estimates(place, smaller - larger)
        return self._estimates[group]


@dataclass(frozen=True, eq=False)
class _Scorer:
    scoring: Scoring
    folds: Folds
    layout: Layout

    def __call__(self, rows: Rows, group: Ints) -> list[tuple[Ints, Rows, Floats]]:
        """For each fold: the places of its rows, those rows, and their terms."""

        def scored(fold: int, members: Ints) -> tuple[Ints, Rows, Floats]:
            own = rows.take(members)
            return members, own, self.layout.terms(self.scoring.means(own, fold, group[members]))

        dealt = by_group(self.folds(rows))
        return side_by_side(scored, dealt, dealt.values())


@dataclass(eq=False)
class _Found:
    """`twice` holds the totals over the rows that both draws' models scored: the larger's, the smaller's."""

    sums: Sums
    twice: Floats
    strays: float = 0

    def merge(self, other: "_Found") -> None:
        self.sums += other.sums
        self.twice += other.twice
        self.strays += other.strays

    def add_twice(self, side: int, weight: Floats, group: Ints, terms: Floats) -> None:
        self.twice[side] += np.array(
            [np.bincount(group, weight * one, len(self.sums.rows)) for one in terms]
        ).T


@dataclass(frozen=True, eq=False)
class _Pass:
    """What is done to each partition."""

    groups: Groups
    larger: _Scorer
    smaller: _Scorer
    group_count: int
    clustered: bool
    share_scored_twice: float

    def __call__(self, parts: Iterator[Part]) -> _Found:
        sums = Sums(self.larger.layout, self.group_count, self.clustered)
        found = _Found(sums, np.zeros((2, *sums.totals.shape)))
        with one_blas_thread():
            for rows, lines in parts:
                asked, group = self.groups.asked(rows), self.groups(rows)
                found.strays += rows.count[asked & (group < 0)].sum()
                if (kept := asked & (group >= 0)).any():
                    again = fingerprints([lines[kept].astype(float)], kept.sum()) / 2**63
                    own = rows if kept.all() else rows.take(kept)
                    self._score(own, group[kept], again < self.share_scored_twice, found)
        return found

    def _score(self, rows: Rows, group: Ints, again: Mask, found: _Found) -> None:
        for members, own, terms in self.larger(rows, group):
            found.sums.add(own, group[members], terms)
            both = np.flatnonzero(again[members])
            found.add_twice(0, own.weight[both], group[members[both]], terms[:, both])
        for members, own, terms in self.smaller(rows.take(again), group[again]) if again.any() else ():
            found.add_twice(1, own.weight, group[again][members], terms)


def _smaller(sample: Sample) -> Sample:
    rows = thinned(sample.rows, SMALLER_DRAW, np.random.default_rng((sample.settings.seed, 3)))
    return replace(sample, rows=rows, recorded=as_numbers(rows.frame[sample.plan.estimand.on], sample.event))


def _strays(sample: Sample, rows: float) -> list[Notice]:
    estimand = sample.plan.estimand
    message = (
        f"Left out {counted(rows, 'row')} whose values of {listed([*estimand.treatments, *estimand.groups])} "
        "are too rare to be among the rows that were drawn. Raise fit_rows, or ask about them with where."
    )
    return [Notice("rare_categories", message)] if rows else []
