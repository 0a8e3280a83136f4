"""A figure that keeps its style whenever it is drawn. Import this late: it loads matplotlib."""

import io
from typing import Any

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from askcause.core.style import SETTINGS


class StyledFigure(Figure):
    """matplotlib makes tick labels as it draws, and by then would read a name like `$x$` as a formula."""

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.rc_context(SETTINGS):
            super().draw(renderer)

    def savefig(self, *args: Any, **options: Any) -> None:
        with matplotlib.rc_context(SETTINGS):
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()
