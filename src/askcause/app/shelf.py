"""The workbench's folder, which has a folder for each table that was opened."""

import filecmp
import itertools
from collections.abc import Iterator
from pathlib import Path

from askcause.app.keeping import read_record, safe_name, writing_in
from askcause.app.project import RECORD, Kept


class Shelf:
    def __init__(self, root: Path) -> None:
        self.root = root

    def tables(self) -> dict[Path, str]:
        """Each folder with the path of its table, the one last worked on first."""
        records = sorted(self.root.glob(f"*/{RECORD}"), key=lambda file: -file.stat().st_mtime_ns)
        return {file.parent: kept.data for file in records if (kept := read_record(file, Kept))}

    def place_of(self, data: Path) -> tuple[Path, str]:
        """The folder for a table that stays where it is, and the path to keep for it."""
        tables, path = self.tables(), self._path(data)
        known = (folder for folder in tables if tables[folder] == path)
        free = (folder for folder in self._folders(data.name) if not read_record(folder / RECORD, Kept))
        return next(itertools.chain(known, free)), path

    def take_in(self, file: Path) -> tuple[Path, str]:
        """The same for a file that came through the page. One that was opened before finds its work again."""
        for folder, path in self.tables().items():
            known = self.root.parent / path
            if safe_name(known.name) == file.name and known.is_file() and filecmp.cmp(known, file, False):
                return folder, path
        folder = next(folder for folder in self._folders(file.name) if not folder.exists())
        with writing_in(folder / "table"):
            return folder, self._path(file.replace(folder / "table" / file.name))

    def _folders(self, name: str) -> Iterator[Path]:
        stem = safe_name(name.partition(".")[0])
        return (self.root / (f"{stem}-{n}" if n > 1 else stem) for n in itertools.count(1))

    def _path(self, data: Path) -> str:
        """Relative where it can be, so that a table and its work can be moved together."""
        return str(data.relative_to(self.root.parent) if data.is_relative_to(self.root.parent) else data)
