"""The user's own actions, judged by the same scores as the recommended ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from askcause.core.kinds import Floats
from askcause.core.notices import Notice
from askcause.core.values import Arm
from askcause.data import Table
from askcause.infer.decision.history import History
from askcause.infer.decision.trial import Plans, Trial, judged_mean
from askcause.infer.intervals import Interval, interval, mean
from askcause.infer.sample import Sample
from askcause.infer.uplift.evidence import portion
from askcause.questions.best_action.assignment import Assignment, AssignmentReader
from askcause.questions.best_action.findings import action_rows
from askcause.questions.best_action.question import EvaluationResult
from askcause.questions.best_action.terms import Terms
from askcause.report.result import tabulate

SAME_CHOICES = 0.99


@dataclass(frozen=True, eq=False)
class Judge:
    """All that judged the recommended `plans`. `shared` are the fields that any result on these rows has."""

    sample: Sample
    terms: Terms
    arms: Sequence[Arm]
    trial: Trial
    plans: Plans
    history: History | None
    shared: Mapping[str, Any]

    def evaluated(self, table: Table, given: Any, total: int | None) -> EvaluationResult:
        theirs, confidence = (
            AssignmentReader(self.sample, self.arms).read(table, given),
            self.sample.settings.confidence,
        )
        rows, (worth, cost) = theirs.rows, self._worth_and_cost(theirs)
        gains, nearest = (
            (theirs.mix * worth).sum(axis=1) + 0.0,
            np.eye(len(theirs.arms))[theirs.mix.argmax(axis=1)],
        )
        by_action = [interval(mean(gains * gets + 0.0, rows), confidence) for gets in nearest.T]
        method = [
            "These actions are judged on all the rows, and their gap to the recommended ones on later folds.",
            *["They are those that the rows had, so their outcomes need no model."] * theirs.as_it_was,
            *["A dose between two actions counts as a mix of them."]
            * (not np.array_equal(theirs.mix, nearest)),
        ]
        own = {
            "table": tabulate(action_rows(self.terms.question, theirs.arms, rows, nearest, cost, by_action)),
            "warnings": (*self.shared["warnings"], *self._doubts(theirs, nearest)),
            "method": (*method, *self.shared["method"]),
        }
        return EvaluationResult(
            **{**self.shared, **own},
            gain=interval(mean(gains, rows), confidence),
            cost=float(np.average((theirs.mix * cost).sum(axis=1), weights=rows.count)),
            rows=total,
            gap=self._gap(theirs, gains),
            assignment=given if isinstance(given, str) else None,
        )

    def _worth_and_cost(self, theirs: Assignment) -> tuple[Floats, Floats]:
        source, payoffs = theirs.source, self.terms.payoffs(theirs.arms)
        numbers = self.trial.menu.numbers[source]
        value, cost = payoffs.value(numbers), payoffs.cost(numbers)
        if not theirs.as_it_was:
            return self.trial.worth[source], cost
        # A score stands for an action that was drawn at random given the covariates, and this one was not.
        at_baseline = value[:, 0] * self.trial.scores[source, 0] - cost[:, 0]
        return value * self.sample.outcome[source, None] - cost - at_baseline[:, None], cost

    def _gap(self, theirs: Assignment, gains: Floats) -> Interval:
        trial, start, pieces = self.trial, 0, []
        for fold, _ in trial.folds:
            place = np.full(len(trial.rows), -1)
            place[fold.rows] = np.arange(len(fold.rows))
            inside = np.flatnonzero((place := place[theirs.source]) >= 0)
            pieces.append((inside, fold.share[place[inside]], start + place[inside]))
            start += len(fold.rows)
        members, share, judged = map(np.concatenate, zip(*pieces, strict=True))
        held_out, final = (ours[judged] - gains[members] for ours in trial.earned(self.plans))
        rows = portion(theirs.rows, members, share)
        return judged_mean(held_out if final.any() else final, final, rows, trial.confidence)

    def _doubts(self, theirs: Assignment, nearest: Floats) -> Iterator[Notice]:
        if self.history is None:
            return
        rows, source, ours = theirs.rows, theirs.source, self.plans.final
        if theirs.as_it_was:
            yield from self.history.doubts(None)
            return
        yield from self.history.doubts(np.column_stack([np.bincount(source, gets) for gets in nearest.T]))
        agreement = np.average((nearest * ours[source]).sum(axis=1), weights=rows.weight)
        if agreement > SAME_CHOICES and not np.allclose(ours, ours[0]):
            yield Notice(
                "in_sample",
                "These are all but the answer's own choices, which were learnt from these rows. If they were "
                "taken from it, this flatters their gain: its own estimate is the honest one.",
            )
        if any(self.history.goes_with(gets, rows, source) for gets in nearest.T):
            yield Notice(
                "graph_contradicted",
                "These actions go with those that the rows had, beyond what the graph explains. So whatever "
                "they depend on helped to choose the treatment: add it to the graph.",
            )
