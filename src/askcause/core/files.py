"""Bytes to text; and writing a file whole or not at all, never over an input or a file of another kind."""

import fnmatch
import glob
import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, TypeAlias

from askcause.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
FileKind: TypeAlias = Literal["table", "graph", "stored answer", "page", "picture"]

# With cp1250 or cp1254 among these, Western text is misread, so those two must be named.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp932", "gb18030", "cp949"),
)
_PHRASE_BEYOND_ASCII = re.compile(rb"(?<![ @-~])[ @-~]*+[\x80-\xff][ @-\xff]*")
_MOST_PHRASES = 20_000

_SIGNATURES: dict[FileKind, bytes] = {
    "stored answer": rb"(?s)PK\x03\x04.{26}askcause\.json",
    "graph": rb"(?:\xef\xbb\xbf)?(?:\s|(?:#|//).*\n)*+"
    rb"(?:(?:strict )?(?:(?:di)?graph|dag|c?pdag|mag|pag|stages)\b[^{\n]*\{"
    rb"|(?!#|//)(?:(?=.*(?:->|<-|\[latent)|#|//).*\s*+)++\Z)",
}
_SUFFIXES: dict[FileKind, tuple[str, ...]] = {
    "stored answer": (".askcause",),
    "graph": (".dot", ".gv", ".dagitty", ".dag"),
    "table": (".csv", ".tsv", ".parquet", ".gz"),
    "page": (".html", ".htm"),
    "picture": (".png", ".svg", ".pdf"),
}


def encoding_of(content: bytes) -> str:
    """The likeliest encoding.

    chardet knows prose, and scores only a file's start. A table's digits and repeats mislead it (`café` and
    `£` pass for Cyrillic), so it is shown once each the phrases that are not ASCII.
    """
    if content.isascii() and b"\0" not in content[:1000]:
        return "utf-8"
    import chardet

    if b"\0" not in content[:1000]:  # UTF-16 cannot be cut up byte by byte
        phrases = itertools.islice(_PHRASE_BEYOND_ASCII.finditer(content), _MOST_PHRASES)
        content = b" ".join(dict.fromkeys(phrase[0] for phrase in phrases))
    found = chardet.detect(content, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"  # it names none for what is not text, which then fails to decode


def decoded(content: bytes, encoding: str | None = None, label: str = "The file") -> str:
    """The text, without a byte order mark. `label` names the file in an error."""
    name = encoding or encoding_of(content)
    try:
        text = content.decode(name).removeprefix("\ufeff")
    except UnicodeError:
        text = None
    except (LookupError, TypeError, ValueError):
        raise InputError(f"There is no encoding {encoding!r}. Name one such as 'cp1250'.") from None
    if text is None or re.search("[\x01-\x06]", text[:200]):
        raise InputError(
            f"{label} is not text in {encoding or 'a known encoding'}. Save it as text in UTF-8, or name the "
            "encoding that it has, as in encoding='cp1250' (--encoding)."
        )
    return text


def check_target(path: PathLike, inputs: Iterable[PathLike] = (), kind: FileKind | None = None) -> Path:
    """The place to write a file of this `kind`, refused now if writing there would fail or do harm.

    `inputs` are files, folders of parts, or patterns.
    """
    with _failure_explained(path):
        target = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (the method can raise)
        with suppress(FileNotFoundError):
            target.stat()  # raises for a loop of links, or too long a name
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is not an ordinary file. Give a file's name.")
        for source in inputs:
            _refuse_input(path, target, os.path.expanduser(source))  # noqa: PTH111
        if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
            raise InputError(f"Cannot write {path}: it or its folder is read-only. Choose another place.")
        if kind and target.exists() and target.stat().st_size and _kind_of(target) != kind:
            raise InputError(
                f"{path} already exists and is not a {kind}, so writing there would destroy something else. "
                "Choose another name, or remove that file."
            )
    return target


@contextmanager
def replacing(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a draft's path; the draft takes the place of `path` only if the block ends well."""
    target = check_target(path, inputs)
    with (
        _failure_explained(path),
        tempfile.TemporaryDirectory(dir=target.parent, prefix=".askcause-") as folder,
    ):
        draft = Path(folder, target.name)
        yield draft
        if target.exists():
            check_target(path, kind=_kind_of(draft))
            with suppress(PermissionError, AttributeError):  # a foreign group; Windows
                os.chown(draft, -1, target.stat().st_gid)
            shutil.copymode(target, draft)
        draft.replace(target)


def _refuse_input(path: PathLike, target: Path, source: str) -> None:
    """Refuse a target that `source` names, or would name the next time that it is read."""
    literal = os.path.lexists(source)
    named = [Path(source)] if literal else _matches(source)
    if target.exists() and any(found.exists() and target.samefile(found) for found in named):
        raise InputError(f"{path} is an input, and writing there would destroy it. Choose another name.")
    is_table = target.suffix.lower() in _SUFFIXES["table"]
    joins = is_table and any(Path(os.path.realpath(found)) in target.parents for found in named)
    folders, name = (source, "*") if source.endswith("**") else os.path.split(source)
    if not literal and fnmatch.fnmatch(target.name, name):
        joins |= any(target.parent.samefile(folder) for folder in _matches(f"{folders or '.'}/"))
    if joins:
        raise InputError(
            f"{path} would be read as part of the input {source}, and spoil it. Write it somewhere else."
        )


def _matches(pattern: str) -> list[Path]:
    return [Path(match) for match in glob.glob(pattern, recursive=True)]  # noqa: PTH207 (it may be absolute)


def _kind_of(file: Path) -> FileKind | None:
    """A graph or a stored answer may go by any name. Other kinds go by their suffix."""
    with file.open("rb") as stream:
        head = stream.read(2**16)
    by_content = (kind for kind, signature in _SIGNATURES.items() if re.match(signature, head))
    by_name = (kind for kind, suffixes in _SUFFIXES.items() if file.suffix.lower() in suffixes)
    return next(itertools.chain(by_content, by_name), None)


@contextmanager
def _failure_explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {str(path)[:200]}: {error.strerror or error}.") from error
