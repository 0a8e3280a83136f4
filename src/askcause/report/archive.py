"""The zip archive that holds a stored answer, with a checksum for each member."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec
import polars as pl

from askcause.core.errors import AskcauseError, InputError
from askcause.core.files import PathLike, replacing

FORMAT = 2
MOST_BYTES = 1_000_000_000

_MANIFEST = "askcause.json"
_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException, msgspec.MsgspecError),
)


def write_archive(members: Mapping[str, bytes], path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    manifest = {"format": FORMAT, "sha256": {name: _digest(content) for name, content in members.items()}}
    with replacing(path, inputs) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in {_MANIFEST: json.dumps(manifest, indent=1).encode(), **members}.items():
            # A ZipInfo has a fixed date, so that one answer always makes the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


@contextmanager
def opened(path: PathLike) -> Iterator[tuple[int, dict[str, bytes]]]:
    """The file's format and its members. What goes wrong while the block parses them counts as damage."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"There is no file {str(path)!r}. Check the name and the folder.")
    try:
        yield _checked_members(file)
    except PermissionError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except AskcauseError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise InputError(
            f"{path} is damaged, or is not an answer that askcause saved ({str(error)[:200]}). "
            "Copy it again, or ask the question again and save the answer."
        ) from error


def _checked_members(file: Path) -> tuple[int, dict[str, bytes]]:
    """Nothing is parsed before its checksum is right."""
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise ValueError(f"it would unpack to more than {MOST_BYTES:,} bytes")
        manifest = json.loads(_unpacked(archive, _MANIFEST))
        if manifest["format"] > FORMAT:
            raise InputError(
                f"{file} is in format {manifest['format']}, and this askcause reads up to format {FORMAT}. "
                "Upgrade askcause to open it."
            )
        members = {name: _unpacked(archive, name) for name in manifest["sha256"]}
    for name, content in members.items():
        if _digest(content) != manifest["sha256"][name]:
            raise ValueError(f"{name} has changed since it was saved")
    return manifest["format"], members


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the member's stated size, whatever it really holds."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is compressed in an unknown way")
    with archive.open(member) as content:
        return content.read(member.file_size)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
