"""Bounds whose certificates are chosen on other rows than those that judge them.

With many cells, or a continuous covariate, the best certificate of each would mostly be the luckiest. Here
each fold's are chosen by models of the other folds, and their mean scores are estimated doubly robustly
(Levis and others, 2023; Ji, Lei and Spector, 2023). A poor choice then only widens the bounds.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.progress import tracked
from askcause.fit import Features
from askcause.fit.task import evenly
from askcause.infer.intervals import mean
from askcause.infer.partial.ends import End
from askcause.infer.partial.programme import Programme, Sides
from askcause.infer.sample import Sample

TABLES_SOLVED = 40
# A value of the instrument says nothing of rows that have it less than this often, for its usual share.
LEAST_SHARE_OF_USUAL = 0.1
ROWS_AT_ONCE = 50_000


class Learnt:
    """Held-out models of the instrument and of the kinds of row, given the covariates.

    `value` is each row's value of the instrument; one that has no label is not used. A counted row may lie in
    several folds, so all else is kept for each *piece*: a row in a fold.
    """

    def __init__(self, sample: Sample, kinds: Floats, value: Ints, labels: Sequence[str]) -> None:
        covariates, folds, rows = sample.plan.covariates, sample.fitter.folds, sample.rows
        assigned = sample.propensities(covariates, {label: value == at for at, label in enumerate(labels)})
        row, share = np.concatenate([f.rows for f in folds]), np.concatenate([f.share for f in folds])
        share = share / np.bincount(row, share)[row]
        pieces = rows.take(row)
        self._pieces = replace(
            pieces,
            count=pieces.count * share,
            weight=pieces.weight * share,
            weight_squares=pieces.weight_squares * share,
        )
        self._size = rows.effective_size()
        self._kinds, self._had = kinds[row], value[row, None] == np.arange(len(labels))
        self._propensity = np.column_stack([assigned.divisor[label] for label in labels])[row]
        usual = np.average(self._had, axis=0, weights=self._pieces.weight)
        chances = np.column_stack([assigned.propensity[label] for label in labels])[row]
        self._lacking = chances < LEAST_SHARE_OF_USUAL * usual
        features = sample.features(covariates).with_treatment(value.astype(float))
        codes = int(value.max()) + 1
        features = replace(features, categories=(codes * (codes > 2), *features.categories[1:]))
        self._shares = _held_out_shares(sample, features, kinds, len(labels))

    def ends(self, programme: Programme, widening: float) -> Sides[End]:
        """`widening` multiplies the standard errors."""
        found = programme.certificates(self._shares[evenly(len(self._shares), TABLES_SOLVED)])
        batches = np.array_split(np.arange(len(self._shares)), len(self._shares) // ROWS_AT_ONCE + 1)

        def end(certificates: Floats, alone: Floats) -> End:
            scores = np.concatenate([self._scores(certificates, alone, batch) for batch in batches])
            found = End.of(mean(scores, self._pieces))
            return found._replace(error=found.error and found.error * widening)

        return Sides(*map(end, found, programme.alone))

    def _scores(self, certificates: Floats, alone: Floats, batch: Ints) -> Floats:
        """Each piece takes the certificate that promises most for the noise that it adds, or goes without."""
        shares, propensity, kinds = self._shares[batch], self._propensity[batch], self._kinds[batch]
        variances, price = np.ptp(certificates, axis=2) ** 2 / 4, 1 / math.sqrt(self._size)
        promised = np.tensordot(shares, certificates, ((1, 2), (1, 2))) - price / propensity @ variances.T
        promised[self._lacking[batch] @ (variances > 0).T] = -np.inf
        usual = np.average(shares @ alone, axis=1, weights=propensity) - price * np.ptp(alone) ** 2 / 4
        best = certificates[promised.argmax(axis=1)]
        expected, own = (best * shares).sum(axis=2), (best * kinds[:, None]).sum(axis=2)
        corrected = (expected + self._had[batch] / propensity * (own - expected)).sum(axis=1)
        return np.asarray(np.where(promised.max(axis=1) > usual, corrected, kinds @ alone))


def _held_out_shares(sample: Sample, features: Features, kinds: Floats, values: int) -> Floats:
    """For each piece, the share of each kind at each value of the instrument. The commonest is the rest."""
    fitter, totals = sample.fitter, sample.rows.weight @ kinds
    shares = np.zeros((sum(len(fold.rows) for fold in fitter.folds), values, kinds.shape[1]))
    commonest, everyone = totals.argmax(), np.ones(len(kinds), dtype=bool)
    for kind in tracked([at for at in np.flatnonzero(totals) if at != commonest], "Modelling kinds of row"):
        target = kinds[:, kind]
        fit = fitter.cells_by_fold(features, target, everyone) or fitter.fit(features, target, smooth=True)
        for value in range(values):
            pairs = zip(fit.models, fit.folds, strict=True)
            parts = [model.predict(features.take(fold.rows).set_to([value]).values) for model, fold in pairs]
            shares[:, value, kind] = np.concatenate(parts).clip(0, 1)
    shares[:, :, commonest] = (1 - shares.sum(axis=2)).clip(0)
    return np.asarray(shares / shares.sum(axis=2, keepdims=True))
