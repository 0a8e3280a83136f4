"""New rows as the matrix that fitted models read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Value
from askcause.core.notices import Notice
from askcause.core.words import counted, listed
from askcause.data.columns import Column, encode
from askcause.data.rows import Rows
from askcause.infer.weighted import quantiles

# Of a network's tables, in an answer that scores rows.
MOST_CELLS_KEPT = 50_000


@dataclass(frozen=True, eq=False)
class Reader:
    """The columns as the models met them.

    Attributes:
        usual: The code of each column's median or commonest value, which stands in for what is unknown.
        knows_blanks: Whether each column had blanks to learn from.
    """

    columns: tuple[Column, ...]
    usual: tuple[float, ...]
    knows_blanks: tuple[bool, ...]

    @classmethod
    def of(cls, rows: Rows, names: Iterable[str]) -> "Reader":
        columns, usual = tuple(rows.columns[name] for name in names), []
        for column in columns:
            codes = column.encode(rows.frame[column.name])
            filled = ~np.isnan(codes)
            if column.kind == "category" or not filled.any():
                usual.append(float(np.bincount(codes[filled].astype(int), rows.weight[filled], 1).argmax()))
            else:
                usual.append(float(quantiles(codes, rows.weight, [0.5])[0]))
        return cls(columns, tuple(usual), tuple(rows.frame[column.name].has_nulls() for column in columns))

    def encoded(self, frame: pl.DataFrame, used: Iterable[int]) -> tuple[Floats, list[Notice]]:
        """The matrix, and a warning for each of the `used` columns with values that the models never met."""
        matrix, warnings = encode(frame, self.columns), []
        for position in used:
            values = frame[self.columns[position].name]
            unknown = np.isnan(matrix[:, position])
            if self.knows_blanks[position]:
                unknown &= values.is_not_null().to_numpy()
            if unknown.any():
                matrix[unknown, position] = self.usual[position]
                warnings.append(_unseen(self.columns[position], values.filter(unknown)))
        return matrix, warnings


def known_column(name: str, values: tuple[Value, ...]) -> Column:
    """A network's variable, as a table's column would be read."""
    return Column(name, "category" if isinstance(values[0], str) else "number", values)


def _unseen(column: Column, values: pl.Series) -> Notice:
    met: Sequence[str] = [
        "a blank" if value is None else repr(value) for value in values.unique().sort().to_list()
    ]
    usual = "commonest value" if column.kind == "category" else "median"
    return Notice(
        "unseen_values",
        f"{column.name} holds {listed(met, 'or', most=5)} in {counted(len(values), 'row')}, which the "
        f"study's table never did. There its {usual} stands in, so that score is a guess. Check the "
        "spelling, or ask again with a table that has such rows.",
    )
