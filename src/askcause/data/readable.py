"""Counting many columns, of which some may be unfit to be variables."""

from collections.abc import Callable, Iterable

from askcause.core.errors import InputError
from askcause.data.memory import TooManyRows
from askcause.data.rows import Rows
from askcause.data.table import Table


def count_readable(
    table: Table, names: Iterable[str], *needed: str, read: Callable[[Table, list[str]], Rows] = Table.count
) -> tuple[Rows, dict[str, str]]:
    """The rows, in one reading unless some columns cannot be variables; and what is wrong with those.

    A fault in one of `needed`, or in the whole table, is still an error.
    """
    others, unread = sorted(set(names).difference(needed)), {}
    try:
        return read(table, [*needed, *others]), {}
    except TooManyRows:
        raise
    except InputError:
        read(table, list(needed))
    for name in others:
        try:
            read(table, [name])
        except InputError as error:
            unread[name] = str(error)
    return read(table, [*needed, *(name for name in others if name not in unread)]), unread
