"""What the models expect of one row, as it is and after the changes, and what that says of the row itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.fit import Model
from askcause.fit.crossfit import predict_together
from askcause.infer.changes.levers import Lever, moved, readings
from askcause.infer.changes.regressions import Regression

ROWS_AT_ONCE = 100_000

Ends: TypeAlias = tuple[float, float]
"""The least and the greatest that an outcome can be."""
OPEN: Ends = (-np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class Turn:
    """A `Regression` without its rows. Its models read the `columns` at these places, the levers first."""

    levers: Sequence[Lever]
    columns: Sequence[int]
    models: Sequence[Model]
    later: Sequence[Model] = ()

    @classmethod
    def of(cls, regression: Regression, names: Sequence[str]) -> "Turn":
        read = [*(lever.column.name for lever in regression.levers), *regression.history]
        later = regression.later.models if regression.later else ()
        return cls(regression.levers, list(map(names.index, read)), regression.model.models, later)

    def moves(self, values: Floats) -> Mask:
        own = values[:, self.columns[: len(self.levers)]]
        return np.asarray(~np.isclose(moved(self.levers, own), own, rtol=1e-12, atol=0).all(axis=1))

    def now(self, values: Floats, ends: Ends = OPEN) -> Floats:
        added = self._read(self.later, values, OPEN, changed=False) if self.later else 0
        return self._read(self.models, values, ends, changed=False) - added

    def then(self, values: Floats, ends: Ends = OPEN) -> Floats:
        return self._read(self.models, values, ends, changed=True)

    def _read(self, models: Sequence[Model], values: Floats, ends: Ends, *, changed: bool) -> Floats:
        own, history = np.split(values[:, self.columns], [len(self.levers)], axis=1)
        settings, weights = zip(
            *readings(self.levers, moved(self.levers, own) if changed else own), strict=True
        )
        read = np.array([predict_together(models, np.column_stack([one, history])) for one in settings])
        # A line that runs on into certainty would make a row's bounds a false point.
        least, greatest = (read.min(axis=0) + ends[0]) / 2, (read.max(axis=0) + ends[1]) / 2
        return np.asarray((read * weights).sum(axis=0).clip(least, greatest))


def expected(
    turns: Sequence[Turn], values: Floats, ends: Ends, *, has_effect: bool
) -> tuple[Floats, Floats, Mask]:
    """Each row's mean outcome now and after the changes, and whether they touch it.

    Up to the first turn that changes a row, all is as it was recorded, so that turn's models speak for it.
    """
    now, then = np.empty((2, len(values)))
    waiting = np.ones(len(values), dtype=bool)
    for turn in turns if has_effect else ():
        reached = waiting & turn.moves(values)
        for part in _batches(reached):
            now[part], then[part] = turn.now(values[part], ends), turn.then(values[part], ends)
        waiting &= ~reached
    for part in _batches(waiting):
        now[part] = then[part] = turns[-1].now(values[part], ends)
    return now.clip(*ends), then.clip(*ends), ~waiting


def chance_of_differing(now: Floats, then: Floats, happened: Floats) -> tuple[Floats, Floats]:
    """Sharp bounds on the chance that a row would have ended the other way (Tian and Pearl, 2000).

    `now` and `then` are the event's probabilities. No table shows how the two worlds' outcomes pair up, so
    the rows that ended like this one may overlap those that would not as little or as much as they can.
    """
    as_it_was = np.maximum(happened * now + (1 - happened) * (1 - now), 1e-12)
    otherwise = happened * (1 - then) + (1 - happened) * then
    return np.clip((as_it_was + otherwise - 1) / as_it_was, 0, 1), np.clip(otherwise / as_it_was, 0, 1)


def _batches(which: Mask) -> list[Ints]:
    places = np.flatnonzero(which)
    return [places[start : start + ROWS_AT_ONCE] for start in range(0, len(places), ROWS_AT_ONCE)]
