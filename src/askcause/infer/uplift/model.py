"""A fitted uplift: a constant plus weighted models, and the columns that it reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.core.notices import Notice
from askcause.core.words import counted, listed
from askcause.data.columns import Column, encode
from askcause.fit import Model
from askcause.fit.cells import cell_numbers
from askcause.fit.crossfit import predict_together


@dataclass(frozen=True, eq=False)
class Part:
    """`weight` times the mean prediction of `models`, which see the context's `columns`.

    With `contrast`, the models see the treatment first, and the prediction is that at 1 less that at 0.
    """

    models: tuple[Model, ...]
    columns: tuple[int, ...]
    weight: float = 1.0
    contrast: bool = False

    def predict(self, context: Floats) -> Floats:
        values = context[:, self.columns]
        if not self.contrast:
            return self.weight * predict_together(self.models, values)
        treated, untreated = (
            predict_together(self.models, np.insert(values, 0, arm, axis=1)) for arm in (1, 0)
        )
        return self.weight * (treated - untreated)

    def times(self, factor: float) -> "Part":
        return replace(self, weight=self.weight * factor)


@dataclass(frozen=True, eq=False)
class Blend:
    """`average + trust * (the sum of the parts - centre)`, which with no trust is the same for every row."""

    parts: tuple[Part, ...] = ()
    average: float = 0.0
    centre: float = 0.0
    trust: float = 1.0

    @property
    def columns(self) -> list[int]:
        return sorted({column for part in self.parts for column in part.columns})

    def merit(self, context: Floats) -> Floats:
        """What ranks the rows. Equal rows are predicted once, so that rounding cannot break their tie."""
        cell, first = cell_numbers(context[:, self.columns])
        distinct = context[first]
        return sum((part.predict(distinct) for part in self.parts), np.zeros(len(first)))[cell]

    def uplift(self, merit: Floats) -> Floats:
        return self.average + self.trust * (merit - self.centre)

    def predict(self, context: Floats) -> Floats:
        return self.uplift(self.merit(context))


@dataclass(frozen=True, eq=False)
class Scorer:
    """A blend that reads typed rows.

    Attributes:
        usual: The code of each column's median or commonest value, which stands in for what is unknown.
        knows_blanks: Whether each column had blanks to learn from.
        limit: The largest possible effect: 1 on a probability.
    """

    blend: Blend
    columns: tuple[Column, ...]
    usual: tuple[float, ...]
    knows_blanks: tuple[bool, ...]
    limit: float | None

    def predict(self, context: Floats) -> Floats:
        uplift = self.blend.predict(context)
        return uplift if self.limit is None else np.clip(uplift, -self.limit, self.limit)

    def score(self, frame: pl.DataFrame) -> tuple[Floats, list[Notice]]:
        """Each row's uplift, and a warning for each column with values that the models never met."""
        context, warnings = encode(frame, self.columns), []
        for position in self.blend.columns:
            values = frame[self.columns[position].name]
            unknown = np.isnan(context[:, position])
            if self.knows_blanks[position]:
                unknown &= values.is_not_null().to_numpy()
            if unknown.any():
                context[unknown, position] = self.usual[position]
                warnings.append(_unseen(self.columns[position], values.filter(unknown)))
        return self.predict(context), warnings


def _unseen(column: Column, values: pl.Series) -> Notice:
    met: Sequence[str] = [
        "a blank" if value is None else repr(value) for value in values.unique().sort().to_list()
    ]
    usual = "commonest value" if column.kind == "category" else "median"
    return Notice(
        "unseen_values",
        f"{column.name} holds {listed(met, 'or', most=5)} in {counted(len(values), 'row')}, which the "
        f"study's table never did. There its {usual} stands in, so that uplift is a guess. Check the "
        "spelling, or ask again with a table that has such rows.",
    )
