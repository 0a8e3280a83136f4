"""Delimited text. A regular file is streamed by polars; any other is parsed line by line, in memory."""

import codecs
import csv
import gzip
import io
import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from askcause.core.errors import InputError
from askcause.core.files import decoded, encoding_of
from askcause.core.notices import Notice
from askcause.core.words import counted
from askcause.data import layout
from askcause.data.numbers import decimal_mark
from askcause.data.reading import Reading
from askcause.data.source import Source, by_position

_SEPARATORS = ",;\t|"
_LIKE_ZLIB = (b"x^", b"x\xda")  # polars would try to unzip a file that starts so
_QUOTED_AS_R_DOES = re.compile(r'".*\n"')
_HEAD_BYTES = 2**17
_HEAD_ROWS = 200
_BLOCK_BYTES = 2**22
_BATCH_ROWS = 20_000


class DelimitedSource(Source):
    holds_only_text = True

    def __init__(self, path: Path, wanted: Collection[str], encoding: str | None) -> None:
        self.paths, self.label = (path,), path.name
        self._given = self._encoding = encoding
        with self._open() as file:
            head = b"".join(file.readlines(_HEAD_BYTES))
            if b"\0" in head:
                head += file.read(-len(head) % 4)  # the rest of a line break in UTF-16 or UTF-32
        text = self._decode(head)
        if not text.strip():
            raise InputError(f"{self.label} is empty. Give a table with a header and rows.")
        self._separator = _separator(text, wanted)
        ends, rows = _head(text, self._separator)
        position = layout.find_header(rows, wanted)
        self.header, self._header_end = tuple(rows[position]), ends[position]
        self._notices: list[Notice] = []
        if _has_row_names(text, rows[position:], self._separator):
            if not _QUOTED_AS_R_DOES.match(text):
                self._notices.append(layout.unnamed_first_column(self.label))
            rows[position].insert(0, "")
            self.header = ("", *self.header)
        self._usual_width = layout.usual_width(rows[position + 1 :])
        self.decimal = decimal_mark(
            layout.cells_beneath(rows, position, wanted), doubted=self._separator == ";"
        )

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        return by_position(self._body[0], positions)

    def reading(self, position: int) -> Reading:
        reading = super().reading(position)
        if not self._in_utf8:
            reading.remarks.append(f"from text in {self._encoding}")
        return reading

    def warnings(self) -> tuple[Notice, ...]:
        return (*self._notices, *self._body[1])

    def _open(self) -> io.BufferedIOBase:
        [path] = self.paths
        with path.open("rb") as file:
            zipped = file.read(2) == b"\x1f\x8b"
        return gzip.open(path) if zipped else path.open("rb")

    def _decode(self, data: bytes) -> str:
        if self._given is None:
            self._encoding = encoding_of(data)
        return decoded(data, self._encoding, self.label).replace("\0", "")

    @property
    def _in_utf8(self) -> bool:
        """As far as the file has been read."""
        return codecs.lookup(self._encoding or "utf-8").name in ("utf-8", "utf-8-sig")

    @cached_property
    def _body(self) -> tuple[pl.LazyFrame, list[Notice]]:
        schema = {str(position): pl.String for position in range(len(self.header))}
        if self._in_utf8 and self._is_regular():
            return pl.scan_csv(
                self.paths[0],
                has_header=False,
                skip_lines=self._header_end,
                separator=self._separator,
                schema=schema,
                glob=False,
            ), []
        notes: list[str] = []
        rows = self._rows(notes)
        batches = [pl.DataFrame(schema=schema)]
        while batch := list(itertools.islice(rows, _BATCH_ROWS)):
            batches.append(pl.DataFrame(dict(zip(schema, zip(*batch, strict=True), strict=True)), schema))
        cells, notices = layout.records(pl.concat(batches), self.header, self.label)
        if notes:
            notices.append(layout.left_out(len(notes), notes[0], self.label))
        return cells.lazy().select(pl.all().replace("", None)), notices

    def _is_regular(self) -> bool:
        """Whether every line is one whole record. polars would read a short or long line without a word."""
        last = b""
        with self._open() as file:
            above = [file.readline() for _ in range(self._header_end)]
            if (
                self._separator == " "
                or above[0].startswith(_LIKE_ZLIB)
                or any(b"\r" in line.rstrip() for line in above)
            ):
                return False
            while block := file.read(_BLOCK_BYTES) + file.readline():
                last = block if block.endswith(b"\n") else block + b"\n"
                if not _regular(last, self._separator.encode(), len(self.header), above[-1]):
                    return False
        line = last[last.rfind(b"\n", 0, -1) + 1 :].decode()
        return bool(line) and not layout.is_footer(_head(line, self._separator)[1][0])

    def _rows(self, notes: list[str]) -> Iterator[list[str]]:
        """The rows beneath the header, each as wide as it. Remarks among them go to `notes`."""
        with self._open() as file:
            lines = _lines(self._decode(file.read()), self._separator)
        body = itertools.islice(lines, self._header_end, None)
        reader = csv.reader(body, delimiter=self._separator, skipinitialspace=True, strict=True)
        width, start = len(self.header), self._header_end + 1
        named = max((position + 1 for position, name in enumerate(self.header) if name.strip()), default=0)
        try:
            for cells in reader:
                if len(cells) == width:
                    yield cells
                elif named <= len(cells) <= max(width, self._usual_width) and not layout.filled(
                    cells[width:]
                ):
                    yield (cells + [""] * width)[:width]  # a separator closes each line, or the header alone
                elif layout.is_note(cells):
                    notes.append(cells[0])
                elif layout.filled(cells):
                    raise self._ragged(start, cells)
                start = self._header_end + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"Line {start:,} of {self.label} has a quotation mark that does not close at the end of "
                f'its cell, so rows would run together. Close it, and write a mark inside a cell twice ("").'
            ) from error

    def _ragged(self, line: int, cells: list[str]) -> InputError:
        fix = (
            f"Put quotes around any cell that holds {self._separator!r}"
            if len(cells) > len(self.header)
            else f"Give the line all its cells, with a {self._separator!r} for each empty one"
        )
        return InputError(
            f"Line {line:,} of {self.label} has {counted(len(cells), 'cell')} and the header has "
            f"{len(self.header)}, so values could land in the wrong column: "
            f"{self._separator.join(cells)[:80]!r}. {fix}, or remove the line."
        )


