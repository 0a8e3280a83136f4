"""Answers as one HTML page that loads nothing: what to do, each finding, and the working folded away."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from askcause.core.errors import InputError
from askcause.core.files import PathLike, replacing
from askcause.core.labels import Labels, lettered
from askcause.core.style import any_glyphs
from askcause.core.words import inert, listed
from askcause.report.brief import Chart, quantity
from askcause.report.cautions import plain_warnings, sureness
from askcause.report.chart import drawn, key_to
from askcause.report.code import asking
from askcause.report.phrases import in_points, outcome, sentence
from askcause.report.result import Result
from askcause.report.tables import Column, columns_of, in_percent, left_out
from askcause.report.view import View

if TYPE_CHECKING:
    from jinja2 import Template
    from matplotlib.figure import Figure

PHONE_INCHES = 4.3


def page(
    views: Sequence[View],
    *,
    title: str | None = None,
    labels: Mapping[str, str] | None = None,
    whole: bool = True,
) -> str:
    """If not `whole`, the article alone, for a notebook. Its style reaches nothing around it."""
    numbers = count(1)
    parts = [Part(view, labels or {}, numbers) for view in views]
    return _template().render(
        title=inert(title) if title else _title(parts),
        titled=bool(title),
        parts=parts,
        opening=sorted(enumerate(parts, 1), key=lambda numbered: not numbered[1].brief.decides),
        whole=whole,
        drawn=drawn,
        key_to=key_to,
        left_out=left_out,
    )


def check_page(path: PathLike | None) -> None:
    if path is not None and Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so end {path} in .html. A browser can print it as a PDF.")


def write_page(html: str, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    with replacing(path, inputs) as draft:
        draft.write_text(html, encoding="utf-8")


def names_of(result: Result) -> set[str]:
    """Every variable and column that an answer may speak of."""
    return {*result.graph.nodes, *result.readings, *getattr(result.question, "variables", ())}


class Picture(NamedTuple):
    svg: str
    pixels: int


class Part:
    """One answer, as the template reads it. `numbers` count the pictures of the whole page."""

    def __init__(self, view: View, labels: Mapping[str, str], numbers: Iterator[int]) -> None:
        result, names = view.result, names_of(view.result)
        self.view, self.result, self.brief, self._numbers = view, result, view.brief(), numbers
        self._of_values = ("level", "baseline", *result.groups.values())
        values = [
            one for column in result.table if column.name in self._of_values for one in column.to_list()
        ]
        kept = [*names, *(value for value in (*values, result.event) if isinstance(value, str))]
        self.labels = Labels({name: words for name, words in labels.items() if name in names}, kept)
        chart = self.brief.chart
        self.charts = [chart] if isinstance(chart, Chart) else list(chart or ())
        self.sureness, self.warnings = sureness(result, self.brief), plain_warnings(result)
        follow_up = f".{result.follow_up}()" if result.follow_up else ""
        self.outcome = result.on if "on" in result.question.arguments() else None
        self.python = asking(result.question) + (self.brief.follow_up or follow_up)

    def say(self, text: str) -> str:
        """A label is a phrase, which reads badly in `the probability that LABEL is Yes`."""
        if self.outcome in self.labels.words:
            exact, plain = outcome(self.result), quantity(self.result)
            text = text.replace(exact, plain).replace(sentence(exact), sentence(plain))
        return inert(self.labels(text))

    def columns(self, frame: pl.DataFrame) -> list[Column]:
        """In the user's labels and the finding's unit. The table's own values stay as they are."""
        frame, units = in_percent(frame, self.view.units(), of_probability=in_points(self.result))
        named = [
            column if column.name in self._of_values else column.replace(self._relabelled(column))
            for column in frame
            if column.dtype == pl.String
        ]
        headings = {
            column: self.labels.words.get(name, column) for name, column in self.result.groups.items()
        }
        return columns_of(frame.with_columns(named), self.result.confidence, headings, units)

    def pictures(self, draw: Callable[[], "Figure"], *, for_phones: bool = False) -> list[Picture]:
        """The figure; and `for_phones` a narrow one after it, unless it has panels side by side."""
        with lettered(self.labels):
            figures = [draw()]
        usual, grids = figures[0].get_figwidth(), [axes.get_gridspec() for axes in figures[0].axes]
        if for_phones and usual > PHONE_INCHES and grids[0] and grids[0].ncols == 1:
            with lettered(self.labels, PHONE_INCHES / usual):
                figures.append(draw())
        return [Picture(_svg(one, next(self._numbers)), round(96 * one.get_figwidth())) for one in figures]

    def _relabelled(self, column: pl.Series) -> dict[str, str]:
        return {cell: self.labels(cell) for cell in column.drop_nulls().unique()}


def _title(parts: Sequence[Part]) -> str:
    if len(parts) == 1:
        return parts[0].say(parts[0].view.title())
    outcomes = dict.fromkeys(part.say(part.outcome) for part in parts if part.outcome)
    return f"What changes {listed(outcomes, most=3)}" if outcomes else "Findings"


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["inert"] = inert
    environment.globals["style"] = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))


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
