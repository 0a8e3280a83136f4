"""The command `open`."""

import contextlib
import threading
import webbrowser
from typing import Annotated

from cyclopts import Parameter

from askcause.cli import flags
from askcause.cli.terminal import tell
from askcause.core.errors import InputError
from askcause.core.extras import optional


def open(
    data: Annotated[str | None, Parameter(help="A table. Without one, choose it on the page.")] = None,
    /,
    *,
    graph: Annotated[str | None, Parameter(help=flags.GRAPH_HELP)] = None,
    folder: Annotated[
        str | None, Parameter(help="Where the work is kept; by default askcause-workbench, beside the table.")
    ] = None,
    port: Annotated[int, Parameter(help="By default any free one.", show_default=False)] = 0,
    no_browser: Annotated[bool, Parameter(help="Only print the address.", show_default=False)] = False,
) -> None:
    """Draw the graph and ask questions in your browser. Nothing leaves this computer.

    Example: askcause open customers.csv
    """
    optional("tornado", "app")
    from askcause.app.server import serve
    from askcause.app.workbench import Workbench

    if graph is not None and data is None:
        raise InputError("--graph belongs to a table. Name that too, as in `askcause open table.csv ...`.")
    workbench = Workbench.start(data, graph, folder)

    def announce(address: str) -> None:
        print(address, flush=True)
        tell(f"The workbench is at that address, and keeps your work in {workbench.root}. Ctrl-C stops it.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with contextlib.closing(workbench), contextlib.suppress(KeyboardInterrupt):
        serve(workbench, port, announce)