def _lines(text: str, separator: str) -> Iterator[str]:
    """Lines with any ending, less the padding after a closing quote, which the parser would refuse."""
    csv.field_size_limit(2**31 - 1)  # a column that nothing names may hold whole documents
    return io.StringIO(re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text), newline=None)


def _head(text: str, separator: str) -> tuple[list[int], list[list[str]]]:
    """The line on which each of the first rows ends, and the rows."""
    reader = csv.reader(_lines(text, separator), delimiter=separator, skipinitialspace=True)
    rows = [(reader.line_num, row) for row in itertools.islice(reader, _HEAD_ROWS)]
    return [end for end, _ in rows], [row for _, row in rows]


def _separator(text: str, wanted: Collection[str]) -> str:
    """Spaces, as R writes, separate only a header of quoted names or one in which nothing else does."""
    fits = {separator: _fit(_head(text, separator)[1], wanted) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    found, splits, *_ = fits[best]
    if re.match(r'"[^"\n]*"( "[^"\n]*")+\r?\n', text) or (
        not splits and _fit(_head(text, " ")[1], wanted)[0] > max(found, 1)
    ):
        return " "
    return best


def _has_row_names(text: str, rows: list[list[str]], separator: str) -> bool:
    """Whether each row opens with a name of its own that has no header, as R writes them.

    Among bare commas, the extra cell could as well be the decimals of a number.
    """
    header, records = rows[0], [row for row in rows[1:] if row]
    return (
        all(len(row) == len(header) + 1 for row in records)
        and any(row[-1].strip() for row in records)
        and len({row[0] for row in records}) == len(records)
        and (separator != "," or _QUOTED_AS_R_DOES.match(text) is not None)
    )


def _fit(rows: list[list[str]], wanted: Collection[str]) -> tuple[int, bool, int, int]:
    """How well a separator did: the names that it yields, then how evenly it splits the rows."""
    width = layout.usual_width(rows)
    found = layout.names_found(rows[layout.find_header(rows, wanted)], wanted)
    return found, width > 1, sum(len(row) == width for row in rows), width


def _regular(block: bytes, separator: bytes, width: int, header: bytes) -> bool:
    """Whether whole lines are UTF-8 records of `width` cells: none blank, wrapped or the header again."""
    try:
        block.decode()
    except UnicodeDecodeError:
        return False
    marks = block.translate(None, bytes(set(range(256)) - set(b'"\r\n\0' + separator)))
    if b'"' in marks:
        if re.search(
            rb'"(?:(?<=[^%s\n"]")[^%s\r\n"]|(?<=[%s\n] ")|(?<=  ")| +[%s\r\n])' % ((separator,) * 4), block
        ):
            return False  # a quote in the middle of a cell, or with padding outside it
        marks = re.sub(rb'"[^"\n]*"', b"", marks.replace(b'""', b""))
    record = separator * (width - 1) + (b"\r\n" if header.endswith(b"\r\n") else b"\n")
    if marks != record * (len(marks) // len(record)):
        return False
    unwanted = rb'\n(?:[-=%s" \t\r]*\n|(?:\xef\xbb\xbf)?%s)' % (
        separator,
        re.escape(header.removeprefix(codecs.BOM_UTF8)),
    )
    return not re.search(unwanted, b"\n" + block)
