"""The held-out probability of each arm, and the weights that make an arm's rows stand for all."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.data.rows import Rows
from askcause.fit import CrossFitter, Features, Fit
from askcause.infer.overlap import ALL_ASKED, extrapolations, floored, lack_of_overlap


class Propensities:
    """The probability of each event given the variables `names`. Events go by labels, as `Dose = 1`.

    Attributes:
        asked: The rows that the question is about.
        received: The rows in which each event happened.
        divisor: The propensities, kept away from 0.
        fits: The models, for other rows.
        complete: Whether just one of the events happened in every row.
        exact: Whether they are frequencies in well-filled cells, which need no floor.
    """

    def __init__(
        self,
        rows: Rows,
        asked: Mask,
        fitter: CrossFitter,
        names: Sequence[str],
        features: Features,
        received: Mapping[str, Mask],
    ) -> None:
        self.rows, self.asked, self.names, self.received = rows, asked, names, received
        events = np.sum(list(received.values()), axis=0)
        exclusive, self.complete = events.max() <= 1, bool((events == 1).all())
        self.propensity: dict[str, Floats] = {}
        self.fits: dict[str, Fit] = {}
        for labels in [list(received)] if exclusive else [[label] for label in received]:
            fitted, fits = fitter.propensities(features, [received[label] for label in labels])
            self.propensity |= zip(labels, fitted, strict=True)
            self.fits |= zip(labels, fits, strict=True)
        self.exact = all(fit.cell_means for fit in self.fits.values())
        self.set_floor(received)

    def set_floor(self, labels: Iterable[str], size: float | None = None) -> None:
        """For these events alone, as suits a mean over so many rows. `notes` tell whose weights change."""
        self.divisor, self.notes = (
            {label: np.maximum(one, 1e-12) for label, one in self.propensity.items()},
            [],
        )
        for label in () if self.exact else labels:
            self.divisor[label], note = floored(
                self.divisor[label], self.received[label], self.rows, label, size
            )
            self.notes += note

    def weights(self, label: str) -> Floats:
        """The weights that make the event's rows stand for all."""
        return self.received[label] / self.divisor[label]

    def residuals(self) -> list[Floats]:
        """One for each event, less any that the others determine."""
        return [self.received[label] - one for label, one in self.propensity.items()][self.complete :]

    def gap(self, label: str, among: Mask | bool = True, whom: str = ALL_ASKED) -> str | None:
        """A sentence on where the event hardly happens, in the rows asked about or `among` them."""
        if not (population := self.asked & among).any():
            return None
        received, propensity = self.received[label], self.propensity[label]
        return lack_of_overlap(self.rows, self.names, label, received, propensity, population, whom)

    def lacking(
        self,
        labels: Iterable[str] | None = None,
        among: Mask | bool = True,
        whom: str = ALL_ASKED,
        advice: str = "",
    ) -> list[Notice]:
        """A warning for each such gap."""
        gaps = (self.gap(label, among, whom) for label in (self.received if labels is None else labels))
        return extrapolations(gaps, advice)
