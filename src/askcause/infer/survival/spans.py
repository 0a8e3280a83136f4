"""How long each row was followed, and how that ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask, Value
from askcause.core.notices import Notice
from askcause.core.time_to import TimeTo, time_columns
from askcause.core.values import as_number, find_value
from askcause.core.words import counted, listed, rounded, shown
from askcause.data.columns import Column
from askcause.data.rows import Rows


@dataclass(frozen=True, eq=False)
class Spans:
    """A row that had neither the `event` nor a `competing` one was censored.

    A row that does not say whether it ended is censored before the start, at a `duration` of minus infinity.
    """

    on: TimeTo
    duration: Floats
    event: Mask
    competing: Mask

    @property
    def seen_outcome(self) -> Floats:
        """The outcome if no row had an event after it was last seen. It serves checks, and no estimate."""
        happened = self.event & (self.duration <= self.on.horizon)
        return (
            happened.astype(float)
            if self.on.measure == "risk"
            else np.where(happened, self.duration, self.on.horizon)
        )


class SpanReader:
    """The meaning of the outcome's columns. It is settled on the whole table, whichever rows are asked about.

    Attributes:
        event: The value whose probability is meant, or None where the measure is a time.
        columns: The table's columns, whose readings now say how blanks were taken.
    """

    def __init__(self, rows: Rows, on: TimeTo, event: Value | None) -> None:
        self.on, self._times = on, [rows.columns[name] for name in time_columns(on)]
        _check_kinds(self._times)
        ended = rows.columns[on.ended]
        self._is_date = ended.kind == "date"
        self._ongoing = None if self._is_date else _ongoing(ended, rows.frame[on.ended], on.ongoing)
        self._chosen = "filled in" if self._is_date else _chosen(ended, self._ongoing, event)
        self.event = self._chosen if on.measure == "risk" else None
        remarks = {on.ended: f"{'a blank' if self._ongoing is None else shown(self._ongoing)} is ongoing"}
        if len(self._times) == 2:
            dates = [rows.frame[column.name].cast(pl.Datetime("us")) for column in self._times]
            last = pl.concat(dates).sort(nulls_last=False).tail(1)
            self._last_day = float(self._times[1].encode(last)[0])
            if rows.frame[stop := self._times[1].name].has_nulls():
                remarks[stop] = f"a blank on an ongoing row is the table's last date, {last.dt.date()[0]}"
        self.columns: Mapping[str, Column] = {
            name: replace(column, reading=f"{column.reading}; {remarks[name]}") if name in remarks else column
            for name, column in rows.columns.items()
        }

    def spans(self, rows: Rows) -> Spans:
        ended = rows.frame[self.on.ended]
        blank = ended.is_null().to_numpy()
        ongoing = blank if self._ongoing is None else ended.eq_missing(self._ongoing).to_numpy()
        event = ~blank if self._is_date else ended.eq_missing(self._chosen).to_numpy()
        duration = np.where(blank & ~ongoing, -np.inf, self._durations(rows, ongoing | blank))
        if (longest := duration.max()) < self.on.horizon:
            unit = " days" if len(self._times) == 2 else f" in {self._times[0].name}"
            raise InputError(
                f"The horizon is {shown(self.on.horizon)}, and no row was followed for longer than "
                f"{max(longest, 0):.6g}{unit}. Choose a horizon that many rows reached."
            )
        if not (event & (duration <= self.on.horizon)).any():
            first = f" The first does at {rounded(duration[event].min())}." if event.any() else ""
            raise InputError(
                f"No row asked about has {self.on} {shown(self._chosen)} by {shown(self.on.horizon)}, so "
                f"these rows cannot show what changes that.{first}"
            )
        return Spans(self.on, duration, event, ~(blank | ongoing | event))

    def notices(self, rows: Rows, spans: Spans) -> tuple[Notice, ...]:
        return (*self._blanks(rows), *self._competing(rows, spans))

    def _competing(self, rows: Rows, spans: Spans) -> tuple[Notice, ...]:
        others = rows.count[spans.competing & (spans.duration <= self.on.horizon)].sum()
        message = (
            f"{counted(others, 'row')} ended in another way first, and count as never having {self.on} = "
            f"{shown(self._chosen)}. So whatever brings another ending forward seems to prevent this one. "
            "Ask about those endings too."
        )
        return (Notice("competing_events", message),) if others else ()

    def _blanks(self, rows: Rows) -> tuple[Notice, ...]:
        blank = rows.count[rows.frame[self.on.ended].is_null().to_numpy()].sum()
        if self._ongoing is None or not blank:
            return ()
        message = (
            f"{self.on} is blank in {blank:,.0f} of {counted(rows.total, 'row')}. They count as never "
            f"followed, and rows like them stand in. If a blank means {shown(self._ongoing)}, fill it in."
        )
        return (Notice("missing_values", message),)

    def _durations(self, rows: Rows, open_ended: Mask) -> Floats:
        def refuse(wrong: Mask, fault: str, advice: str) -> None:
            if wrong.any():
                raise InputError(f"{fault} in {counted(rows.count[wrong].sum(), 'row')}. {advice}")

        first, *stops = self._times
        start = first.encode(rows.frame[first.name])
        refuse(np.isnan(start), f"{first.name} is blank", "Fill it in, or leave those rows out.")
        if not stops:
            refuse(start < 0, f"{first.name} is negative", "It must say how long each row was followed.")
            refuse(np.isinf(start), f"{first.name} is infinite", "Give the time at which each was last seen.")
            return start
        name, stop = stops[0].name, stops[0].encode(rows.frame[stops[0].name])
        refuse(
            np.isnan(stop) & ~open_ended,
            f"{name} is blank though {self.on} says that it ended",
            "Fill it in.",
        )
        refuse(
            stop < start, f"{name} is before {first.name}", "Give time as (start, stop), or mend the dates."
        )
        # A simulated table may lie in the future as a whole.
        [today] = stops[0].encode(pl.Series([datetime.now() + timedelta(days=1)]))
        refuse(
            (stop > today) & (np.where(open_ended, start, stop).max() <= today),
            f"{name} lies in the future",
            "It must say when a row ended or was last seen. Empty any placeholder or planned date.",
        )
        return np.where(np.isnan(stop), self._last_day, stop) - start


def _check_kinds(times: Sequence[Column]) -> None:
    for column in times:
        if len(times) == 2 and column.kind != "date":
            raise InputError(
                f"A pair of times must be dates, and {column.name} was read as {column.reading}. "
                "Give one column of durations instead."
            )
        if len(times) == 1 and column.kind != "number":
            pair = f" For dates, give time=(start, {column.name!r})." * (column.kind == "date")
            raise InputError(f"time must be a number, and {column.name} was read as {column.reading}.{pair}")


def _ongoing(ended: Column, cells: pl.Series, given: Value | None) -> Value | None:
    """None stands for a blank."""
    if ended.levels is None:
        raise InputError(
            f"{ended.name} is a number with many values. ended must say whether each row ended, and time for "
            "how long it was followed."
        )
    noes = [value for value in ended.levels if as_number(value) == 0]
    if given is not None and (noes or as_number(given) != 0):
        return find_value(ended.name, given, ended.levels)
    if noes:
        return noes[0]
    if given is not None or cells.has_nulls() or [*map(as_number, ended.levels)] == [1]:
        return None
    choices = listed([f"ongoing={value!r}" for value in ended.levels], "or", most=12)
    raise InputError(
        f"Say which value of {ended.name} means that a row was still going when last seen: {choices}. "
        "If every row ended, give ongoing=0."
    )


def _chosen(ended: Column, ongoing: Value | None, event: Value | None) -> Value:
    events = [value for value in ended.levels or () if value != ongoing]
    if not events:
        raise InputError(f"No row has ended by {ended.name}, so these rows cannot show what changes that.")
    if event is None and len(events) > 1:
        raise InputError(
            f"A row can end in {listed(events, 'or', most=12)}. Say which is meant, by giving the question "
            f"an event such as event={events[0]!r}; the others compete with it. If one of them means still "
            "going, name it as ongoing."
        )
    chosen = events[0] if event is None else find_value(ended.name, event, ended.levels or ())
    if chosen == ongoing:
        raise InputError(
            f"{shown(chosen)} means that a row is ongoing. The event must be {listed(events, 'or')}."
        )
    return chosen
