"""Random folds over counted rows."""

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.task import Fold

SMALL_STRATUM = 50


def split(
    count: Floats, cluster: Ints | None, folds: int, rng: np.random.Generator, strata: Ints | None = None
) -> list[Fold]:
    """Deal the table's rows into folds as if they had never been counted together; clusters stay whole.

    A counted row is shared out by a multinomial draw. Kept whole, its outcome would be missing from its own
    cell's training data; split evenly, every fold would be a copy of the others. Small `strata` are dealt
    round the folds in turn, so that every model meets each of them.
    """
    if cluster is not None:
        _, first, position = np.unique(cluster, return_index=True, return_inverse=True)
        fold_of = _in_turn(first * 0 if strata is None else strata[first], folds, rng)[position]
        members = [np.flatnonzero(fold_of == fold) for fold in range(folds)]
        return [Fold(rows, np.ones(len(rows))) for rows in members]
    whole = np.maximum(np.rint(count), 1).astype(np.int64)
    left, dealt = whole.copy(), []
    units = fold_of = np.empty(0, dtype=np.int64)
    if strata is not None and (small := (np.bincount(strata, whole) <= SMALL_STRATUM)[strata]).any():
        units, left[small] = np.repeat(np.flatnonzero(small), whole[small]), 0
        fold_of = _in_turn(strata[units], folds, rng)
    for fold in range(folds):
        drawn = rng.binomial(left, 1 / (folds - fold))
        left -= drawn
        np.add.at(drawn, units[fold_of == fold], 1)
        rows = np.flatnonzero(drawn)
        dealt.append(Fold(rows, drawn[rows] / whole[rows]))
    return dealt


def _in_turn(strata: Ints, folds: int, rng: np.random.Generator) -> Ints:
    return np.argsort(np.lexsort((rng.permutation(len(strata)), strata))) % folds


def lies_within(group: Ints, cluster: Ints, count: Floats) -> bool:
    """Whether most rows share their group with no other cluster."""
    groups = group.max() + 1
    clusters = np.bincount(np.unique(cluster * groups + group) % groups)
    return bool(np.average(clusters[group] == 1, weights=count) > 0.5)


def folds_and_repeats(rows: float) -> tuple[int, int]:
    """Small tables need most rows for training, and several splits lest the seed decide the answer."""
    if rows <= 5_000:
        return 5, 3
    if rows <= 50_000:
        return 5, 1
    return (3, 1) if rows <= 500_000 else (2, 1)
