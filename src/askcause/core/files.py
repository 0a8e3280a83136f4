"""What every reader of a file shares; and writing one whole or not at all, and never over an input."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from askcause.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decoded(content: bytes) -> str | None:
    """The text, in the first encoding that fits: the library's own ranking garbles some UTF-8."""
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    first = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    return None if first is None else str(first)


def check_target(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """The place to write, refused now if writing there would fail or destroy an input."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file. Give a file's name.")
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input, and writing there would destroy it. Choose another name.")
    return target


@contextmanager
def replacing(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a draft's path; the draft takes the place of `path` only if the block ends well."""
    try:
        target = check_target(path, inputs)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".askcause-") as folder:
            draft = Path(folder, target.name)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
