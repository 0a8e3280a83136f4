"""What the routes with several stages share: the chances of each stage, and a mean corrected at each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.infer.groups import Group, matching
from askcause.infer.intervals import Estimate, mean
from askcause.infer.overlap import ALL_ASKED, extrapolations, floored, lack_of_overlap
from askcause.infer.sample import Sample


class Propensities:
    """The held-out chance of each event given the variables `names`. Events go by labels, as `Dose = 1`.

    Attributes:
        received: The rows in which each event happened.
        divisor: The chances, kept away from 0.
        notes: Sentences on any row whose weight that changed.
        exact: Whether the chances are frequencies in well-filled cells, which need no floor.
    """

    def __init__(self, sample: Sample, names: Sequence[str], received: Mapping[str, Mask]) -> None:
        self.sample, self.names, self.received = sample, names, received
        features = sample.features(names)
        exclusive = np.sum(list(received.values()), axis=0).max() <= 1
        self.chance: dict[str, Floats] = {}
        self.divisor: dict[str, Floats] = {}
        self.notes: list[str] = []
        self.exact = True
        for labels in [list(received)] if exclusive else [[label] for label in received]:
            chances, exact = sample.fitter.chances(features, [received[label] for label in labels])
            self.exact &= exact
            for label, chance in zip(labels, chances, strict=True):
                divisor, note = (
                    (chance, []) if exact else floored(chance, received[label], sample.rows, label)
                )
                self.chance[label], self.divisor[label] = chance, np.maximum(divisor, 1e-12)
                self.notes += note

    def weights(self, label: str) -> Floats:
        """The weights that make the event's rows stand for all."""
        return self.received[label] / self.divisor[label]

    def lacking(
        self, labels: Iterable[str] | None = None, among: Mask | None = None, whom: str = ALL_ASKED
    ) -> list[Notice]:
        """A warning for each event that hardly happens in some of the rows asked about, or `among` them."""
        rows = self.sample.rows
        population = matching(rows, self.sample.where) & (True if among is None else among)
        if not population.any():
            return []
        return extrapolations(
            lack_of_overlap(rows, self.names, one, self.received[one], self.chance[one], population, whom)
            for one in (self.received if labels is None else labels)
        )


@dataclass(frozen=True, eq=False)
class Corrected:
    """A prediction for each row, and for each model behind it, its residuals and their weights."""

    predicted: Floats
    corrections: Sequence[tuple[Floats, Floats]]

    def mean(self, group: Group) -> Estimate:
        """The mean prediction plus each weighted mean residual. An uncorrected model leaves no interval."""
        estimate = mean(self.predicted[group.members], group.rows)
        for residual, weight in self.corrections:
            if group.rows.units(weight[group.members] > 0) > 1:
                estimate += mean(residual[group.members], group.rows, weight[group.members])
            else:
                estimate = estimate.without_interval()
        return estimate
