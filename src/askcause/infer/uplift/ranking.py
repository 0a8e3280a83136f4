"""Whether a ranking is real: each fold is ranked by a model of earlier folds, and judged by its own rows.

Ordinary out-of-fold predictions will not do. Two folds that share a fluke would each confirm the other's.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.core.progress import tracked
from askcause.data.rows import Rows
from askcause.fit.folds import split
from askcause.fit.task import Fold
from askcause.infer.intervals import Estimate, interval, mean
from askcause.infer.uplift.evidence import Evidence, portion
from askcause.infer.uplift.learners import constant
from askcause.infer.uplift.model import Blend

FOLDS = 5
INNER_FOLDS = 3
# Past this many distinct rows, a further fold adds more time than skill.
ENOUGH_ROWS = 50_000
QINI_STEPS = 20


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows of every fold but the first.

    Attributes:
        scores: Doubly robust: their mean over any rows chosen by context is the effect on those rows.
        predicted: The uplift that the earlier folds predict.
        start: The share of the row's fold that ranks above it.
        end: The same, with the row and all that tie with it.
    """

    rows: Rows
    scores: Floats
    predicted: Floats
    start: Floats
    end: Floats

    def between(self, top: float, bottom: float) -> Floats:
        """How much of each row lies in a slice of its fold. Rows that tie share it pro rata."""
        inside = np.minimum(self.end, bottom) - np.maximum(self.start, top)
        share: Floats = np.clip(inside / np.maximum(self.end - self.start, 1e-300), 0, 1)
        return share

    def effect(self, members: Floats) -> Estimate:
        return mean(self.scores, self.rows, members)

    def qini(self, confidence: float) -> pl.DataFrame:
        """What treating the top `share` gains for each row: that of a choice `at_random`, plus a `lead`."""
        average = mean(self.scores, self.rows).value
        points = []
        for share in np.linspace(0, 1, QINI_STEPS + 1).tolist():
            lead = mean((self.between(0, share) - share) * (self.scores - average), self.rows)
            points.append({"share": share, "at_random": share * average, **interval(lead, confidence)})
        return pl.DataFrame(points).rename({"estimate": "lead"})


def in_turn(
    evidence: Evidence, learn: Callable[[Evidence], Blend], unjudged: int = 1
) -> Iterator[tuple[Fold, Blend]]:
    """Each fold after the first few, with what was learnt from the folds before it."""
    # The second number keeps these folds apart from those of the models behind the scores.
    rng = np.random.default_rng((evidence.settings.seed, 1))
    folds = split(evidence.fitter.count, evidence.rows.cluster, FOLDS, rng)
    earlier, learnt_from = np.zeros(len(evidence.rows)), 0
    blend = Blend.constant(np.zeros(len(evidence.actions)))
    for place, (before, fold) in enumerate(tracked(list(pairwise(folds)), "Testing on later rows"), 1):
        earlier[before.rows] += before.share
        if place < unjudged:
            continue
        if learnt_from < ENOUGH_ROWS and earlier.any():
            known = evidence.part(earlier, INNER_FOLDS)
            blend, learnt_from = learn(known) if known.is_enough else constant(known), len(known.rows)
        if len(fold.rows):
            yield fold, blend


def capped(rows: Rows) -> str:
    """A remark for the method, if the last folds teach nothing."""
    large = len(rows) * (FOLDS - 2) / FOLDS >= ENOUGH_ROWS
    return f" (no more are added once they hold {ENOUGH_ROWS:,} distinct rows)" * large


def rank(evidence: Evidence, learn: Callable[[Evidence], Blend]) -> Ranking:
    """For two actions."""
    context, pieces = evidence.features(evidence.context).values, []
    for fold, blend in in_turn(evidence, learn):
        merit = blend.merit(context[fold.rows])
        places = _places(merit[:, 0], fold.held_weight(evidence.rows.weight))
        pieces.append((fold.rows, fold.share, blend.uplift(merit)[:, 0], *places))
    members, share, predicted, start, end = map(np.concatenate, zip(*pieces, strict=True))
    scores = evidence.scores[members, 1] - evidence.scores[members, 0]
    return Ranking(portion(evidence.rows, members, share), scores, predicted, start, end)


def _places(merit: Floats, weight: Floats) -> tuple[Floats, Floats]:
    _, tie = np.unique(-merit, return_inverse=True)
    edges = np.cumsum(np.concatenate([[0], np.bincount(tie, weight)]))
    edges /= edges[-1]
    return edges[tie], edges[tie + 1]
