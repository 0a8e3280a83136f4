"""All that weighted means and their intervals need of a table, in a size that its length does not change."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Ints
from askcause.data.rows import Rows
from askcause.infer.intervals import Estimate

Means: TypeAlias = Mapping[Hashable, Sequence[tuple[Floats, Floats]]]
"""Each estimate as a sum of means, and each of those as the `scores` and `over` of `intervals.mean`."""

# Clusters are summed in bundles, by their keys. A bundle is a larger cluster, so no dependence is lost.
BUNDLES_IN_ALL, FEWEST_BUNDLES = 16_384, 256


@dataclass(frozen=True, eq=False)
class Layout:
    """The estimate that each mean adds to, and a centre for its scores, without which squares lose digits."""

    owners: Sequence[Hashable]
    centres: Floats

    @classmethod
    def of(cls, means: Means) -> "Layout":
        centres = [np.median(scores) for terms in means.values() for scores, _ in terms]
        return cls([key for key, terms in means.items() for _ in terms], np.array(centres))

    def terms(self, means: Means) -> Floats:
        """For each row, the numerator of every mean and then the denominator of every one."""
        pairs = [pair for terms in means.values() for pair in terms]
        matrix = np.empty((2, len(pairs), len(pairs[0][0])))
        for place, (scores, over) in enumerate(pairs):
            matrix[:, place] = over * (scores - self.centres[place]), over
        return matrix.reshape(2 * len(pairs), -1)


class Sums:
    """For each group, its number of `rows`, the weighted `totals` of some terms, and their `spread`.

    That is the sums of the terms' products or, with clusters, their totals in each bundle.
    """

    def __init__(self, layout: Layout, groups: int, clustered: bool) -> None:
        self.layout, self.clustered, terms = layout, clustered, 2 * len(layout.owners)
        self.rows, self.totals = np.zeros(groups), np.zeros((groups, terms))
        bundles = max(BUNDLES_IN_ALL // groups, FEWEST_BUNDLES)
        self.spread = np.zeros((groups, bundles if clustered else terms, terms))

    def __iadd__(self, other: "Sums") -> "Sums":
        self.rows += other.rows
        self.totals += other.totals
        self.spread += other.spread
        return self

    def add(self, rows: Rows, group: Ints, terms: Floats) -> None:
        for index, members in by_group(group).items():
            own = terms[:, members] if len(members) < len(group) else terms
            self.rows[index] += rows.count[members].sum()
            self.totals[index] += own @ rows.weight[members]
            if rows.cluster is None:
                scaled = own * np.sqrt(rows.weight_squares[members])
                self.spread[index] += scaled @ scaled.T
            else:
                bundle, bundles = rows.cluster[members] % self.spread.shape[1], self.spread.shape[1]
                weighted = own * rows.weight[members]
                self.spread[index] += np.array([np.bincount(bundle, one, bundles) for one in weighted]).T

    def estimates(self, group: int, shifts: Floats) -> dict[Hashable, Estimate]:
        """`shifts` has an error for each mean, which is counted as one more independent source of error."""
        _, denominators = self.totals[group].reshape(2, -1)
        ratios, (root, count) = ratios_of(self.totals[group]), self._root(group)
        top, bottom = np.split(root, 2, axis=1)
        influences = np.vstack([(top - ratios * bottom) / np.where(denominators, denominators, 1), shifts])
        count = np.append(count, 1)  # so where the shift is most of the error, degrees of freedom are few
        rows = Rows(pl.DataFrame(), {}, count, count, count)
        found: dict[Hashable, Estimate] = {}
        for place, owner in enumerate(self.layout.owners):
            value = float(ratios[place] + self.layout.centres[place]) if denominators[place] else 0.0
            one = Estimate(value, influences[:, place] / np.sqrt(count), rows)
            found[owner] = found[owner] + one if owner in found else one
        return found

    def _root(self, group: int) -> tuple[Floats, Floats]:
        """A few lines of terms that vary together as the group's do, and how many units each stands for."""
        spread = self.spread[group]
        if self.clustered:
            filled = spread[spread.any(axis=1)]
            return filled * np.sqrt(len(filled) / max(len(filled) - 1, 1)), np.ones(len(filled))
        scale = np.sqrt(np.where(spread.diagonal(), spread.diagonal(), 1))
        values, vectors = np.linalg.eigh(spread / scale / scale[:, None])
        return (vectors * np.sqrt(values.clip(min=0))).T * scale, np.full(len(scale), self.rows[group])


def ratios_of(totals: Floats) -> Floats:
    """Each mean less its centre; 0 for one over no rows."""
    numerators, denominators = totals.reshape(2, -1)
    return np.asarray(numerators / np.where(denominators, denominators, 1))


def by_group(group: Ints) -> dict[int, Ints]:
    """The places of each code."""
    order, sizes = np.argsort(group.astype(np.int16), kind="stable"), np.bincount(group)
    return {code: part for code, part in enumerate(np.split(order, np.cumsum(sizes)[:-1])) if len(part)}
