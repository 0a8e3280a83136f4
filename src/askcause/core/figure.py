"""A figure that keeps its style whenever it is drawn. Import this late: it loads matplotlib."""

import io
from typing import Any

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure


class StyledFigure(Figure):
    """matplotlib makes tick labels as it draws, and by then would read a name like `$x$` as a formula."""

    def __init__(self, settings: dict[Any, Any], **options: Any) -> None:
        super().__init__(**options)
        self._settings = settings

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.rc_context(self._settings):
            super().draw(renderer)

    def savefig(self, *args: Any, **options: Any) -> None:
        with matplotlib.rc_context(self._settings):
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()
