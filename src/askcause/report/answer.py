"""What every answer can do."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from askcause.core.errors import InputError
from askcause.core.files import PathLike, check_target
from askcause.core.notices import Notice
from askcause.core.spec import Spec
from askcause.core.words import listed
from askcause.data import Table
from askcause.identify.plans import Plan
from askcause.report.archive import write_archive
from askcause.report.document import answer_document, as_json
from askcause.report.page import page
from askcause.report.result import Result
from askcause.report.schema import members_of
from askcause.report.text import answer_text
from askcause.report.view import View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OTHER_FORMATS = (".csv", ".html", ".pdf", ".png", ".svg", ".tsv", ".xlsx")


def check_stored_name(path: PathLike) -> None:
    """Whoever saves to `report.html` expects a page, and would get an archive that no browser opens."""
    suffix = Path(path).suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(
            f"A stored answer is for askcause.load, and is not a {suffix} file. End its name in .askcause. "
            "For a page, write to_html() to a file (--report); for a picture, plot().savefig (--plot); "
            "for the numbers, table.write_csv or to_json() (--json)."
        )


def refuse_reading(reading: Mapping[str, Any]) -> None:
    """Where a follow-up uses the study's own rows, options on how to read new ones would change nothing."""
    if any(option not in (None, {}) for option in reading.values()):
        raise InputError(f"{listed(reading)} say how to read new rows, and none were given. Leave them out.")


class Answer:
    """The answer to one question. Print it for the finding, the table, the plan and the warnings."""

    _view_class: ClassVar[type[View]]

    def __init__(self, result: Result, inputs: Iterable[PathLike] = (), table: Table | None = None) -> None:
        """`inputs` are the files that the answer came from, which it never writes over.

        `table` is the study's own, for an answer that can score its rows. A stored answer has none.
        """
        self._table = table
        self._result = result
        self._inputs = tuple(inputs)
        self._view = self._view_class(result)

    @property
    def question(self) -> Spec:
        """What was asked."""
        return self._result.question

    @property
    def finding(self) -> str:
        """What was found, in a sentence or two."""
        return self._view.finding()

    @property
    def table(self) -> pl.DataFrame:
        """The numbers, as a polars frame with the columns of the JSON's rows."""
        return self._result.table.clone()

    @property
    def warnings(self) -> tuple[Notice, ...]:
        """Each has a `code` for programs and a `message` for people."""
        return self._result.warnings

    @property
    def method(self) -> tuple[str, ...]:
        """How the numbers were reached, with every shortcut taken."""
        return self._result.method

    @property
    def readings(self) -> dict[str, str]:
        """How each column that was used was read."""
        return dict(self._result.readings)

    def plot(self) -> "Figure":
        """A matplotlib figure. A notebook shows it, and its `savefig` writes it."""
        return self._view.plot()

    def to_text(self, *, warnings: bool = True) -> str:
        """What `print` shows. `warnings=False` leaves the warnings out."""
        return answer_text(self._view, warnings=warnings)

    def to_json(self) -> str:
        """One JSON object, as `--json` prints it."""
        return as_json(**answer_document(self._view))

    def to_html(self) -> str:
        """A whole page, with its pictures inside it: the `report` of this answer alone."""
        return page([self._view])

    def save(self, path: PathLike) -> None:
        """Store the answer in a file that `askcause.load` reads.

        `path` may have any name but that of a page, a picture or a spreadsheet, such as `report.html`.
        """
        check_stored_name(check_target(path, self._inputs))
        write_archive(members_of(self._view), path, self._inputs)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return page([self._view], whole=False)


class PlannedAnswer(Answer):
    """An answer that one plan gives."""

    @property
    def plan(self) -> Plan | None:
        """None for a network's exact answer, which needs none."""
        return self._result.plan


class EstimateAnswer(PlannedAnswer):
    """An answer that is one number where its table has one row."""

    @property
    def estimate(self) -> float:
        """The one number. An answer with several rows refuses: read its `table`."""
        return float(self._only_row("estimate")["estimate"])

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """The two bounds, which are None under the warning `no_interval`."""
        row = self._only_row("interval")
        return row["conf_low"], row["conf_high"]

    def _only_row(self, wanted: str) -> dict[str, Any]:
        table = self._result.table
        if table.height != 1:
            raise InputError(
                f"This answer has {table.height} rows, so it has no single {wanted}. Read answer.table."
            )
        return table.row(0, named=True)


class ManyPlansAnswer(Answer):
    """An answer whose rows each have a plan of their own."""

    @property
    def plans(self) -> dict[str, Plan]:
        """The plans, by variable or by assumption."""
        return dict(self._result.plans)
