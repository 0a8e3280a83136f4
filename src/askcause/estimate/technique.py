"""What every technique offers: the mean outcome under each arm, with its influence."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from askcause.estimate.groups import Group
from askcause.estimate.intervals import Estimate, mean
from askcause.estimate.sample import Sample
from askcause.notices import Notice
from askcause.questions.values import Arm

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
        self.among: str = getattr(sample.plan.question, "among", "all")
        self.method: list[str] = []
        self.warnings: list[Notice] = []

    @abstractmethod
    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        """E[outcome | do(arm)] in the group, for one arm or for a level and its baseline.

        None where the group holds nobody of the population that `among` asks about.
        """

    def means(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        """What `estimate` gives, unless the outcome never varies in the group.

        The residuals are then only the models' own error, which would pass for a precise effect.
        """
        plan, outcome = self.sample.plan, self.sample.outcome[group.members]
        estimates = self.estimate(group, arms)
        if estimates is None or plan.route == "no_effect" or np.ptp(outcome):
            return estimates
        message = f"{plan.question.on} never varies{group.place}, so there is no interval."
        self.warnings.append(Notice("no_interval", message))
        return [mean(outcome, group.rows).without_interval() for _ in arms]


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
