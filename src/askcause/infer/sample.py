"""The rows that one plan's models learn from, with the outcome as a number."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from askcause.core.between import Condition
from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints, Mask, Value
from askcause.core.notices import Notice
from askcause.core.time_to import time_columns
from askcause.core.values import Arm, as_number, choose_event
from askcause.core.words import counted, listed, shown
from askcause.data.rows import Rows
from askcause.fit import CrossFitter, CustomLearner, Features, Fit
from askcause.fit.memory import Memory
from askcause.identify.plans import Plan
from askcause.infer.blanks import blank_confounders, blank_outcomes, leave_out_blanks
from askcause.infer.copies import mark_copies
from askcause.infer.features import Derivation, features_of, treatment_scores
from askcause.infer.groups import Group, conditions, groups_of, matching, spelled
from askcause.infer.linked import linked_covariates
from askcause.infer.propensities import Propensities
from askcause.infer.survival.censoring import Censoring
from askcause.infer.survival.spans import SpanReader, Spans

FEW_CLUSTERS = 30
FIT_ROWS = 1_000_000
MOST_ALONE = 0.25


@dataclass(frozen=True)
class Settings:
    """How to estimate, as opposed to what.

    Attributes:
        fit_rows: The most distinct rows to hold, where the rest can be scored part by part.
        impacts: Whether that scoring should also serve the impacts of `Drivers`.
        memory: The fits that a study's questions share.
    """

    learner: CustomLearner | None = None
    seed: int = 0
    confidence: float = 0.95
    estimator: str = "auto"
    fit_rows: int = FIT_ROWS
    impacts: bool = False
    memory: Memory = field(default_factory=Memory, compare=False)

    def fitter(self, rows: Rows, folds: int | None = None, groups: Sequence[Ints] = ()) -> CrossFitter:
        # Unequal weights make rows worth fewer, and folds must vary as much as so few would.
        equal = np.array_equal(rows.weight, rows.weight_squares)
        effective = rows.weight if equal else rows.weight * (rows.weight / rows.weight_squares)
        effective = effective if rows.copies is None else effective / rows.copies
        return CrossFitter(
            effective, rows.weight, rows.cluster, self.learner, self.seed, folds, groups, self.memory
        )


@dataclass(frozen=True, eq=False)
class Sample:
    """`recorded` is the outcome, NaN where it is blank, and 0 or 1 where `event` names one of its values.

    Where the outcome takes time, `recorded` is only what was seen of it, and `spans` tell the rest.
    """

    plan: Plan
    settings: Settings
    rows: Rows
    recorded: Floats
    event: Value | None
    where: dict[str, Condition]
    notices: tuple[Notice, ...]
    spans: Spans | None = None

    @cached_property
    def seen(self) -> Mask:
        return ~np.isnan(self.recorded)

    @cached_property
    def outcome(self) -> Floats:
        """For each row, a number whose mean given the plan's other columns is that of the outcome.

        With blanks or censoring it is a doubly robust score. So whatever is linear in it can ignore those.
        """
        if self.spans:
            return self.censoring.outcome
        if self.seen.all():
            return self.recorded
        model = self.fit_outcome(self.features(self._predictors, self.plan.estimand.treatments))
        predicted = model.held_out()
        return predicted + self._seen_weight * model.residuals(predicted)

    def fit_outcome(self, features: Features, among: Mask | bool = True) -> Fit:
        """A model of the outcome. `features` hold all the plan's other columns that `among` leaves free."""
        mask = self.seen & among
        return self.fitter.fit(
            features, self.outcome if self.spans else self.recorded, None if mask.all() else mask
        )

    def residuals(self, model: Fit, held_out: Floats | None = None) -> Floats:
        """Those of a model from `fit_outcome`, reweighted so that the rows that have one stand for all.

        A blank has none. Nor has a row alone in its group: its residual would hold the group's whole effect.
        """
        residual = model.residuals(held_out) * self._seen_weight
        share = 1 if model.cell_means else np.average(self._among_peers, weights=self.rows.weight)
        return residual * self._among_peers / share if MOST_ALONE < share < 1 else residual

    @cached_property
    def warnings(self) -> tuple[Notice, ...]:
        unseen = [] if self.seen.all() else self.being_seen.lacking()
        unseen += self.censoring.warnings if self.spans else []
        return (*self.notices, *unseen, *self._lone_rows())

    @property
    def method(self) -> list[str]:
        """Sentences on the models fitted so far, and on what they were given."""
        seen = [] if self.seen.all() else self.being_seen.notes
        censored = self.censoring.notes if self.spans else []
        return [str(self.fitter), *self.derivation.findings, *self.derivation.notes, *seen, *censored]

    @property
    def linking(self) -> list[str]:
        """A sentence on the covariates that are not `linked`."""
        others = [name for name in self.plan.covariates if name not in self.linked]
        told = "The treatment's model leaves out the covariates that neither graph nor table links to it."
        return [told] if others else []

    @cached_property
    def fitter(self) -> CrossFitter:
        return self.settings.fitter(self.rows, groups=list(self._categories.values()))

    @cached_property
    def derivation(self) -> Derivation:
        plan, settings = self.plan, self.settings
        if not plan.has_effect:
            return Derivation()
        assigned = {stage.treatment: stage.covariates for stage in plan.stages} or dict.fromkeys(
            plan.instruments or plan.estimand.treatments, plan.covariates
        )
        # A rule on other columns biases no mean, but it may tell who responds.
        unruled = tuple(set(plan.covariates).difference(self.linked)) * (not plan.estimand.per_row)
        if plan.instruments and settings.learner:  # so that a linear one gives two-stage least squares
            unruled = plan.covariates
        return Derivation.of(self.rows, assigned, self.recorded, settings.seed, settings.memory, unruled)

    @cached_property
    def linked(self) -> tuple[str, ...]:
        """The covariates that a model of the treatments reads."""
        return linked_covariates(self.plan, self.rows, self.treatment_scores)

    @cached_property
    def censoring(self) -> Censoring:
        assert self.spans
        treatments, others = self.plan.estimand.treatments, self._predictors
        features = self.features(others, treatments)
        return Censoring(self.spans, self.rows, [*treatments, *others], features, self.fitter)

    @cached_property
    def treatment_scores(self) -> list[Floats]:
        return [one for name in self.plan.estimand.treatments for one in treatment_scores(self.rows, name)]

    @cached_property
    def groups(self) -> list[Group]:
        """One for each combination of the `by` variables, within `where`."""
        return groups_of(self.rows, self.plan.estimand.groups, self.where)

    def features(self, names: Iterable[str], treatments: Sequence[str] = ()) -> Features:
        names = list(names)
        return replace(features_of(self.rows, names, treatments), derived=self.derivation.for_columns(names))

    def propensities(self, names: Sequence[str], received: Mapping[str, Mask]) -> Propensities:
        """The held-out probability of each labelled event, given `names`."""
        asked = matching(self.rows, self.where)
        return Propensities(self.rows, asked, self.fitter, names, self.features(names), received)

    def received(self, arm: Arm) -> Mask:
        """Which rows had this arm."""
        return matching(self.rows, dict(zip(self.plan.estimand.treatments, arm, strict=True)))

    def codes(self, arm: Arm) -> list[float]:
        """The arm as `Features.set_to` takes it."""
        pairs = zip(self.plan.estimand.treatments, arm, strict=True)
        return [float(self.rows.columns[name].encode(pl.Series([value]))[0]) for name, value in pairs]

    def label(self, arm: Arm) -> str:
        """`Discount = 1`."""
        return ", ".join(
            f"{name} = {shown(value)}" for name, value in zip(self.plan.estimand.treatments, arm, strict=True)
        )

    @property
    def _predictors(self) -> list[str]:
        plan, estimand = self.plan, self.plan.estimand
        times = set(time_columns(estimand.time_to)).difference(plan.features)
        return [name for name in plan.columns if name not in (*estimand.treatments, estimand.on, *times)]

    @cached_property
    def being_seen(self) -> Propensities:
        names = [*self.plan.estimand.treatments, *self._predictors]
        return self.propensities(names, {f"{self.plan.estimand.on} filled in": self.seen})

    @cached_property
    def _seen_weight(self) -> Floats | float:
        return 1.0 if self.seen.all() else self.being_seen.weights(*self.being_seen.received)

    @cached_property
    def _categories(self) -> dict[str, Ints]:
        """The codes of each covariate that a model reads as groups."""
        names = [name for name in self.plan.covariates if self.rows.columns[name].kind == "category"]
        codes = {name: _codes(features_of(self.rows, [name]).values[:, 0]) for name in names}
        for name, grouping in self.derivation.groupings.items():
            codes[name] = _codes(*grouping.compute(features_of(self.rows, [name]).values))
        return codes

    @cached_property
    def _among_peers(self) -> Mask:
        return self.fitter.among_peers(self.seen)

    def _lone_rows(self) -> Iterator[Notice]:
        for name, code in self._categories.items() if self.plan.has_effect else ():
            alone = np.bincount(code, self.rows.independent)[code] < 1.5
            if (share := np.average(alone, weights=self.rows.count)) > MOST_ALONE:
                yield Notice(
                    "rare_categories",
                    f"{share:.0%} of the rows are alone in their category of {name}, with none to compare "
                    "with. The answer assumes that the effect in them is as in the rest, and if there are "
                    f"few others it is not adjusted for {name}. Merge similar categories.",
                )


