"""One question's process, seen from the server: its progress, and how to stop it."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from askcause.app.keeping import keep_record, read_record
from askcause.app.records import OUTCOME, Outcome

_LOG = "log.txt"
# One question already uses every core, so the others wait.
_TURN = threading.Lock()


class Job:
    """`progress` is what is being done, and how many of its steps are done out of how many."""

    def __init__(self, folder: Path) -> None:
        self.progress: tuple[str, int, int] = ("Waiting for the question before it", 0, 1)
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None
        self._changing = threading.Lock()
        self._over = False
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def running(self) -> bool:
        return not self._over

    def cancel(self) -> None:
        with self._changing:
            self._over = True
            if self._process is not None:
                self._process.kill()
                self._process.wait()

    def _run(self) -> None:
        with _TURN:
            try:
                if (process := self._start()) and self._follow(process) and not self._over:
                    self._note_crash()
            finally:
                self._over = True

    def _start(self) -> subprocess.Popen[bytes] | None:
        with self._changing:
            if not self._over:
                self.progress = ("Starting", 0, 1)
                # -P: a file such as random.py in the user's folder must not be imported.
                command = [sys.executable, "-P", "-m", "askcause.app.worker", str(self._folder)]
                with (self._folder / _LOG).open("wb") as log:
                    self._process = subprocess.Popen(
                        command,
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        stderr=log,
                        start_new_session=True,
                    )
            return self._process

    def _follow(self, process: subprocess.Popen[bytes]) -> int:
        """Its exit status, once it has ended."""
        with process:
            for line in process.stdout or ():
                with suppress(ValueError, TypeError):  # a library may print lines of its own
                    label, done, steps = json.loads(line)
                    self.progress = (label, done, steps)
            return process.wait()

    def _note_crash(self) -> None:
        """A finding stands, if it was only the scoring of rows that failed."""
        outcome = read_record(self._folder / OUTCOME, Outcome) or Outcome()
        problem = f"The work ended unexpectedly, perhaps for want of memory. See {self._folder / _LOG}."
        keep_record(self._folder / OUTCOME, replace(outcome, problem=outcome.problem or problem))
