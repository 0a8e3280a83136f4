"""Answers that have something to say of each row, and those scores beside the rows' own columns."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

import polars as pl

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.data import Column, Table, open_table
from askcause.data.cluster import on_cluster
from askcause.report.answer import Answer, refuse_reading

Found = TypeVar("Found")


class Scores(NamedTuple):
    """A row for each of a table's rows, in order."""

    frame: pl.DataFrame
    notices: Sequence[Notice] = ()


class ScoringAnswer(Answer):
    """An answer that `askcause predict` can apply to a file. A subclass gives `_reads` and `_scores`."""

    _scoring_options: ClassVar[tuple[str, ...]] = ()
    """The flags of `askcause predict` that `_scores` takes, as keywords."""

    @property
    def _reads(self) -> Sequence[str]:
        """The columns that new rows must have."""
        raise NotImplementedError

    def _scores(self, table: Table, **options: Any) -> Scores:
        """The columns to write beside the table's own."""
        raise NotImplementedError

    def _open(self, data: Any, **reading: Any) -> Table:
        """New rows, or without `data` the study's own."""
        if data is not None:
            return open_table(data, self._reads, **reading)
        if self._table is None:
            holder = (
                "A network's answer has no"
                if self._result.exact
                else "A stored answer holds none of the study's"
            )
            raise InputError(f"{holder} rows. Pass the rows to score as data.")
        refuse_reading(reading)
        return self._table

    def _applied(
        self, work: Callable[[Table], tuple[Found, Iterable[Notice]]], data: Any, **reading: Any
    ) -> Found:
        """For a public method: what `work` finds in the rows, with its notices as Python warnings."""
        found, notices = _where_it_lies(work, self._open(data, **reading))
        for notice in notices:
            warnings.warn(notice.message, stacklevel=3)
        return found

    def _models(self) -> Any:
        if self._result.fitted is None:
            raise InputError(
                "This answer was made with a custom learner, whose models are never stored, so it cannot "
                "score rows. Ask again without learner and save that answer, or predict before saving."
            )
        return self._result.fitted


def scored_rows(answer: ScoringAnswer, table: Table | None = None, **options: Any) -> Scores:
    """The table's own columns, by default the study's, then its scores under names that are still free."""
    table = answer._open(None) if table is None else table
    scores, said = _where_it_lies(lambda rows: answer._scores(rows, **options), table)
    frame, notices = table.original(), list(said)
    for column in scores:
        name = column.name
        while name in frame.columns:
            name = f"new_{name}"
        if name != column.name:
            message = f"The table has a column {column.name}, so the new one is {name}."
            notices.append(Notice("scoring", message))
        frame = frame.hstack([column.alias(name)])
    return Scores(frame, notices)


def typed_rows(table: Table, columns: Sequence[Column]) -> pl.DataFrame:
    """As `Table.read`, but as long as the table even where no column is needed."""
    return table.read(columns) if columns else table.original(list(table.variable_names())[:1])


def _where_it_lies(work: Callable[[Table], Found], table: Table) -> Found:
    return on_cluster(lambda: work(table)) if table.in_dask else work(table)
