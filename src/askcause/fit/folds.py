"""Random folds over counted rows."""

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.task import Fold


def split(count: Floats, cluster: Ints | None, folds: int, rng: np.random.Generator) -> list[Fold]:
    """Deal the table's rows into folds as if they had never been counted together; clusters stay whole.

    A counted row is shared out by a multinomial draw. Kept whole, its outcome would be missing from its own
    cell's training data; split evenly, every fold would be a copy of the others.
    """
    if cluster is not None:
        _, position = np.unique(cluster, return_inverse=True)
        fold_of = (rng.permutation(position.max() + 1) % folds)[position]
        members = [np.flatnonzero(fold_of == fold) for fold in range(folds)]
        return [Fold(rows, np.ones(len(rows))) for rows in members]
    dealt = []
    whole = np.maximum(np.rint(count), 1).astype(np.int64)
    left = whole.copy()
    for fold in range(folds):
        drawn = rng.binomial(left, 1 / (folds - fold))
        left -= drawn
        rows = np.flatnonzero(drawn)
        dealt.append(Fold(rows, drawn[rows] / whole[rows]))
    return dealt


def folds_and_repeats(rows: float) -> tuple[int, int]:
    """Small tables need most rows for training, and several splits lest the seed decide the answer."""
    if rows <= 5_000:
        return 5, 3
    if rows <= 50_000:
        return 5, 1
    return (3, 1) if rows <= 500_000 else (2, 1)
