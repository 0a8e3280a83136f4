"""Whether the two models of a doubly robust estimate missed the same thing.

Its bias is the mean product of their errors. A row's neighbours have much the same errors and other noise, so
each outcome residual times its neighbours' treatment residual estimates a part of that product (after Liu,
Mukherjee and Robins, 2020). Neighbours share a cell of a grid on a few columns, and many grids are tried.
"""

import itertools
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.fit import Features
from askcause.fit.additive import backfit, coded
from askcause.fit.task import evenly
from askcause.infer.sample import Sample

FALSE_ALARMS = 0.01
FEWEST_ROWS, MOST_ROWS, MOST_RANKING_ROWS = 200, 500_000, 10_000
# For grids on one, two, three and four columns: among how many of the most relevant those are chosen.
CANDIDATES = (30, 10, 6, 5)
ROWS_IN_A_CELL = 20
FINEST = 1_024


def model_bias(
    sample: Sample, names: Sequence[str], of_treatment: Sequence[Floats], of_outcome: Floats
) -> list[Notice]:
    """A warning if held-out residuals, of a treatment's scores and of the outcome, agree along `names`."""
    kept = evenly(len(sample.rows), MOST_ROWS)
    if not names or not of_treatment or sample.rows.independent.sum() < FEWEST_ROWS:
        return []
    features = sample.features(names)
    features = features if len(kept) == len(sample.rows) else features.take(kept)
    columns: list[tuple[str, ...]] = [(name,) for name in names]
    columns += [tuple(names[at] for at in one.columns) for one in features.derived for _ in one.categories]
    features = features.expanded()
    test = _NeighbourTest(sample, kept, [one[kept] for one in of_treatment], of_outcome[kept])
    results = [
        (test.z(cell), grid)
        for grid, cell in _grids(features, _by_relevance(sample, features, kept), test.size)
    ]
    z, grid = max(results, key=lambda result: result[0])
    if z < NormalDist().inv_cdf(1 - FALSE_ALARMS / (2 * len(results) * len(of_treatment))):
        return []
    along = listed(dict.fromkeys(name for column in grid for name in columns[column]))
    estimand = sample.plan.estimand
    message = (
        f"The models seem to miss something in {along} that bears on both {listed(estimand.treatments)} and "
        f"{estimand.on}: rows that are alike there have alike errors in both (z = {z:.1f}). That biases the "
        "estimate, and the interval leaves it out. If you know a rule or a formula by which the treatment "
        "was given, add it to the table as a column, and to the graph as a confounder."
    )
    return [Notice("model_bias", message)]


def _by_relevance(sample: Sample, features: Features, kept: Ints) -> list[int]:
    """The columns, from the one that most clearly bears on both the treatment and the outcome."""
    few = evenly(len(kept), MOST_RANKING_ROWS)
    part, rows = features.take(few), kept[few]
    codes = [coded(part, column) for column in range(len(part.categories))]
    targets = [*sample.treatment_scores, np.where(sample.seen, sample.recorded, np.nanmean(sample.recorded))]
    *treatment, outcome = (
        backfit(codes, target[rows], np.ones(len(rows)))[1].clip(min=1) for target in targets
    )
    return list(np.argsort(-np.max(treatment, axis=0) * outcome, kind="stable"))


def _grids(features: Features, columns: Sequence[int], size: float) -> Iterator[tuple[tuple[int, ...], Ints]]:
    """Some columns, with each row's cell in a grid on them."""
    finest = {column: coded(features, column, FINEST) for column in columns[: max(CANDIDATES)]}
    spans = {column: int(code.max()) + 1 for column, code in finest.items()}
    coarser: dict[tuple[int, int], Ints] = {}
    for width, candidates in enumerate(CANDIDATES, 1):
        for grid in itertools.combinations(columns[:candidates], width):
            cell, room = np.zeros(len(features.values), dtype=np.int64), size / ROWS_IN_A_CELL
            # Columns with few values come first, and leave the rest of the room to the others.
            for place, column in enumerate(sorted(grid, key=spans.__getitem__)):
                bins = min(spans[column], max(int(room ** (1 / (width - place))), 2))
                if features.categories[column]:
                    bins = spans[column] if spans[column] <= room or width == 1 else 1
                if (column, bins) not in coarser:
                    coarser[column, bins] = (np.arange(spans[column]) * bins // spans[column])[finest[column]]
                cell, room = cell * bins + coarser[column, bins], room / bins
            yield grid, cell


class _NeighbourTest:
    def __init__(
        self, sample: Sample, kept: Ints, of_treatment: Sequence[Floats], of_outcome: Floats
    ) -> None:
        self.count = count = sample.rows.independent[kept]
        self.cluster = None if sample.rows.cluster is None else sample.rows.cluster[kept]
        self.size = min(count.sum(), ROWS_IN_A_CELL * len(count))
        # An error in the mean under an arm is the estimator's to correct, and must not pass for a bias.
        lines = np.array([np.ones(len(count)), *of_treatment]) * np.sqrt(count)
        slopes = np.linalg.lstsq(lines.T, of_outcome * np.sqrt(count), rcond=None)[0]
        self.of_outcome = of_outcome - slopes @ lines / np.sqrt(count)
        self.of_treatment = [one - np.average(one, weights=count) for one in of_treatment]

    def z(self, cell: Ints) -> float:
        """The sum has mean 0 if either model is right. Its noise is that model's: take the larger."""
        share = 1 / np.maximum(np.bincount(cell, self.count) - 1, ROWS_IN_A_CELL / 4)

        def z(own: Floats, of_neighbours: Floats) -> float:
            totals = np.bincount(cell, self.count * of_neighbours).astype(float)
            products = totals.take(cell, mode="clip")
            products -= of_neighbours
            products *= own
            products *= share.take(cell, mode="clip")
            weighted = self.count * products
            if self.cluster is None:
                variance = weighted @ products
            else:
                variance = (np.bincount(self.cluster, weighted) ** 2).sum()
            return float(abs(weighted.sum()) / np.sqrt(variance or 1))

        largest = 0.0
        for residual in self.of_treatment:
            if (first := z(self.of_outcome, residual)) > max(largest, 2):  # less is never a warning
                largest = max(largest, min(first, z(residual, self.of_outcome)))
        return largest
