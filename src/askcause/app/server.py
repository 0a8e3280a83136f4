"""The workbench over HTTP, on loopback only."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from askcause.app import handlers
from askcause.app.guard import LOOPBACK, Guard
from askcause.app.workbench import Workbench
from askcause.core.errors import InputError

_ROUTES = {
    r"/(|[\w-]+\.\w+)": handlers.Static,
    r"/do/(\w+)": handlers.Action,
    r"/upload/(table|graph|model)": handlers.Upload,
    r"/export/graph\.(png|svg|dot|txt)": handlers.Export,
    r"/export/report\.(html)": handlers.Export,
    r"/answers/([\w-]+)/([\w.]+)": handlers.AnswerFile,
}


def serve(workbench: Workbench, port: int, announce: Callable[[str], None]) -> None:
    """Run until Ctrl-C. `announce` is given the page's address once it can be opened."""
    asyncio.run(_serve(workbench, port, announce))


async def _serve(workbench: Workbench, port: int, announce: Callable[[str], None]) -> None:
    if not 0 <= port < 2**16:
        raise InputError(f"There is no port {port}. Give one from 1024 to 65535, or leave --port out.")
    try:
        sockets = bind_sockets(port, LOOPBACK)
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {error.strerror}. Leave --port out for any free one."
        ) from error
    guard = Guard(sockets[0].getsockname()[1])
    logging.getLogger("tornado.access").disabled = True
    with ThreadPoolExecutor(1) as thread:
        application = Application(
            [(f"/[^/]+{path}", handler) for path, handler in _ROUTES.items()],
            default_handler_class=handlers.Missing,
            guard=guard,
            workbench=workbench,
            thread=thread,
        )
        HTTPServer(application).add_sockets(sockets)
        announce(guard.address)
        await asyncio.Event().wait()
