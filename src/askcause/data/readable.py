"""Counting many columns, of which some may be unfit to be variables."""

from collections.abc import Iterable
from contextlib import suppress

from askcause.core.errors import InputError
from askcause.data.rows import Rows
from askcause.data.table import Table


def count_readable(table: Table, names: Iterable[str], *needed: str) -> tuple[Rows, dict[str, str]]:
    """The rows, in one reading unless some columns cannot be variables; and what is wrong with those.

    A fault in one of `needed`, or in the whole table, is still an error.
    """
    others, unread = sorted(set(names).difference(needed)), {}
    with suppress(InputError):
        return table.count([*needed, *others]), {}
    table.count(needed)
    for name in others:
        try:
            table.count([name])
        except InputError as error:
            unread[name] = str(error)
    return table.count([*needed, *(name for name in others if name not in unread)]), unread
