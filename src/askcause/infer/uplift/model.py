"""Fitted effects: constants plus weighted models, with a column for each action but the baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit import Model
from askcause.fit.cells import cell_numbers
from askcause.fit.crossfit import predict_together
from askcause.infer.sample import Sample
from askcause.infer.uplift.reader import Reader

ROWS_AT_ONCE = 100_000


def once_for_equals(predict: Callable[[Floats], Floats], context: Floats, columns: Sequence[int]) -> Floats:
    """Rows that are equal in these columns are predicted once, so that rounding cannot break their tie."""
    cell, first = cell_numbers(context[:, list(columns)])
    batches = np.array_split(first, len(first) // ROWS_AT_ONCE + 1)
    return np.concatenate([predict(context[batch]) for batch in batches])[cell]


def _under(models: Sequence[Model], codes: Sequence[float] | Floats, values: Floats) -> Floats:
    return predict_together(models, np.hstack([np.tile(codes, (len(values), 1)), values]))


@dataclass(frozen=True, eq=False)
class Part:
    """For each effect, its `weight` times the mean prediction of `models`, which see the context's `columns`.

    With `codes`, the models see the treatments first, and predict each action less the first.
    """

    models: tuple[Model, ...]
    columns: tuple[int, ...]
    weight: Floats
    codes: Floats | None = None

    def predict(self, context: Floats) -> Floats:
        values = context[:, list(self.columns)]
        if self.codes is None:
            return self.weight * predict_together(self.models, values)[:, None]
        under = np.column_stack([_under(self.models, codes, values) for codes in self.codes])
        return self.weight * (under[:, 1:] - under[:, :1])

    def times(self, factor: float) -> "Part":
        return replace(self, weight=self.weight * factor)


@dataclass(frozen=True, eq=False)
class Anchor:
    """The outcome under one `action`: the mean of `models`, which see `codes` first; with none, `level`."""

    models: tuple[Model, ...] = ()
    columns: tuple[int, ...] = ()
    codes: tuple[float, ...] = ()
    action: int = 0
    level: float = 0.0

    def predict(self, context: Floats) -> Floats:
        if not self.models:
            return np.full(len(context), self.level)
        return once_for_equals(
            lambda rows: _under(self.models, self.codes, rows[:, list(self.columns)]), context, self.columns
        )


@dataclass(frozen=True, eq=False)
class Blend:
    """`average + trust * (the sum of the parts - centre)`, which with no trust is the same for every row."""

    parts: tuple[Part, ...]
    average: Floats | float = 0.0
    centre: Floats | float = 0.0
    trust: float = 1.0
    anchor: Anchor | None = None

    @classmethod
    def constant(cls, outcomes: Floats) -> "Blend":
        """Every row has these outcomes under the actions."""
        return cls((), outcomes[1:] - outcomes[0], anchor=Anchor(level=float(outcomes[0])))

    @property
    def columns(self) -> list[int]:
        return sorted({column for part in self.parts for column in part.columns})

    def trusted(self) -> "Blend":
        """Without parts that only rank rows, and change no prediction."""
        return self if self.trust else replace(self, parts=(), centre=0.0)

    def merit(self, context: Floats) -> Floats:
        """What ranks the rows."""

        def summed(rows: Floats) -> Floats:
            return sum((part.predict(rows) for part in self.parts), np.zeros((len(rows), 1)))

        return once_for_equals(summed, context, self.columns)

    def uplift(self, merit: Floats) -> Floats:
        return self.average + self.trust * (merit - self.centre)

    def predict(self, context: Floats) -> Floats:
        return self.uplift(self.merit(context))


@dataclass(frozen=True, eq=False)
class Scorer:
    """A blend, and how it reads typed rows. `limit` is the largest possible effect: 1 on a probability."""

    blend: Blend
    reader: Reader
    limit: float | None

    @classmethod
    def of(cls, blend: Blend, sample: Sample) -> "Scorer":
        limit = None if sample.event is None else 1.0
        return cls(blend.trusted(), Reader.of(sample.rows, sample.plan.context), limit)

    def predict(self, context: Floats) -> Floats:
        uplift = self.blend.predict(context)
        return uplift if self.limit is None else np.clip(uplift, -self.limit, self.limit)
