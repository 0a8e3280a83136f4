"""The estimators of uplift: the paper's two, and a blend of several that held-out rows weigh."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats
from askcause.infer.intervals import mean, standard_error
from askcause.infer.uplift.evidence import Evidence
from askcause.infer.uplift.model import Blend, Part
from askcause.infer.uplift.screening import screened

# How far, before seeing the data, a candidate's weight is expected to lie from an equal share.
WEIGHT_SPREAD = 0.25
# Differences between rows are kept only if held-out rows confirm them by this many standard errors.
LEAST_CONFIRMATION = 2.0


@dataclass(frozen=True, eq=False)
class _Candidate:
    """One model of the uplift, as so much of each of some parts, and what it predicts for held-out rows."""

    parts: dict[Part, float]
    held_out: Floats


def single_model(evidence: Evidence) -> Blend:
    """One model of the outcome, asked twice: the paper's Equation 10."""
    features = evidence.features(evidence.context, with_treatment=True)
    fit = evidence.fitter.fit(features, evidence.outcome, evidence.compared)
    return Blend((Part(tuple(fit.models), evidence.context, contrast=True),))


def two_models(evidence: Evidence) -> Blend:
    """A model of the outcome in each arm: the paper's Equation 9."""
    features = evidence.features(evidence.context)
    treated, untreated = (
        Part(tuple(evidence.fitter.fit(features, evidence.outcome, arm).models), evidence.context)
        for arm in (evidence.treated, evidence.untreated)
    )
    return Blend((treated, untreated.times(-1)))


def blended(evidence: Evidence) -> Blend:
    """Every candidate that the context allows, weighted by how well it predicts held-out rows."""
    columns, outcome_model = screened(evidence)
    under = [outcome_model.held_out(arm=[arm]) for arm in (0, 1)]
    residual = evidence.outcome - np.where(evidence.treated, under[1], under[0])
    difference = under[1] - under[0]
    if not evidence.context_is_valid:
        scores, even = difference + evidence.reweighting * residual, np.ones(len(residual))
        candidates = _regressions(evidence, evidence.context, scores, even)
        return _stacked(evidence, candidates, scores, even)
    # The R-learner's loss (Nie and Wager, 2021): rows whose arm was a surprise say most about the effect.
    deviation: Floats = evidence.treated - np.clip(evidence.propensity, 1e-3, 1 - 1e-3)
    scores, precision = difference + residual / deviation, evidence.compared * deviation**2
    precision /= np.average(precision[evidence.compared], weights=evidence.fitter.weight[evidence.compared])
    single = _Candidate({Part(tuple(outcome_model.models), columns, contrast=True): 1}, difference)
    candidates = [single, _per_arm(evidence, columns)]
    learner = evidence.settings.learner
    if not (learner and hasattr(learner.regressor, "predict_proba")):
        candidates += _regressions(evidence, columns, scores, precision)
    if columns != evidence.context:
        candidates.append(_corrected(evidence, single, scores, precision))
    return _stacked(evidence, candidates, scores, precision)


ESTIMATORS: dict[str, Callable[[Evidence], Blend]] = {
    "auto": blended,
    "single_model": single_model,
    "two_models": two_models,
}


def _per_arm(evidence: Evidence, columns: tuple[int, ...]) -> _Candidate:
    treated, untreated = (
        evidence.fitter.fit(evidence.features(columns), evidence.outcome, arm, smooth=True)
        for arm in (evidence.treated, evidence.untreated)
    )
    parts = {Part(tuple(treated.models), columns): 1.0, Part(tuple(untreated.models), columns): -1.0}
    return _Candidate(parts, treated.held_out() - untreated.held_out())


def _regressions(
    evidence: Evidence, columns: tuple[int, ...], scores: Floats, precision: Floats
) -> list[_Candidate]:
    """The scores regressed on some of the context: smoothly, and cell by cell where cells are well filled."""
    features = evidence.features(columns)
    fits = [evidence.fitter.fit(features, scores, precision, smooth=True)]
    if not evidence.settings.learner and (
        cells := evidence.fitter.cells_by_fold(features, scores, precision)
    ):
        fits.append(cells)
    within_context = tuple(map(evidence.context.index, columns))
    return [_Candidate({Part(tuple(fit.models), within_context): 1}, fit.held_out()) for fit in fits]


def _corrected(evidence: Evidence, first: _Candidate, scores: Floats, precision: Floats) -> _Candidate:
    """What `first` missed, learnt from the whole context, in case screening dropped a modifier."""
    features = evidence.features(evidence.context)
    fit = evidence.fitter.fit(features, scores - first.held_out, precision, smooth=True)
    parts = first.parts | {Part(tuple(fit.models), evidence.context): 1}
    return _Candidate(parts, first.held_out + fit.held_out())


def _stacked(
    evidence: Evidence, candidates: Sequence[_Candidate], scores: Floats, precision: Floats
) -> Blend:
    weight = evidence.fitter.weight * precision
    held_out = np.array([candidate.held_out for candidate in candidates])
    average, centres = np.average(scores, weights=weight), np.average(held_out, axis=1, weights=weight)
    centred = held_out - centres[:, None]
    shares = _shares(centred, scores - average, weight)
    parts: dict[Part, float] = {}
    for candidate, share in zip(candidates, shares, strict=True):
        for part, times in candidate.parts.items():
            parts[part] = parts.get(part, 0) + float(share) * times
    agreement = mean((shares[:, None] * centred).sum(axis=0) * (scores - average), evidence.rows, precision)
    doubt = LEAST_CONFIRMATION * (standard_error(agreement)[0] or 0)
    trust = 1 - (doubt / agreement.value) ** 4 if agreement.value > doubt else 0.0
    kept = tuple(part.times(share) for part, share in parts.items() if share)
    return Blend(kept, float(average), float(shares @ centres), trust)


def _shares(predictions: Floats, scores: Floats, weight: Floats) -> Floats:
    """Weighted least squares with no negative share, drawn towards equal ones. Both are centred."""
    from scipy.optimize import nnls

    size = len(predictions)
    equal = np.full(size, 1 / size)
    noise = np.average((scores - predictions.mean(axis=0)) ** 2, weights=weight)
    if not noise:
        return equal
    gram = np.einsum("in,jn,n->ij", predictions, predictions, weight) / noise
    moments = np.einsum("in,n->i", predictions, weight * scores) / noise
    pull = 1 / WEIGHT_SPREAD**2 + 1e-12 * np.trace(gram)
    root = np.linalg.cholesky(gram + pull * np.eye(size))
    shares: Floats = nnls(root.T, np.linalg.solve(root, moments + pull * equal))[0]
    return shares if shares.any() else equal
