"""The answer to `Attribution`."""

from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from askcause.answers.base import ManyPlansAnswer
from askcause.attribution.explainer import BASE, Explainer
from askcause.core import extras
from askcause.core.errors import InputError
from askcause.core.words import counted, listed
from askcause.data import open_table
from askcause.render.attribution import AttributionView, adding_up, plot_credit, plot_waterfall

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class AttributionAnswer(ManyPlansAnswer):
    _view_class = AttributionView

    def shares(
        self,
        rows: Any = None,
        *,
        part: str = "total",
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
    ) -> pl.DataFrame:
        """Each row's shares, in order: a column for each variable (for flow, each edge), and `base`.

        Args:
            rows: Anything that `Study` takes, or one row as a dict; by default the study's own rows.
            part: `total`, or for causal shares `direct` or `indirect`.
            types: As for `Study`, where a column's dates or decimal marks are ambiguous.
            sheet: The worksheet of an xlsx file.
        """
        explainer = self._explainer
        parts = ["total", "direct", "indirect"] if explainer.split else ["total"]
        if part not in parts:
            raise InputError(f"For this kind of shares, part must be {listed(parts, 'or')}, not {part!r}.")
        return explainer.framed(explainer.explain(*self._read(rows, types, sheet))[part][0])

    def to_shap(self, rows: Any = None) -> Any:
        """A `shap.Explanation` of `rows`, or by default of the few hundred that the beeswarm shows.

        For flow it holds the edges into the model, which are those that add up to the prediction.
        """
        shap = extras.optional("shap", "shap")
        details = self._result.details if rows is None else self._details(*self._read(rows))
        names = adding_up(self._result)
        names = [name for name in details["values"].columns if name in names]
        shares, numbers, values = (
            pl.DataFrame([details[frame][name] for name in names])
            for frame in ("shares", "numbers", "values")
        )
        return shap.Explanation(
            shares.to_numpy(),
            base_values=details["shares"][BASE].to_numpy(),
            data=numbers.to_numpy(),
            display_data=np.array(values.rows(), dtype=object),
            feature_names=names,
        )

    def waterfall(self, row: Any) -> "Figure":
        """How one row's shares lead from the base to its value.

        `row` is its position in the study's table, a dict, or a table of one row.
        """
        frame, height = self._read(None if isinstance(row, Integral) else row)
        if isinstance(row, Integral):
            if not -height <= int(row) < height:
                raise InputError(f"There is no row {row}: the table's rows run from 0 to {height - 1:,}.")
            frame = frame.slice(int(row), 1)
        elif height != 1:
            raise InputError(
                f"A waterfall shows one row, and this table has {counted(height, 'row')}. Pick one."
            )
        details = self._details(frame, 1)
        return plot_waterfall(
            self._result, *(details[name].row(0, named=True) for name in ("shares", "values"))
        )

    def plot_graph(self) -> "Figure":
        """The graph with each mean absolute share: on its edge for flow, else on its variable."""
        return plot_credit(self._result)

    def _read(
        self, rows: Any, types: Mapping[str, str] | None = None, sheet: str | None = None
    ) -> tuple[pl.DataFrame, int]:
        explainer = self._explainer
        if rows is None:
            if types or sheet is not None:
                raise InputError(
                    "types and sheet say how to read new rows, and none were given. Leave them out."
                )
            return explainer.read(explainer.table)
        if isinstance(rows, Mapping) and all(np.ndim(value) == 0 for value in rows.values()):
            rows = pl.DataFrame({str(name): [value] for name, value in rows.items()})
        return explainer.read(open_table(rows, explainer.variables, types=types, sheet=sheet))

    def _details(self, frame: pl.DataFrame, height: int) -> dict[str, pl.DataFrame]:
        explainer = self._explainer
        return explainer.details(explainer.explain(frame, height)["total"][0], frame)

    @property
    def _explainer(self) -> Explainer:
        explainer: Explainer | None = self._result.fitted
        if explainer is None:
            raise InputError(
                "A stored answer keeps its table and pictures but not its models, so it cannot explain more "
                "rows. Ask the question again, or take the shares before saving."
            )
        return explainer
