"""Where any row of a long table belongs: in which of a sample's groups, and with which fold's models."""

from collections.abc import Iterable, Sequence

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.data.rows import Rows
from askcause.infer.groups import matching
from askcause.infer.sample import Sample


class Folds:
    """A drawn row, or a row of a drawn cluster, goes to the fold that held it out. Others go to any.

    Rows are known by their covariates alone, so that the choice of a model tells nothing of the outcome.
    """

    def __init__(self, sample: Sample) -> None:
        fitter, rows = sample.fitter, sample.rows
        self._names, self._count = sample.plan.covariates, len(fitter.folds)
        self._by_cluster = fitter.cluster is not None
        fold = np.empty(len(rows), dtype=np.int64)
        for index, held in enumerate(fitter.folds):
            fold[held.rows] = index
        self._known = _Lookup(self._keys(as_a_part(rows)), fold)

    def __call__(self, rows: Rows) -> Ints:
        keys = self._keys(rows)
        return self._known(keys, keys % self._count)

    def _keys(self, rows: Rows) -> Ints:
        if self._by_cluster and rows.cluster is not None:
            return rows.cluster
        return fingerprints((_numbers(rows, name) for name in self._names), len(rows))


class Groups:
    """The number of each row's group, or -1 if the sample has no such group or no such treatment."""

    def __init__(self, sample: Sample) -> None:
        rows, estimand = sample.rows, sample.plan.estimand
        self._where, self._by, self._treatments = sample.where, estimand.groups, estimand.treatments
        self._needed = [*estimand.treatments, *[estimand.on] * (not sample.plan.has_effect)]
        self._edges = {name: _edges(sample, name) for name in self._by if rows.columns[name].levels is None}
        self._values = {
            name: np.unique(_numbers(rows, name)) for name in self._treatments if rows.columns[name].levels
        }
        first = rows.take(np.array([group.members[0] for group in sample.groups]))
        self._known = _Lookup(self._keys(first), np.arange(len(first)))

    def asked(self, rows: Rows) -> Mask:
        """Those within `where` that have what `draw_sample` cannot do without."""
        filled = [rows.frame[name].is_not_null().to_numpy() for name in self._needed]
        return np.asarray(matching(rows, self._where) & np.all(filled, axis=0))

    def __call__(self, rows: Rows) -> Ints:
        group = self._known(self._keys(rows), -1)
        for name, values in self._values.items():
            group[~np.isin(_numbers(rows, name), values)] = -1
        return group

    def most_of(self, rows: Rows) -> int:
        """The group of most of these rows. Another draw cuts a continuous variable a little differently."""
        return int(np.bincount(self(rows) + 1).argmax()) - 1

    def _keys(self, rows: Rows) -> Ints:
        columns = []
        for name in self._by:
            numbers = _numbers(rows, name)
            if name in self._edges:
                numbers = np.searchsorted(self._edges[name], numbers).astype(float)
            columns += [numbers, rows.frame[name].is_null().to_numpy().astype(float)]
        return fingerprints(columns, len(rows))


def as_a_part(rows: Rows) -> Rows:
    """Drawn rows, with their clusters known as the table's parts know them."""
    if rows.cluster is None or rows.whole is None or rows.whole.cluster_keys is None:
        return rows
    keys = rows.whole.cluster_keys[rows.cluster]
    return Rows(rows.frame, rows.columns, rows.count, rows.weight, rows.weight_squares, keys)


def fingerprints(columns: Iterable[Floats], size: int) -> Ints:
    """A number for each row, as good as random, that depends on its values alone (SplitMix64's mixing)."""
    key = np.zeros(size, dtype=np.uint64)
    for column in columns:
        key += np.where(np.isnan(column), np.inf, column).view(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            key ^= key >> np.uint64(shift)
            key *= np.uint64(factor)
    return (key >> np.uint64(1)).astype(np.int64)


class _Lookup:
    def __init__(self, keys: Ints, values: Ints) -> None:
        self._keys, first = np.unique(keys, return_index=True)
        self._values = values[first].astype(np.int16)

    def __call__(self, keys: Ints, otherwise: Ints | int) -> Ints:
        order, place = np.argsort(keys), np.empty(len(keys), dtype=np.int64)
        place[order] = np.searchsorted(self._keys[:-1], keys[order])  # several times faster in order
        return np.where(self._keys[place] == keys, self._values[place], otherwise).astype(np.int64)


def _numbers(rows: Rows, name: str) -> Floats:
    return rows.columns[name].encode(rows.frame[name])


def _edges(sample: Sample, name: str) -> Sequence[float]:
    """The greatest value in each range of a continuous `by` variable but the last."""
    greatest: dict[object, float] = {}
    for group in sample.groups:
        if (label := group.key[name]) is not None:
            greatest[label] = max(greatest.get(label, -np.inf), _numbers(group.rows, name).max())
    return sorted(greatest.values())[:-1]
