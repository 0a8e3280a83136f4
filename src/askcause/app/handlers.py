"""One class for each kind of request. All pass the guard, and all work is done on the workbench's thread."""

import asyncio
import json
import logging
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import msgspec
from tornado.http1connection import HTTP1Connection
from tornado.iostream import StreamClosedError
from tornado.web import HTTPError, RequestHandler, stream_request_body

from askcause.app.exports import exported
from askcause.app.guard import HEADERS
from askcause.app.keeping import safe_name, writing_in
from askcause.app.workbench import ACTIONS, Workbench
from askcause.core.errors import AskcauseError

MOST_UPLOADED = 2 * 10**9
_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}

Done = TypeVar("Done")


class Guarded(RequestHandler):
    @property
    def workbench(self) -> Workbench:
        return cast(Workbench, self.settings["workbench"])

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        if not self.settings["guard"].admits(self.request):
            raise HTTPError(403)

    def write_error(self, status_code: int, **_: Any) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        refused = "Open the whole address that `askcause open` printed. It changes at each start."
        self.finish(refused if status_code == 403 else f"{status_code} {self._reason}")

    def on_its_table(self, work: Callable[[], Done]) -> Done:
        self.workbench.turn_to(self.get_query_argument("table", None))
        return work()

    async def in_turn(self, work: Callable[[], Done]) -> Done:
        return await asyncio.get_running_loop().run_in_executor(self.settings["thread"], work)

    async def fetch(self, work: Callable[[], Done]) -> Done:
        return await self.in_turn(lambda: self.on_its_table(work))

    async def reply(self, work: Callable[[], Any]) -> None:
        """The state after the work, with its `result` or its `problem`. A refusal is no failure of HTTP."""

        def done() -> bytes:
            try:
                said = {"result": self.on_its_table(work)}
            except AskcauseError as error:
                said = {"problem": str(error)}
            except Exception as error:
                logging.getLogger(__name__).exception("An action failed.")
                said = {"problem": f"That did not work ({error!r}). The terminal has the details."}
            return msgspec.json.encode(said | {"state": self.workbench.state()})

        self.set_header("Content-Type", "application/json")
        self.write(await self.in_turn(done))

    async def send_file(self, file: Path) -> None:
        self.set_header("Content-Type", _TYPES.get(file.suffix, "application/octet-stream"))
        with file.open("rb") as stream, suppress(StreamClosedError):  # the browser may have moved on
            while chunk := stream.read(2**20):
                self.write(chunk)
                await self.flush()


class Missing(Guarded):
    def prepare(self) -> None:
        super().prepare()
        raise HTTPError(404)


class Static(Guarded):
    async def get(self, name: str) -> None:
        if not (file := _STATIC / (name or "index.html")).is_file():
            raise HTTPError(404)
        await self.send_file(file)


class Action(Guarded):
    async def post(self, name: str) -> None:
        if name not in ACTIONS:
            raise HTTPError(404)
        await self.reply(lambda: ACTIONS[name](self.workbench, **json.loads(self.request.body)))


class Export(Guarded):
    async def get(self, suffix: str) -> None:
        try:
            self.write(await self.fetch(lambda: exported(self.workbench.project, suffix)))
            self.set_header("Content-Type", "application/octet-stream")
        except AskcauseError as error:
            self.write({"problem": str(error)})


class AnswerFile(Guarded):
    async def get(self, key: str, name: str) -> None:
        if (file := await self.fetch(lambda: self.workbench.answer_file(key, name))) is None:
            raise HTTPError(404)
        await self.send_file(file)


@stream_request_body
class Upload(Guarded):
    """The body goes straight to a file in the workbench's folder, which is removed unless it is taken."""

    def initialize(self) -> None:
        self._cleanup = ExitStack()
        self._stream: IO[bytes] | None = None
        self._failure: AskcauseError | None = None

    def prepare(self) -> None:
        super().prepare()
        cast(HTTP1Connection, self.request.connection).set_max_body_size(MOST_UPLOADED)

    def data_received(self, chunk: bytes) -> None:
        try:
            if self._failure is None:
                self._write(chunk)
        except AskcauseError as error:
            self._failure = error

    async def post(self, what: str) -> None:
        def take() -> str | None:
            if self._failure is not None:
                raise self._failure
            stream = self._write(b"")
            stream.close()
            file = Path(stream.name)
            try:
                return self.workbench.receive(what, file)
            except AskcauseError as error:  # the user knows the file by its name, not by this copy's path
                raise AskcauseError(str(error).replace(str(file), file.name)) from error

        await self.reply(take)

    def on_finish(self) -> None:
        self._cleanup.close()

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self._cleanup.close()

    def _write(self, chunk: bytes) -> IO[bytes]:
        with writing_in(self.workbench.root):
            if self._stream is None:
                folder = tempfile.TemporaryDirectory(dir=self.workbench.root, prefix=".")
                file = Path(
                    self._cleanup.enter_context(folder), safe_name(self.get_query_argument("name", ""))
                )
                self._stream = self._cleanup.enter_context(file.open("wb", buffering=0))
            self._stream.write(chunk)
        return self._stream
