"""Counted rows in the user's own values, for a model that was fitted on those."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from askcause.errors import InputError
from askcause.table.cells import read_cells
from askcause.table.columns import Column
from askcause.table.describing import describe
from askcause.table.frames import PolarsSource
from askcause.table.opening import failures_explained
from askcause.table.rows import Rows, merged
from askcause.table.table import Table


def variable_names(table: Table) -> dict[str, str]:
    """Each column's own name, to that of its variable, which may differ in case. Others keep their own."""
    variables = {table._header.position(name): name for name in table.names}
    return {own: variables.get(position, own) for own, position in table._header.every_position().items()}


def is_polars_frame(table: Table) -> bool:
    return isinstance(table._source, PolarsSource) and not table.paths


def count_originals(table: Table, columns: Sequence[str]) -> tuple[pl.DataFrame, Rows]:
    """The distinct rows of `Table.original(columns)`, and row for row the same ones typed and counted.

    Both go by `variable_names`. A column that cannot be a variable, such as an identifier, is not typed.
    """
    names, places, source = variable_names(table), table._header.every_position(), table._source
    positions = {names[own]: places[own] for own in sorted(columns, key=names.__getitem__)}
    with failures_explained(source.label):
        raw, count, weight = table._tally(sorted({*positions.values(), *table._roles.values()}))
    typed, own, described = {}, {}, {}
    for name, position in positions.items():
        cells = raw[str(position)]
        own[name] = table._numbers_if_plain(cells) if source.holds_only_text else cells
        with suppress(InputError), table._reading(position, name) as reading:
            values = read_cells(cells, reading, count)
            described[name] = describe(values, count, reading)
            typed[name] = values
    # Sorted by the typed values first, a file's rows fall in the same order as a frame's.
    both = {f"{place:09}": values for place, values in enumerate([*typed.values(), *own.values()])}
    rows = merged(both, {key: Column(key, "category", None) for key in both}, count, weight, None, ())
    parts = rows.frame.get_columns()
    frame = pl.DataFrame(dict(zip(typed, parts, strict=False)))
    return pl.DataFrame(dict(zip(own, parts[len(typed) :], strict=True))), replace(
        rows, frame=frame, columns=described
    )
