"""The command `demo`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import OUTPUT, flag
from askcause.cli.output import check_page, check_targets
from askcause.cli.terminal import tell, working
from askcause.core.files import replacing
from askcause.examples.demo import Demo


def demo(
    *,
    report: Annotated[str, flag(OUTPUT, "FILE", "Where to write the audit's page.")] = "askcause-demo.html",
    json: flags.Json = False,
) -> None:
    """See in seconds why the columns that a model sees decide its answer."""
    check_page(report)
    check_targets([report], [])
    with working():
        shown = Demo.run()
        page = shown.audit.to_html()
    with replacing(report) as draft:
        draft.write_text(page, encoding="utf-8")
    print(shown.to_json() if json else shown.to_text(), flush=True)
    tell(
        f"\nWrote {report}: open it in a browser for the pictures. For a table of your own:\n"
        "  askcause audit TABLE.csv --graph GRAPH.dot --on OUTCOME --report audit.html"
    )
