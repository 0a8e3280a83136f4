"""The command `report`."""

import warnings
from typing import Annotated

from cyclopts import Parameter

from askcause.cli import flags
from askcause.cli.flags import OUTPUT, flag
from askcause.cli.output import check_targets
from askcause.cli.terminal import tell, working
from askcause.questions.stored import load
from askcause.report import collection
from askcause.report.page import check_page, names_of, write_page


def report(
    stored: Annotated[list[str], Parameter(help="Answers that --save stored, in the order to show them.")],
    /,
    *,
    out: Annotated[str, flag(OUTPUT, "PAGE", "The page to write, as .html.")],
    title: Annotated[str | None, flag(OUTPUT, "TEXT", "The page's heading.")] = None,
    labels: Annotated[
        list[str] | None, flag(OUTPUT, "NAME=WORDS", "The words to show for a column.", several=True)
    ] = None,
) -> None:
    """Put stored answers on one page that opens with what to do and how sure it is."""
    check_page(out)
    check_targets([out], stored)
    with working():
        answers = list(map(load, stored))
        names = {name for answer in answers for name in names_of(answer._result)}
        with warnings.catch_warnings(record=True) as doubts:
            made = collection.report(answers, title=title, labels=flags.pairs("--labels", labels, names))
        page = made.to_html()
    write_page(page, out)
    for doubt in doubts:
        tell(f"Warning: {doubt.message}")
    tell(f"Wrote {out}")
