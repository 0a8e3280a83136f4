"""The workbench's own files: written whole or not at all, under names that any system accepts."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from askcause.core.errors import InputError

Record = TypeVar("Record")


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Make the folder, and turn a full or read-only disk into a message."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(
            f"Cannot keep your work in {folder}: {error.strerror or error}. Make room there, or start the "
            "workbench with another --folder."
        ) from error


def keep(path: Path, content: bytes) -> None:
    """Once this returns, not even a power cut loses the content."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with writing_in(path.parent):
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def keep_record(path: Path, record: msgspec.Struct) -> None:
    keep(path, msgspec.json.encode(record))


def read_record(path: Path, kind: type[Record]) -> Record | None:
    """None where it is missing or damaged."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError):
        return None


def versions_of(*files: Path) -> list[tuple[int, int]]:
    """Something that changes when one of the files is saved or removed."""
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]


def safe_name(name: str) -> str:
    """A name for a file that can lead to no other folder. It keeps the end, which tells the format."""
    return re.sub(r"[^\w.() -]", "_", name)[-60:].strip(". ") or "file"
