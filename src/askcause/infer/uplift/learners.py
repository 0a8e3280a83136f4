"""The estimators of each action's effect: the paper's two, and a blend that held-out rows weigh."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit import Fit
from askcause.infer.intervals import mean, standard_error
from askcause.infer.uplift.actions import Contrast
from askcause.infer.uplift.evidence import LEAST_CHANCE, Evidence
from askcause.infer.uplift.model import Anchor, Blend, Part
from askcause.infer.uplift.screening import screened

# How far, before seeing the data, a candidate's weight is expected to lie from an equal share.
WEIGHT_SPREAD = 0.25
# Differences between rows are kept only if held-out rows confirm them by this many standard errors.
LEAST_CONFIRMATION = 2.0
MOST_MODELLED_APART = 8


@dataclass(frozen=True, eq=False)
class _Candidate:
    """One model of the effects, as the sum of some parts, and what it predicts for held-out rows."""

    parts: tuple[Part, ...]
    held_out: Floats


@dataclass(frozen=True, eq=False)
class _Target:
    """A number for each row whose mean, weighted by `precision`, is the effect of one contrast."""

    contrast: Contrast
    scores: Floats
    precision: Floats


@dataclass(frozen=True, eq=False)
class _Loss:
    """Squared error against `target`, in the rows `among`.

    With `deviation` it is the R-learner's (Nie and Wager, 2021): the target is the outcome less its mean
    given the covariates, and rows whose action was a surprise say most about the effects. Without, the
    target is a doubly robust score for each effect.
    """

    target: Floats
    among: Floats
    deviation: Floats | None = None

    def explained(self, effects: Floats) -> Floats:
        """The part of the target that these effects account for."""
        return effects if self.deviation is None else (self.deviation * effects).sum(axis=1, keepdims=True)

    def centred(self, values: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """The effects, the same for every row, that best account for `values`; and what they leave."""
        if self.deviation is None:
            effects: Any = np.average(values, axis=0, weights=weight)
        else:
            weighted = self.deviation.T * weight
            effects = np.linalg.lstsq(weighted @ self.deviation, weighted @ values[:, 0], rcond=None)[0]
        return effects, values - self.explained(effects)


def constant(evidence: Evidence) -> Blend:
    """The same outcomes for every row, where there is too little to tell rows apart by."""
    return Blend.constant(np.average(evidence.scores, axis=0, weights=evidence.rows.weight))


def single_model(evidence: Evidence) -> Blend:
    """One model of the outcome, asked about each action: the paper's Equation 10."""
    return Blend((_asked(evidence, evidence.outcome_model(evidence.context), evidence.context),))


def two_models(evidence: Evidence) -> Blend:
    """A model of the outcome under each action: the paper's Equation 9."""
    return Blend(_per_action(evidence, evidence.context, smooth=False).parts)


def blended(evidence: Evidence) -> Blend:
    """Every candidate that the context allows, weighted by how well it predicts held-out rows."""
    columns, model = screened(evidence)
    actions = evidence.actions
    under = np.column_stack([model.held_out(arm=codes) for codes in actions.codes])
    own = model.held_out() if actions.continuous else (under * evidence.received).sum(axis=1)
    residual = evidence.outcome - own
    if not evidence.context_is_valid:
        return _from_scores(evidence, under + evidence.reweighting * residual[:, None])
    single = _Candidate((_asked(evidence, model, columns),), under[:, 1:] - under[:, :1])
    candidates = [single]
    if not actions.continuous and len(actions) <= MOST_MODELLED_APART:
        candidates.append(_per_action(evidence, columns, smooth=True))
    families = [[_r_target(evidence, one, under, residual) for one in family] for family in actions.families]
    learner = evidence.settings.learner
    if not (learner and hasattr(learner.regressor, "predict_proba")):
        candidates += [one for targets in families for one in _regressions(evidence, columns, targets)]
    if columns != evidence.context:
        candidates.append(_corrected(evidence, single, under, families[0]))
    deviation = evidence.deviation()
    surprise = residual + (deviation * under).sum(axis=1)
    loss = _Loss(surprise[:, None], evidence.compared.astype(float), deviation[:, 1:])
    commonest = _commonest(evidence)
    anchor = Anchor(tuple(model.models), columns, tuple(actions.codes[commonest].tolist()), commonest)
    return replace(_stacked(evidence, candidates, loss), anchor=anchor)


def described(context_is_valid: bool) -> str:
    """What `blended` does, to end a sentence."""
    blend = "a blend of outcome models and R-learners, weighted by their held-out loss"
    model = blend if context_is_valid else "a regression of doubly robust scores"
    return f"{model}, and constant unless held-out rows confirm its differences."


