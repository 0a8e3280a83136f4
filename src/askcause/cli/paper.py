"""The command `paper`."""

from typing import Annotated

from askcause.cli.flags import OUTPUT, flag
from askcause.cli.terminal import progress_bar


def paper(
    *, out: Annotated[str, flag(OUTPUT, "DIR", "The folder to write in.")], quick: bool = False
) -> None:
    """Repeat the paper's experiments, and check its claims."""
    from askcause.examples.paper import reproduce

    with progress_bar():
        reproduce(out, quick=quick)
