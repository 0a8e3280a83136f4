"""Where an answer goes: standard output, and the files that were asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from askcause.cli import flags
from askcause.cli.flags import OUTPUT, flag
from askcause.cli.terminal import tell, warn, working
from askcause.core.errors import InputError
from askcause.core.files import PathLike, check_target, replacing
from askcause.core.words import listed
from askcause.data.writing import table_format
from askcause.report.answer import Answer, check_stored_name
from askcause.report.page import check_page as check_page
from askcause.report.page import write_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Output:
    json: flags.Json = False
    report: Annotated[
        str | None, flag(OUTPUT, "FILE", "Write the answer as one self-contained HTML page.")
    ] = None
    plot: flags.Plot = None
    save: Annotated[str | None, flag(OUTPUT, "FILE", "Store the answer, for askcause.load or predict.")] = (
        None
    )

    def answer(self, work: Callable[[], Answer], inputs: Sequence[PathLike]) -> None:
        """Check the targets, do the work, and deliver its answer."""
        self.check(inputs)
        with working():
            answer = work()
        self.deliver(answer)

    def check(self, inputs: Sequence[PathLike], table: PathLike | None = None) -> None:
        """Refuse now what could not be written later. `table` is a command's own file of rows."""
        check_targets([self.report, self.plot, self.save, table], inputs)
        check_picture(self.plot)
        check_page(self.report)
        if self.save is not None:
            check_stored_name(self.save)
            check_target(self.save, kind="stored answer")
        if table is not None:
            table_format(table)
            check_target(table, kind="table")

    def deliver(self, answer: Answer) -> None:
        # Files come first: a reader such as `head` may close standard output.
        if self.save is not None:
            answer.save(self.save)
            tell(f"Wrote {self.save}")
        if self.report is not None:
            write_page(answer.to_html(), self.report)
            tell(f"Wrote {self.report}")
        if self.plot is not None:
            write_picture(answer.plot(), self.plot)
        print(answer.to_json() if self.json else answer.to_text(warnings=False))
        warn(answer.warnings)


PRINTED = Output()
"""The default of a command's `output`: text, and no file."""


def check_targets(targets: Iterable[PathLike | None], inputs: Sequence[PathLike]) -> None:
    places = [check_target(target, inputs) for target in targets if target is not None]
    for place in places:
        if places.count(place) > 1:
            raise InputError(f"Two outputs would both be written to {place}. Give each a name of its own.")


def check_picture(path: str | None) -> None:
    if path is not None and Path(path).suffix.lower() not in _PICTURE_SUFFIXES:
        raise InputError(
            f"Cannot draw {path}: a picture's name must end in {listed(_PICTURE_SUFFIXES, 'or')}."
        )


def write_picture(figure: "Figure", path: PathLike) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, format=Path(path).suffix[1:].lower())
    tell(f"Wrote {path}")
