"""What every technique offers: the mean outcome under each arm, with its influence."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, reduce
from operator import sub

import numpy as np

from askcause.core.notices import Notice
from askcause.core.time_to import deadline
from askcause.core.values import Arm
from askcause.core.words import rounded
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, mean, standard_error
from askcause.infer.pooling.placing import Groups
from askcause.infer.pooling.pool import Pool
from askcause.infer.pooling.scoring import PlainScoring, Scoring
from askcause.infer.sample import Sample

# The correction can push a rare event's probability a hair below 0, which is harmless.
IMPOSSIBLE_BY = 0.005

BIASED_PDP = Notice(
    "no_interval",
    "A partial dependence keeps its model's bias, so no honest interval can be given. "
    'The default, estimator="auto", corrects the bias and has one.',
)


class Technique(ABC):
    """Making one fits its models for `arms`. It adds to `method` and `warnings` as it works."""

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        self.sample = sample
        self.arms = tuple(arms)
        self.among: str = sample.plan.estimand.among
        self.method: list[str] = []
        self.warnings: list[Notice] = []

    @abstractmethod
    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        """E[outcome | do(arm)] in the group, for one arm or for a level and its baseline.

        None where the group holds nobody of the population that `among` asks about.
        """

    def scoring(self, groups: Groups) -> Scoring:
        """Its models, to score the rows of a longer table. Without this it is never given a draw of one."""
        raise NotImplementedError

    @cached_property
    def pool(self) -> Pool | None:
        """The sums over the whole table, if the sample is a draw of it."""
        if self.sample.rows.whole is None:
            return None
        pool = Pool(
            self.sample, self.scoring, lambda rows, groups: type(self)(rows, self.arms).scoring(groups)
        )
        self.warnings += pool.warnings
        return pool

    def size(self, group: Group) -> int:
        """How many of the table's rows are behind a group's means."""
        return self.pool.size(group) if self.pool else group.rows.total

    def means(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        """Those of the sample, or of the table that it was drawn from. The sample must allow an interval."""
        own = self.sample_means(group, arms)
        if own is None or self.pool is None:
            return own
        pooled = [self.pool.estimates(group)[key] for key in self.pool.scoring.keys(arms)]
        self.warnings += _unsettled(own, pooled)
        return [
            whole.without_interval() if one.influence is None else whole
            for one, whole in zip(own, pooled, strict=True)
        ]

    def sample_means(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        """What `estimate` gives, after the checks that every technique needs."""
        plan, outcome = self.sample.plan, self.sample.recorded[group.members]
        estimates = self.estimate(group, arms)
        if estimates is None or not plan.has_effect:
            return estimates
        if not len(seen := outcome[~np.isnan(outcome)]):
            message = f"{plan.estimand.on} is always blank{group.place}, so the estimate is a model's guess."
            self.warnings.append(Notice("no_interval", message))
            return [one.without_interval() for one in estimates]
        if np.ptp(seen) == 0:
            # The residuals here are only the models' own error, which would pass for a precise effect.
            message = f"{plan.estimand.on} never varies{group.place}, so there is no interval."
            self.warnings.append(Notice("no_interval", message))
            return [Estimate(float(seen[0]), None, group.rows) for _ in arms]
        self.warnings += _impossible(estimates, self.sample, group)
        if unfollowed := [notice for arm in arms for notice in _unfollowed(self.sample, arm)]:
            self.warnings += unfollowed
            return [one.without_interval() for one in estimates]
        return estimates


class NoEffect(Technique):
    """With no causal path, the outcome is what it would have been under any arm."""

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        self.method.append("No model was fitted: the graph alone gives the answer.")

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        over = self.sample.received(arms[0])[group.members].astype(float) if self.among == "treated" else None
        if over is not None and not over.any():
            return None
        return [mean(self.sample.outcome[group.members], group.rows, over)] * len(arms)

    def scoring(self, groups: Groups) -> Scoring:
        return PlainScoring(self.sample, self.arms)


def _unfollowed(sample: Sample, arm: Arm) -> list[Notice]:
    """If an arm's curve stops short of the horizon. The rest of it is then borrowed from other arms."""
    spans, pairs = sample.spans, zip(sample.plan.estimand.treatments, arm, strict=True)
    if not spans or not all(value in (sample.rows.columns[name].levels or ()) for name, value in pairs):
        return []
    received = sample.received(arm)
    last = spans.duration[received].max(initial=0)
    if last >= spans.on.horizon or (spans.event | spans.competing)[received & (spans.duration == last)].all():
        return []
    message = (
        f"No row with {sample.label(arm)} was followed past {last:.6g}, so its outcome by "
        f"{deadline(spans.on)} is a guess and has no interval."
    )
    return [Notice("no_interval", message)]


def _unsettled(drawn: Sequence[Estimate], pooled: Sequence[Estimate]) -> list[Notice]:
    """If the allowance for the models' bias leaves the whole table far less sure than its draw seems."""
    own, whole = (standard_error(reduce(sub, means))[0] for means in (drawn, pooled))
    message = (
        "The models were fitted on a draw of the rows, and still change much as it grows. The interval is "
        "wide to allow for that. Raise fit_rows."
    )
    return [Notice("model_bias", message)] if own and whole and whole > 2 * own else []


def _impossible(means: Sequence[Estimate], sample: Sample, group: Group) -> list[Notice]:
    least, most = np.nanmin(sample.recorded), np.nanmax(sample.recorded)
    slack = IMPOSSIBLE_BY * (most - least)
    return [
        Notice(
            "impossible_mean",
            f"A mean of {sample.plan.estimand.on}{group.place} comes to {rounded(one.value)}, outside its "
            "range. Too few rows to compare can do that, and so can a broken assumption. Do not rely on it.",
        )
        for one in means
        if not least - slack <= one.value <= most + slack
    ]
