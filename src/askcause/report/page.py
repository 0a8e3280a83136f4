"""An answer as one HTML page that loads nothing."""

import io
import re
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from itertools import count
from typing import TYPE_CHECKING

from askcause.core.style import any_glyphs
from askcause.core.words import inert
from askcause.report.tables import columns_of, left_out
from askcause.report.view import View

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def answer_page(view: View) -> str:
    return _filled(view, whole=True)


def answer_fragment(view: View) -> str:
    """The page's article alone, for a notebook. Its style reaches nothing around it."""
    return _filled(view, whole=False)


def _filled(view: View, *, whole: bool) -> str:
    from jinja2 import Environment, StrictUndefined
    from markupsafe import Markup

    numbers = count(1)

    def picture(draw: Callable[[], "Figure"]) -> dict[str, object]:
        figure = draw()
        return {"svg": Markup(_svg(figure, next(numbers))), "width": round(96 * figure.get_figwidth())}

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["inert"] = inert
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    columns = partial(columns_of, confidence=view.result.confidence)
    return template.render(view=view, whole=whole, picture=picture, columns_of=columns, left_out=left_out)


def _svg(figure: "Figure", number: int) -> str:
    """The figure as an element of a page: no prologue, and no id or style that another element shares."""
    text = io.StringIO()
    with any_glyphs():
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = text.getvalue()
    svg = re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)

    def own_ids(tag: re.Match[str]) -> str:
        unlinked = re.sub(r' xmlns(:\w+)?="[^"]*"', "", tag[0])
        return re.sub(r'( id="|href="#|url\(#)', rf"\1figure{number}-", unlinked)

    return re.sub(r"<[^>]*>", own_ids, svg)
