"""The outcome models of some changes: one for each turn, fitted from the last turn back to the first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askcause.core.kinds import Floats
from askcause.core.progress import tracked
from askcause.core.shift import Change
from askcause.fit import Fit
from askcause.identify.changes import turns_of
from askcause.infer.changes.levers import Lever, interpolated, moved
from askcause.infer.sample import Sample


@dataclass(frozen=True, eq=False)
class Regression:
    """The mean outcome once the later turns are made, given this turn's `levers` and their `history`.

    Attributes:
        history: The variables of the earlier turns, then the covariates.
        later: A model of how much of that mean the later turns add; None for the last.
    """

    levers: Sequence[Lever]
    history: Sequence[str]
    model: Fit
    later: Fit | None = None

    @property
    def settings(self) -> Floats:
        """Each row's own values of the levers."""
        return self.model.task.features.values[:, : len(self.levers)]

    @cached_property
    def own(self) -> Floats:
        """The held-out prediction for each row as it is."""
        return interpolated(self.levers, self.settings, self._held_out)

    @cached_property
    def moved(self) -> Floats:
        """The same after this turn's changes."""
        return interpolated(self.levers, moved(self.levers, self.settings), self._held_out)

    def _held_out(self, settings: Floats) -> Floats:
        features = self.model.task.features
        earlier = features.values[:, len(self.levers) : features.treatments]
        return self.model.held_out(features.set_to(np.column_stack([settings, earlier])))


def regressions(
    sample: Sample, changes: Mapping[str, Change], of_outcome: Fit | None = None
) -> list[Regression]:
    """In the order of the turns. `of_outcome` is the last one's model, if that has been fitted."""
    turns = turns_of(sample.plan, changes)
    found: list[Regression] = []
    for place in tracked(range(len(turns))[::-1], "Modelling the outcome"):
        names, covariates = turns[place]
        earlier = [name for turn, _ in turns[:place] for name in turn]
        features, later = sample.features(covariates, [*names, *earlier]), None
        if found:
            model = sample.fitter.fit(features, found[0].moved)
            later = sample.fitter.fit(features, np.sum([one.moved - one.own for one in found], axis=0))
        else:
            model = of_outcome or sample.fit_outcome(features)
        levers = [Lever.of(sample.rows, name, changes[name], model.cell_means) for name in names]
        found.insert(0, Regression(levers, [*earlier, *covariates], model, later))
    return found
