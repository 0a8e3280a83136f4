"""How the answer to `PossibleEffects` is shown."""

from typing import TYPE_CHECKING

from askcause.render.plan import plan_sections
from askcause.render.plots import draw_intervals, height_for, label_rows
from askcause.render.style import drawing
from askcause.render.view import Section, View
from askcause.words import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class PossibleEffectsView(View):
    def title(self) -> str:
        return "Possible effects"

    def finding(self) -> str:
        return f"The answer has {counted(self.result.table.height, 'row')}."

    def plot(self) -> "Figure":
        rows = self.result.table.to_dicts()
        with drawing(height=height_for(len(rows))) as figure:
            axes = figure.subplots()
            draw_intervals(axes, rows)
            label_rows(axes, self.result.table.to_series().to_list())
        return figure

    def sections(self) -> list[Section]:
        return plan_sections(self.result.plan)
