"""The bytes and the text of a graph or network file."""

import gzip
import zlib
from pathlib import Path

from askcause.core.errors import InputError
from askcause.core.files import PathLike, decoded, encoding_of
from askcause.core.words import suggestion

PICKLE_SUFFIXES = (".pkl", ".pickle", ".joblib")


def suffix_of(path: PathLike) -> str:
    """The suffix that names the format: `.bif` for `Munin.BIF.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_bytes(path: PathLike, most: int) -> bytes:
    """The file's content, unzipped if its name ends in `.gz`."""
    if suffix_of(path) in PICKLE_SUFFIXES:
        raise InputError(
            f"{path} is a pickle, and opening one can run any code. If you trust it, load it in Python and "
            "save the graph as DOT, or the network as BIF."
        )
    try:
        file = Path(path).expanduser()
        if not file.exists():
            near = suggestion(file.name, sorted(other.name for other in file.parent.glob("*")))
            raise InputError(f"There is no file {path}.{near or ' Check its name and its folder.'}")
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            content = stream.read(most + 1)
    except (OSError, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if len(content) > most:
        raise InputError(
            f"{path} holds more than {most / 1e6:.0f} MB, the limit for such a file. Is it the right one?"
        )
    return content


def read_text(path: PathLike, most: int, encoding: str | None = None) -> str:
    """A study has one `encoding` for its table and its graph, so a graph in Unicode is read as that."""
    content = read_bytes(path, most)
    is_unicode = encoding is not None and encoding_of(content).startswith("utf")
    return decoded(content, None if is_unicode else encoding, str(path))
