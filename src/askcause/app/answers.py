"""The list of answers. Each has a folder, and what is in that folder says how far it got."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from askcause.app import records
from askcause.app.forms import name_of
from askcause.app.job import Job
from askcause.app.keeping import keep, keep_record, read_record, writing_in
from askcause.app.records import Asked, Outcome
from askcause.core.errors import InputError
from askcause.core.values import names_in
from askcause.core.words import listed

DOWNLOADS = (records.PAGE, records.NUMBERS, records.SCORES, records.STORED)


class Answers:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._jobs: dict[str, Job] = {}
        self._asked = {
            file.parent.name: asked
            for file in sorted(folder.glob(f"*/{records.ASKED}"))
            if (asked := read_record(file, Asked))
        }

    @property
    def busy(self) -> bool:
        return any(job.running for job in self._jobs.values())

    def ask(self, asked: Asked, graph: str) -> str:
        """Start the work, and give the key of its answer."""
        numbers = [entry.name.partition("-")[0] for entry in self.folder.glob("*-*")]
        key = f"{max(map(int, filter(str.isdecimal, numbers)), default=0) + 1:04}-{asked.title}"
        keep(self.folder / key / records.GRAPH, graph.encode())
        keep_record(self.folder / key / records.ASKED, asked)
        self._asked[key], self._jobs[key] = asked, Job(self.folder / key)
        return key

    def asked(self, key: str) -> Asked:
        if key not in self._asked:
            raise InputError("That answer has been deleted.")
        return self._asked[key]

    def file(self, key: str, name: str) -> Path | None:
        path = self.folder / key / name
        return path if key in self._asked and name in DOWNLOADS and path.is_file() else None

    def stored(self, left_out: Collection[str]) -> list[Path]:
        """The files of the finished answers, in the order asked."""
        files = [
            file for key in self._asked if key not in left_out and (file := self.file(key, records.STORED))
        ]
        if not files:
            raise InputError("A report needs at least one answer. Tick one.")
        return files

    def cancel(self, key: str) -> None:
        if key in self._jobs:
            self._jobs[key].cancel()

    def delete(self, key: str) -> None:
        self.asked(key)
        self.cancel(key)
        with writing_in(self.folder), suppress(FileNotFoundError):
            shutil.rmtree(self.folder / key)
        del self._asked[key]

    def close(self) -> None:
        for job in reversed(self._jobs.values()):
            job.cancel()

    def shown(self, graph: str, table: str) -> list[dict[str, Any]]:
        """The latest first, each set against the fingerprints of today's graph and table."""
        return [
            self._shown(key, asked)
            | {"earlier_graph": asked.graph != graph, "earlier_table": asked.table != table}
            for key, asked in reversed(self._asked.items())
        ]

    def _shown(self, key: str, asked: Asked) -> dict[str, Any]:
        job = self._jobs.get(key)
        progress = job.progress if job and job.running else None  # before the files, which it may yet write
        outcome = read_record(self.folder / key / records.OUTCOME, Outcome) or Outcome()
        changed = asked.values.get("treatment") or asked.values.get("changes")
        treatments, on = listed(names_in(changed)), asked.values.get("on")
        return {
            "key": key,
            "title": asked.title,
            "name": name_of(asked.title),
            "subject": " → ".join(filter(None, [treatments, on])),
            "values": asked.values,
            "time": asked.time,
            "progress": progress,
            "files": [name for name in DOWNLOADS if self.file(key, name)],
            **msgspec.structs.asdict(outcome),
        }
