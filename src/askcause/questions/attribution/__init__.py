"""An outcome shared among its causes."""

from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from askcause.core import extras
from askcause.core.errors import InputError
from askcause.core.words import counted, listed
from askcause.data import open_table
from askcause.questions.attribution.estimation import attribute
from askcause.questions.attribution.explainer import BASE, Explained, Explainer
from askcause.questions.attribution.question import Attribution, AttributionResult
from askcause.questions.attribution.view import AttributionView, adding_up, plot_credit, plot_waterfall
from askcause.questions.base import Kind
from askcause.report.answer import ManyPlansAnswer, refuse_reading

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["KIND", "Attribution", "AttributionAnswer"]


class AttributionAnswer(ManyPlansAnswer):
    """Each variable's mean absolute share, or for `flow` each edge's. The plot is a beeswarm.

    A row's shares and `base` add up to its prediction; for `do`, to its mean outcome with all its values set.
    In `flow` the edges that end in the outcome's name do, and `(other causes) -> X` is what X's parents leave
    unexplained. A row gets the same shares in any batch. A variable named `base` has the column `share_base`.

    `std_error` is the error of the computation's own draws, and 0 where there were none. It takes the table
    and the fitted models as given. For an effect with an interval, ask `Effect` or `Drivers`.
    """

    _result: AttributionResult
    _view_class = AttributionView

    def shares(
        self,
        rows: Any = None,
        *,
        part: str = "total",
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Each row's shares, in order: a column for each variable (for flow, each edge), and `base`.

        Args:
            rows: Anything that `Study` takes, or one row as a dict; by default the study's own rows.
            part: `total`, or for causal shares `direct` or `indirect`.
            types: As for `Study`, where a column's dates or decimal marks are ambiguous.
            sheet: The worksheet of an xlsx file.
            encoding: That of a text file; by default it is detected.
        """
        explainer = self._explainer
        parts = ["total", "direct", "indirect"] if explainer.split else ["total"]
        if part not in parts:
            raise InputError(f"For this kind of shares, part must be {listed(parts, 'or')}, not {part!r}.")
        return explainer.framed(
            explainer.explain(*self._read(rows, types=types, sheet=sheet, encoding=encoding))[part][0]
        )

    def to_shap(self, rows: Any = None) -> Any:
        """A `shap.Explanation` of `rows`, or by default of the few hundred that the beeswarm shows.

        For flow it holds the edges into the model, which are those that add up to the prediction.
        """
        shap = extras.optional("shap", "shap")
        result = self._result
        explained = result if rows is None else self._explained(*self._read(rows))
        adding = adding_up(result)
        names = [name for name in explained.values.columns if name in adding]
        shares, numbers, values = (
            pl.DataFrame([frame[name] for name in names])
            for frame in (explained.shares, explained.numbers, explained.values)
        )
        return shap.Explanation(
            shares.to_numpy(),
            base_values=explained.shares[BASE].to_numpy(),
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
        shares, values, _ = self._explained(frame, 1)
        return plot_waterfall(self._result, shares.row(0, named=True), values.row(0, named=True))

    def plot_graph(self) -> "Figure":
        """The graph with each mean absolute share: on its edge for flow, else on its variable."""
        return plot_credit(self._result)

    def _read(self, rows: Any, **reading: Any) -> tuple[pl.DataFrame, int]:
        explainer = self._explainer
        if rows is None:
            refuse_reading(reading)
            return explainer.read(explainer.table)
        if isinstance(rows, Mapping) and all(np.ndim(value) == 0 for value in rows.values()):
            rows = pl.DataFrame({str(name): [value] for name, value in rows.items()})
        return explainer.read(open_table(rows, explainer.variables, **reading))

    def _explained(self, frame: pl.DataFrame, height: int) -> Explained:
        explainer = self._explainer
        return explainer.beside_values(explainer.explain(frame, height)["total"][0], frame)

    @property
    def _explainer(self) -> Explainer:
        explainer = self._result.fitted
        if explainer is None:
            raise InputError(
                "A stored answer keeps its table and pictures but not its models, so it cannot explain more "
                "rows. Ask the question again, or take the shares before saving."
            )
        return explainer


KIND = Kind(
    Attribution, {AttributionResult: AttributionAnswer}, attribute, takes_adjust=False, takes_model=True
)
