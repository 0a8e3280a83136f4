"""What the page says of each column. They are read one by one in the background, so the page never waits."""

import glob
import hashlib
import threading
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl

from askcause.app.keeping import versions_of
from askcause.core.errors import AskcauseError
from askcause.core.words import rounded, shown
from askcause.data import Rows, open_table

_BINS, _MOST_BARS, _MOST_CHOICES = 16, 12, 200


class Reading(msgspec.Struct, frozen=True, omit_defaults=True):
    """The options of `Study` that say how its table is read."""

    counts: str | None = None
    weights: str | None = None
    cluster: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    types: dict[str, str] = {}

    def options(self) -> dict[str, Any]:
        """Those that are set."""
        return dict(msgspec.to_builtins(self))


class Columns:
    """A table that cannot be opened has a `problem` and no columns, so that its options can be mended."""

    def __init__(self, data: Path, reading: Reading, earlier: "Columns | None" = None) -> None:
        self._reading = reading
        self._stopped = False
        self._described: dict[str, dict[str, Any]] = {}
        self.names: tuple[str, ...] = ()
        self.variables: tuple[str, ...] = ()
        self.problem: str | None = None
        self.rows: int | None = None
        self.warnings: list[str] = []
        self._data, self._parts = data, _parts_of(data)
        self._files: tuple[Path, ...] = (data,)
        self._versions = versions_of(*self._files)
        try:
            self.names = open_table(data, None, sheet=reading.sheet, encoding=reading.encoding).names
            self.variables = tuple(n for n in self.names if n not in (reading.counts, reading.weights))
            self._table = open_table(data, self.variables, **reading.options())
        except AskcauseError as error:
            self.problem = str(error)
            return
        self._files, self._versions = self._table.paths, versions_of(*self._table.paths)
        if earlier is not None:
            self._keep_from(earlier)
        threading.Thread(target=self._read, daemon=True).start()

    @property
    def fingerprint(self) -> str:
        """It changes with the files, and with how they are read."""
        return hashlib.sha256(
            msgspec.json.encode([self._versions, self._reading], order="sorted")
        ).hexdigest()

    @property
    def outdated(self) -> bool:
        """Whether another program has saved the table, or added a file to it, since it was read."""
        return versions_of(*self._files) != self._versions or _parts_of(self._data) != self._parts

    @property
    def busy(self) -> bool:
        return not self.problem and (self.rows is None or len(self._described) < len(self.variables))

    def shown(self) -> list[dict[str, Any]]:
        return [{"name": name, **self._described.get(name, {})} for name in self.variables]

    def stop(self) -> None:
        self._stopped = True

    def _keep_from(self, earlier: "Columns") -> None:
        """Correcting one type reads one column again."""
        old, new = earlier._reading, self._reading
        if earlier._versions == self._versions and msgspec.structs.replace(old, types=new.types) == new:
            known = dict(earlier._described)
            self._described = {n: known[n] for n in known if old.types.get(n) == new.types.get(n)}

    def _read(self) -> None:
        try:
            whole = self._table.count([])
        except AskcauseError as error:
            self.problem = str(error)
            return
        self.warnings, self.rows = [notice.message for notice in whole.warnings], whole.total
        for name in self.variables:
            if not self._stopped and name not in self._described:
                self._described[name] = self._describe(name)

    def _describe(self, name: str) -> dict[str, Any]:
        try:
            rows = self._table.count([name])
        except AskcauseError as error:
            return {"problem": str(error)}
        column, blank = rows.columns[name], rows.frame[name].is_null().to_numpy()
        filled = rows.take(~blank)
        return {
            "kind": column.kind,
            "reading": column.reading,
            "blanks": round(float(rows.count[blank].sum())),
            "warnings": [notice.message for notice in rows.warnings if notice.message not in self.warnings],
            "levels": column.levels and [_as_choice(level) for level in column.levels[:_MOST_CHOICES]],
            **(_by_level(filled, name) if column.levels else _by_bin(filled, name)),
        }


def _parts_of(data: Path) -> set[Path]:
    """The files of a folder, or those that a pattern matches."""
    if data.exists():
        return set(data.rglob("*.parquet"))
    return set(map(Path, glob.glob(str(data), recursive=True)))  # noqa: PTH207


def _as_choice(level: object) -> object:
    """A number that JavaScript would round is sent as text, which the library matches as well."""
    is_small = isinstance(level, int | float) and abs(level) < 2**53
    return level if is_small else str(level)


def _by_level(rows: Rows, name: str) -> dict[str, Any]:
    shares = pl.DataFrame({"level": rows.frame[name], "share": rows.count / rows.count.sum()})
    shares = shares.group_by("level").sum().sort(["share", "level"], descending=[True, False])
    bars = shares if shares.height > _MOST_BARS else shares.sort("level")
    return {
        "bars": [(f"{shown(level)}: {share:.1%}", share) for level, share in bars.head(_MOST_BARS).rows()],
        "summary": " · ".join(f"{shown(level)} ({share:.0%})" for level, share in shares.head(3).rows())
        + " · …" * (shares.height > 3),
    }


def _by_bin(rows: Rows, name: str) -> dict[str, Any]:
    values = rows.frame[name]
    numbers = rows.columns[name].encode(values)
    low, high = (
        rounded(end) if isinstance(end, float) else shown(end) for end in (values.min(), values.max())
    )
    bins = np.searchsorted(np.linspace(numbers.min(), numbers.max(), _BINS + 1)[1:-1], numbers, "right")
    shares = np.bincount(bins, rows.count, _BINS) / rows.count.sum()
    return {"bars": [(f"{share:.1%}", float(share)) for share in shares], "summary": f"{low} to {high}"}
