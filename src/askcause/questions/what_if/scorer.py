"""The columns that a `WhatIf` gives each row of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from askcause.core.between import Condition, meets
from askcause.core.kinds import Floats, Mask, Value
from askcause.core.notices import Notice
from askcause.core.words import counted, listed, shown
from askcause.data import Table
from askcause.data.columns import Column
from askcause.data.layout import name_key
from askcause.infer.changes.expectations import OPEN, Ends, Turn, chance_of_differing, expected
from askcause.infer.changes.regressions import Regression
from askcause.infer.sample import Sample
from askcause.infer.uplift.reader import Reader
from askcause.questions.asked_rows import asked_rows, for_all_rows
from askcause.questions.scoring import Scores


@dataclass(frozen=True, eq=False)
class Scorer:
    """The models of each turn, and how to read rows for them.

    Attributes:
        outcome: The outcome's column, if a row's own cell says whether something happened.
        event: The value whose probability the models give; None for a mean.
    """

    reader: Reader
    turns: Sequence[Turn]
    where: Mapping[str, Condition]
    outcome: Column | None
    event: Value | None
    has_effect: bool

    @classmethod
    def of(cls, sample: Sample, regressions: Sequence[Regression]) -> "Scorer":
        plan = sample.plan
        names = [*plan.estimand.treatments, *plan.covariates]
        turns = [Turn.of(one, names) for one in regressions]
        outcome = None if sample.spans else sample.rows.columns[plan.estimand.on]
        return cls(Reader.of(sample.rows, names), turns, sample.where, outcome, sample.event, plan.has_effect)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.reader.columns]

    def score(self, table: Table) -> Scores:
        frame = table.read(self.reader.columns)
        asked, notices = self._asked(frame)
        frame = frame if asked.all() else frame.filter(asked)
        values, unseen = self.reader.encoded(frame, range(len(self.names)))
        ends = self._ends
        now, then, touched = expected(self.turns, values, ends or OPEN, has_effect=self.has_effect)
        found = {"now": now, "then": then, "change": then - now}
        if ends and self.outcome and name_key(self.outcome.name) in map(name_key, table.header):
            before, after = ((one - ends[0]) / (ends[1] - ends[0]) for one in (now, then))
            low, high = chance_of_differing(before, after, self._happened(table, self.outcome)[asked])
            found |= {"differs_low": low * touched, "differs_high": high * touched}
        return Scores(for_all_rows(found, asked), [*notices, *unseen, *self._beyond(values)])

    @property
    def _ends(self) -> Ends | None:
        """The two numbers that an outcome is counted as, if it has only two."""
        if self.event is not None:
            return 0, 1
        levels = self.outcome.levels if self.outcome else None
        return tuple(np.array(levels, dtype=float)) if levels and len(levels) == 2 else None

    def _happened(self, table: Table, outcome: Column) -> Floats:
        """1 or 0, and NaN where the cell is blank or none of the outcome's values."""
        cells, levels = table.read([outcome])[outcome.name], outcome.levels or ()
        event = levels[-1] if self.event is None else self.event
        return np.where(meets(cells, levels), meets(cells, event), np.nan)

    def _asked(self, frame: pl.DataFrame) -> tuple[Mask, list[Notice]]:
        """The rows that can be scored, and a warning for each kind that cannot."""
        asked, notices = asked_rows(frame, self.where)
        for column in (lever.column for turn in self.turns for lever in turn.levers):
            if (unknown := asked & np.isnan(column.encode(frame[column.name]))).any():
                met = [
                    "a blank" if one is None else repr(one)
                    for one in frame[column.name].filter(unknown).unique().sort()
                ]
                message = (
                    f"{column.name} holds {listed(met, 'or', most=5)} in {counted(unknown.sum(), 'row')}. "
                    "With no known value to change from, their scores are blank."
                )
                notices.append(Notice("unseen_values", message))
                asked &= ~unknown
        return asked, notices

    def _beyond(self, values: Floats) -> list[Notice]:
        notices = []
        for turn in self.turns if self.has_effect else ():
            for lever, place in zip(turn.levers, turn.columns, strict=False):
                own = values[:, place]
                if beyond := (lever.beyond(own) | lever.beyond(lever.moved(own))).sum():
                    least, greatest = (shown(float(f"{end:.6g}")) for end in (lever.least, lever.greatest))
                    message = (
                        f"In {counted(beyond, 'row')}, {lever.column.name} lies outside the values seen, "
                        f"{least} to {greatest}, before or after the change. Those scores are extrapolated."
                    )
                    notices.append(Notice("overlap", message))
        return notices