def _codes(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def draw_sample(plan: Plan, rows: Rows, settings: Settings) -> Sample:
    """The plan's columns of `rows`, within `where`, less the rows that lack one which cannot be blank."""
    estimand, on = plan.estimand, plan.estimand.on
    rows = rows.select(plan.columns)
    where = conditions(rows, estimand.where)
    reader = estimand.time_to and SpanReader(rows, estimand.time_to, estimand.event)
    # A general formula may need the rows outside its context too.
    if where and not plan.is_general:
        rows = rows.take(matching(rows, where))
    needed = _never_blank(plan)
    if reader:
        outcomes = [on, time_columns(reader.on)[-1]]
        rows, blanks = leave_out_blanks(
            rows, needed, dict.fromkeys(outcomes, np.zeros(len(rows), dtype=bool))
        )
        rows, copies = mark_copies(replace(rows, columns=reader.columns), [*needed, *outcomes])
        spans = reader.spans(rows)
        outcome, event, blanks = spans.seen_outcome, reader.event, blanks + reader.notices(rows, spans)
    else:
        rows, blanks = leave_out_blanks(rows, needed, _hopeless(plan, rows))
        if not (matching(rows, where) & rows.frame[on].is_not_null().to_numpy()).any():
            raise InputError(
                f"Every row with {spelled(where)} is blank in {listed([*needed, on], 'or')}. Fill some in."
            )
        rows, copies = mark_copies(rows, [*needed, on])
        outcome, event = outcome_of(rows, on, estimand.event)
        spans, blanks = None, blanks + blank_outcomes(rows, on)
    if plan.has_effect:
        blanks += blank_confounders(rows, plan.covariates, plan.instruments or estimand.treatments, outcome)
    notices = (*plan.warnings, *rows.warnings, *blanks, *copies, *_few_clusters(rows))
    return Sample(plan, settings, rows, outcome, event, where, notices, spans)


def _never_blank(plan: Plan) -> list[str]:
    """A mediator is among them: where it is blank, its part of the effect would be lost or called direct."""
    estimand, mediators = plan.estimand, plan.mediators
    if plan.is_general and not plan.stages:
        moved = plan.graph.descendants(estimand.treatments).difference(estimand.variables)
        mediators = tuple(name for name in plan.columns if name in moved)
    return [*estimand.treatments, *plan.instruments, *mediators]


def _hopeless(plan: Plan, rows: Rows) -> dict[str, Mask]:
    """The blank outcomes that no others can stand for: all, where no model is fitted, or a whole arm's."""
    on = plan.estimand.on
    levelled = [name for name in plan.estimand.treatments if rows.columns[name].levels is not None]
    blank = rows.frame[on].is_null().to_numpy()
    if plan.has_effect and blank.any():
        arms = [*map(_codes, features_of(rows, levelled).values.T)] or [np.zeros(len(rows), dtype=np.int64)]
        blank = np.any([(np.bincount(arm, ~blank) == 0)[arm] for arm in arms], axis=0)
    return {on: blank}


def design_notes(rows: Rows) -> list[str]:
    """Sentences on the weights and clusters that an interval allows for."""
    notes = ["Rows carry survey weights."] if rows.weighted else []
    if rows.cluster is not None:
        clusters = "at least " * bool(rows.whole) + counted(len(np.unique(rows.cluster)), "cluster")
        notes.append(f"Intervals allow for dependence within {clusters}.")
    return notes


def _few_clusters(rows: Rows) -> list[Notice]:
    if rows.cluster is None or (clusters := len(np.unique(rows.cluster))) >= FEW_CLUSTERS:
        return []
    return [Notice("few_clusters", f"With only {counted(clusters, 'cluster')}, intervals may be too narrow.")]


def outcome_of(rows: Rows, name: str, event: Value | None) -> tuple[Floats, Value | None]:
    """The outcome as a number in each row, NaN where it is blank, and the event that it marks, if any."""
    column = rows.columns[name]
    if column.kind == "date" and event is None:
        raise InputError(
            f"The outcome {name} holds dates. Turn it into a number, such as days since the start."
        )
    if (values := rows.frame[name].drop_nulls()).n_unique() < 2:
        raise InputError(
            f"The outcome {name} is {shown(values[0])} in every row asked about, so these rows "
            "cannot show what changes it. Use rows in which it varies."
        )
    if column.kind == "number" and isinstance(event, str) and as_number(event) is None:
        raise InputError(
            f"{name} is a number, so it has no event {event!r}. If it is how long each row was followed, and "
            f"{event} says whether the row ended, ask about TimeTo({event!r}, time={name!r}, horizon=...), "
            f"or on the command line --on {event} --time {name} --horizon N. Otherwise leave event out."
        )
    event = choose_event(name, column.levels, event)
    return as_numbers(rows.frame[name], event), event


def as_numbers(outcome: pl.Series, event: Value | None) -> Floats:
    return (outcome if event is None else outcome == event).cast(pl.Float64).to_numpy()
