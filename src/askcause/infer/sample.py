"""The rows that one plan's models learn from, with the outcome as a number."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask, Value
from askcause.core.notices import Notice
from askcause.core.values import Arm, choose_event
from askcause.core.words import counted, listed, shown
from askcause.data.columns import encode
from askcause.data.rows import Rows
from askcause.fit import CrossFitter, CustomLearner, Features
from askcause.identify.plans import Plan
from askcause.infer.blanks import leave_out_blanks
from askcause.infer.groups import Group, conditions, groups_of, matching, spelled

FEW_CLUSTERS = 30
FEW_IN_A_CATEGORY = 10
MOST_IN_RARE_CATEGORIES = 0.25


@dataclass(frozen=True)
class Settings:
    """How to estimate, as opposed to what."""

    learner: CustomLearner | None = None
    seed: int = 0
    confidence: float = 0.95
    estimator: str = "auto"

    def fitter(self, rows: Rows, folds: int | None = None) -> CrossFitter:
        # Unequal weights make rows worth fewer, and folds must vary as much as so few would.
        equal = np.array_equal(rows.weight, rows.weight_squares)
        effective = rows.weight if equal else rows.weight * (rows.weight / rows.weight_squares)
        return CrossFitter(effective, rows.weight, rows.cluster, self.learner, self.seed, folds)


@dataclass(frozen=True, eq=False)
class Sample:
    """`outcome` is 0 or 1 where `event` names the value whose probability is meant."""

    plan: Plan
    settings: Settings
    rows: Rows
    outcome: Floats
    event: Value | None
    where: dict[str, Value]
    warnings: tuple[Notice, ...]

    @cached_property
    def fitter(self) -> CrossFitter:
        return self.settings.fitter(self.rows)

    @cached_property
    def groups(self) -> list[Group]:
        """One for each combination of the `by` variables, within `where`."""
        return groups_of(self.rows, self.plan.estimand.groups, self.where)

    def features(self, names: Iterable[str], treatments: Sequence[str] = ()) -> Features:
        return features_of(self.rows, names, treatments)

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


def draw_sample(plan: Plan, rows: Rows, settings: Settings) -> Sample:
    """The plan's columns of `rows`, within `where`, less the rows that lack one which cannot be blank."""
    estimand = plan.estimand
    rows = rows.select(plan.columns)
    where = conditions(rows, estimand.where)
    # A general formula may need the rows outside its context too.
    if where and plan.route != "general":
        rows = rows.take(matching(rows, where))
    rows, blanks = leave_out_blanks(rows, _never_blank(plan))
    if not matching(rows, where).any():
        needed = listed(_never_blank(plan), "or")
        raise InputError(f"Every row with {spelled(where)} is blank in {needed}. Fill some in.")
    outcome, event = outcome_of(rows, estimand.on, estimand.event)
    warnings = (*plan.warnings, *rows.warnings, *blanks, *_few_clusters(rows), *_rare_categories(rows, plan))
    return Sample(plan, settings, rows, outcome, event, where, warnings)


def _never_blank(plan: Plan) -> list[str]:
    """A mediator is among them: where it is blank, its part of the effect would be lost or called direct."""
    estimand, mediators = plan.estimand, plan.mediators
    if plan.route == "general" and not plan.stages:
        moved = plan.graph.descendants(estimand.treatments).difference(estimand.variables)
        mediators = tuple(name for name in plan.columns if name in moved)
    instrument = [name for name, role in plan.roles.items() if role == "instrument"]
    return [*estimand.treatments, *instrument, *mediators, estimand.on]


def design_notes(rows: Rows) -> list[str]:
    """Sentences on the weights and clusters that an interval allows for."""
    notes = ["Rows carry survey weights."] if rows.weighted else []
    if rows.cluster is not None:
        notes.append(
            f"Intervals allow for dependence within {counted(len(np.unique(rows.cluster)), 'cluster')}."
        )
    return notes


def _few_clusters(rows: Rows) -> list[Notice]:
    if rows.cluster is None or (clusters := len(np.unique(rows.cluster))) >= FEW_CLUSTERS:
        return []
    return [Notice("few_clusters", f"With only {counted(clusters, 'cluster')}, intervals may be too narrow.")]


def _rare_categories(rows: Rows, plan: Plan) -> Iterator[Notice]:
    """A model shrinks rare categories towards the rest, which adjusts for them only in part."""
    for name in plan.covariates:
        if (column := rows.columns[name]).categories > FEW_IN_A_CATEGORY:
            codes = np.nan_to_num(column.encode(rows.frame[name]), nan=column.categories)
            sizes = np.bincount(codes.astype(int), rows.count)
            rare = sizes[(sizes > 0) & (sizes < FEW_IN_A_CATEGORY)]
            if rare.sum() > MOST_IN_RARE_CATEGORIES * rows.total:
                yield Notice(
                    "rare_categories",
                    f"{rare.sum() / rows.total:.0%} of the rows are in {len(rare):,} categories of {name} "
                    f"that have fewer than {FEW_IN_A_CATEGORY} rows each, too few to adjust for in full. If "
                    f"{name} sways the treatment, some confounding remains, and the interval leaves that "
                    "doubt out. Merge similar categories.",
                )


def outcome_of(rows: Rows, name: str, event: Value | None) -> tuple[Floats, Value | None]:
    """The outcome as a number in each row, and the event that it marks, if any."""
    column = rows.columns[name]
    if column.kind == "date" and event is None:
        raise InputError(
            f"The outcome {name} holds dates. Turn it into a number, such as days since the start."
        )
    if rows.frame[name].n_unique() < 2:
        raise InputError(
            f"The outcome {name} is {shown(rows.frame[name][0])} in every row asked about, so these rows "
            "cannot show what changes it. Use rows in which it varies."
        )
    event = choose_event(name, column.levels, event)
    marked = rows.frame[name] if event is None else rows.frame[name] == event
    return marked.cast(pl.Float64).to_numpy(), event


def features_of(rows: Rows, names: Iterable[str], treatments: Sequence[str] = ()) -> Features:
    """A matrix of the `treatments`, which can then be set, followed by `names`."""
    columns = [rows.columns[name] for name in (*treatments, *names)]
    values = encode(rows.frame, columns) if columns else np.empty((len(rows), 0))
    return Features(values, tuple(column.categories for column in columns), len(treatments))
