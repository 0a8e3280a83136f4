"""The command `discover`."""

from typing import Annotated

import askcause as ac
from askcause.cli import flags
from askcause.cli.flags import OUTPUT, flag
from askcause.cli.output import check_targets
from askcause.cli.source import files_named
from askcause.cli.terminal import tell, warn, working


def discover(
    data: str,
    /,
    *,
    out: Annotated[str, flag(OUTPUT, "FILE", "The graph file to write.")],
    seed: flags.Seed = 0,
) -> None:
    """Suggest a partly directed graph from a table."""
    check_targets([out], files_named(data))
    with working():
        graph = ac.discover(data, seed=seed)
    graph.save(out)
    tell(f"Wrote {out}")
    warn(graph.warnings)
