"""`BestAction` from a table: models of what each action offers a row, and a trial of them on later rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.values import Arm
from askcause.core.words import listed
from askcause.infer.adjustment import Adjustment
from askcause.infer.contrast import is_continuous
from askcause.infer.decision.chooser import Options, amounts_in, expected
from askcause.infer.decision.history import History
from askcause.infer.decision.support import restrictions_of
from askcause.infer.decision.trial import UNJUDGED_FOLDS, Trial
from askcause.infer.sample import Sample
from askcause.infer.uplift import ranking
from askcause.infer.uplift.doses import NearDoses, rows_near
from askcause.infer.uplift.evidence import Evidence, shortage
from askcause.infer.uplift.learners import anchored, blended, constant, described
from askcause.infer.uplift.model import Blend, Scorer
from askcause.questions.base import Inquiry, plan
from askcause.questions.best_action.evaluation import Judge
from askcause.questions.best_action.findings import Findings, check_cheapest
from askcause.questions.best_action.question import BestAction, BestActionResult, Fitted
from askcause.questions.best_action.terms import Terms
from askcause.questions.drawn import drawn_sample
from askcause.questions.results import from_sample


def estimate_best_action(question: BestAction, inquiry: Inquiry) -> BestActionResult:
    sample, total, drawing = drawn_sample(plan(question, inquiry.graph, adjust=inquiry.adjust), inquiry)
    rows, terms = sample.rows, Terms.of_rows(question, sample.rows)
    received, rare = _tried(sample, terms.arms)
    arms, amounts = tuple(received), tuple(rows.columns[name] for name in question.amounts)
    payoffs = terms.payoffs(arms)
    check_cheapest(
        payoffs.cost(amounts_in(rows.frame, amounts, rows.count)), rows.count, question.budget, total
    )
    same = np.full(len(arms), np.average(sample.outcome, weights=rows.weight))
    options = Options(arms, Scorer.of(Blend.constant(same), sample), amounts, payoffs)
    if sample.plan.has_effect:
        technique = (NearDoses if is_continuous(rows, question.treatments) else Adjustment)(sample, arms)
        options, trial, history = _learnt(technique, options)
        method = [*_method(sample), *technique.method]
        doubts = [one for one in technique.warnings if one.code != "overlap"]
    else:
        menu, _ = options.menu(rows.frame, rows.count, rows.weight)
        trial = Trial.known(
            rows, np.tile(sample.outcome[:, None], len(arms)), menu, sample.settings.confidence
        )
        history, method, doubts = None, ["No model was fitted: only the costs differ."], []
    found = Findings(question, options, trial, total, sample.settings.seed)
    warnings = [*terms.warnings, *rare, *doubts]
    if history:
        warnings += _unsettled(sample, history, options, trial.menu.numbers)
    shared = from_sample(sample, found.table(), [*method, *drawing], warnings)
    judge = None if drawing else Judge(sample, terms, arms, trial, found.plans, history, shared)
    own = [*history.withheld(trial.menu.allowed), *history.doubts(found.plans.final)] if history else []
    fields: dict[str, Any] = shared | {"warnings": (*shared["warnings"], *own)} | found.facts()
    return BestActionResult(
        **fields,
        rows=total,
        fitted=Fitted(found.chooser, judge),
    )


def _tried(sample: Sample, arms: Sequence[Arm]) -> tuple[dict[Arm, Mask], list[Notice]]:
    """The rows of each action that enough of them had, and a warning for the others."""
    rows, names = sample.rows, sample.plan.estimand.treatments
    doses = is_continuous(rows, names)
    received = rows_near(rows, names[0], arms) if doses else {arm: sample.received(arm) for arm in arms}
    short = {
        arm: f"{'A dose near ' * doses}{sample.label(arm)} occurs in {found}"
        for arm in arms
        if sample.plan.has_effect and (found := shortage(rows, received[arm] & sample.seen))
    }
    if arms[0] in short:
        raise InputError(
            f"{short[arms[0]]} to judge the others against it. Choose another baseline, or get more."
        )
    if len(short) == len(arms) - 1:
        raise InputError(
            f"{short[arms[1]]} to learn on some and test on others, and no action but the baseline has "
            "enough. Ask for Effect, or get more."
        )
    warnings = [
        Notice("rare_action", f"{told} to judge an action. It is left out.") for told in short.values()
    ]
    return {arm: had for arm, had in received.items() if arm not in short}, warnings


def _learnt(technique: Adjustment | NearDoses, options: Options) -> tuple[Options, Trial, History]:
    sample, rows = technique.sample, technique.sample.rows
    evidence = Evidence.of(technique, options.arms)
    if evidence.context and not evidence.is_enough:
        raise InputError(
            "The rows of some action are nearly all alike, or in one cluster, so no choice can be learnt on "
            "some and tested on others. Name the other actions in at, or ask for Effect."
        )
    discrete = [at for at, column in enumerate(options.scorer.reader.columns) if column.levels is not None]
    options = replace(
        options,
        scorer=replace(options.scorer, blend=_learn(evidence).trusted()),
        restrictions=restrictions_of(evidence, discrete),
    )
    menu, _ = options.menu(rows.frame, rows.count, rows.weight)
    context, folds = evidence.features(evidence.context).values, []
    for fold, blend in ranking.in_turn(evidence, _learn, UNJUDGED_FOLDS):
        earlier = expected(replace(options.scorer, blend=blend.trusted()), context[fold.rows])
        folds.append((fold, replace(menu.take(fold.rows, fold.share), expected=earlier)))
    trial = Trial(rows, evidence.scores, menu, folds, sample.settings.confidence)
    return options, trial, History(sample, options.arms, evidence.received, evidence.propensity)


def _learn(evidence: Evidence) -> Blend:
    return anchored(evidence, blended(evidence)) if evidence.context else constant(evidence)


def _unsettled(sample: Sample, history: History, options: Options, numbers: Floats) -> Iterator[Notice]:
    """A cost as it was paid, or the value of what was bought, would give the outcome away."""
    for column, values in zip(options.amounts, numbers.T, strict=True):
        if column.name not in sample.plan.covariates and history.goes_with(values):
            yield Notice(
                "graph_contradicted",
                f"{column.name} goes with the action that a row had, beyond what the graph explains. If it "
                "helped to choose that action, add it to the graph. If it follows from the action, as a cost "
                "that was paid does, the gain is wrong: use a column that is settled before.",
            )


def _method(sample: Sample) -> list[str]:
    plan = sample.plan
    model = (
        f"Each action's effect, given {listed(plan.context)}, is {described(plan.context == plan.covariates)}"
    )
    return [
        model if plan.context else "With no context, every row is taken to respond alike.",
        f"The rows are dealt into {ranking.FOLDS} folds. Each but the first {UNJUDGED_FOLDS} gets the "
        f"choices of a model of the folds before it{ranking.capped(sample.rows)}, and its doubly robust "
        "scores judge them. The shares, rules and choices come from a model of all the folds.",
    ]