def anchored(evidence: Evidence, blend: Blend) -> Blend:
    """With a model of the outcome itself, which a context that is no valid set does not give by the way."""
    if blend.anchor:
        return blend
    action = _commonest(evidence)
    fit = evidence.fitter.fit(evidence.features(evidence.context), evidence.scores[:, action])
    return replace(blend, anchor=Anchor(tuple(fit.models), tuple(range(len(evidence.context))), (), action))


ESTIMATORS: dict[str, Callable[[Evidence], Blend]] = {
    "auto": blended,
    "single_model": single_model,
    "two_models": two_models,
}


def _commonest(evidence: Evidence) -> int:
    return int((evidence.rows.count @ evidence.received).argmax())


def _asked(evidence: Evidence, model: Fit, columns: tuple[int, ...]) -> Part:
    return Part(tuple(model.models), columns, np.ones(len(evidence.actions) - 1), evidence.actions.codes)


def _from_scores(evidence: Evidence, scores: Floats) -> Blend:
    even, candidates = np.ones(len(scores)), []
    for family in evidence.actions.families:
        targets = [_Target(contrast, contrast.slope(scores), even) for contrast in family]
        candidates += _regressions(evidence, evidence.context, targets)
    return _stacked(evidence, candidates, _Loss(scores[:, 1:] - scores[:, :1], even))


def _r_target(evidence: Evidence, contrast: Contrast, under: Floats, residual: Floats) -> _Target:
    deviation = evidence.deviation(contrast.among) @ contrast.amount
    divisor = np.copysign(np.maximum(np.abs(deviation), LEAST_CHANCE / 2), deviation)
    inside = evidence.received[:, contrast.among].any(axis=1)
    precision = inside * divisor**2
    precision /= np.average(precision[inside], weights=evidence.fitter.weight[inside])
    return _Target(contrast, contrast.slope(under) + residual / divisor, precision)


def _summed(fits: Sequence[Fit], columns: tuple[int, ...], weights: Sequence[Floats]) -> _Candidate:
    """Each fit counts so much towards each action's effect."""
    parts = (Part(tuple(fit.models), columns, weight) for fit, weight in zip(fits, weights, strict=True))
    return _Candidate(tuple(parts), np.column_stack([fit.held_out() for fit in fits]) @ np.array(weights))


def _per_action(evidence: Evidence, columns: tuple[int, ...], *, smooth: bool) -> _Candidate:
    features, levels = evidence.features(columns), len(evidence.actions) - 1
    fits = [
        evidence.fitter.fit(features, evidence.outcome, had, smooth=smooth) for had in evidence.received.T
    ]
    return _summed(fits, columns, [-np.ones(levels), *np.eye(levels)])


def _regressions(
    evidence: Evidence, columns: tuple[int, ...], targets: Sequence[_Target]
) -> list[_Candidate]:
    """The scores regressed on some of the context: smoothly, and cell by cell where cells are well filled."""
    features, fitter = evidence.features(columns), evidence.fitter
    ways = [[fitter.fit(features, one.scores, one.precision, smooth=True) for one in targets]]
    if not evidence.settings.learner:
        cells = [fitter.cells_by_fold(features, one.scores, one.precision) for one in targets]
        ways += [list(filter(None, cells))] * all(cells)
    within_context = tuple(map(evidence.context.index, columns))
    return [_summed(fits, within_context, [one.contrast.amount[1:] for one in targets]) for fits in ways]


def _corrected(
    evidence: Evidence, first: _Candidate, under: Floats, targets: Sequence[_Target]
) -> _Candidate:
    """What `first` missed, learnt from the whole context, in case screening dropped a modifier."""
    left = [replace(one, scores=one.scores - one.contrast.slope(under)) for one in targets]
    missed = _regressions(evidence, evidence.context, left)[0]
    return _Candidate(first.parts + missed.parts, first.held_out + missed.held_out)


def _stacked(evidence: Evidence, candidates: Sequence[_Candidate], loss: _Loss) -> Blend:
    weight = evidence.fitter.weight * loss.among
    average, target = loss.centred(loss.target, weight)
    pairs = [loss.centred(loss.explained(candidate.held_out), weight) for candidate in candidates]
    centres, centred = map(np.array, zip(*pairs, strict=True))
    shares = _shares(centred.reshape(len(centred), -1), target.ravel(), weight.repeat(target.shape[1]))
    parts: dict[Part, float] = {}
    for candidate, share in zip(candidates, shares, strict=True):
        for part in candidate.parts:
            parts[part] = parts.get(part, 0) + float(share)
    agreement = mean(np.einsum("c,cnk,nk->n", shares, centred, target), evidence.rows, loss.among)
    doubt = LEAST_CONFIRMATION * (standard_error(agreement)[0] or 0)
    trust = 1 - (doubt / agreement.value) ** 4 if agreement.value > doubt else 0.0
    kept = tuple(part.times(share) for part, share in parts.items() if share)
    return Blend(kept, average, shares @ centres, trust)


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
