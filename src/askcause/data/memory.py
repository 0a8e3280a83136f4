"""How many rows a question can hold at once on this machine."""

import os
import sys

from askcause.core.errors import InputError

# The least that a question which fits models was measured to take.
BYTES_A_ROW, BYTES_A_CELL = 150, 20


def most_rows(columns: int) -> int:
    """There is no limit where the system does not tell its memory."""
    if not hasattr(os, "sysconf"):
        return sys.maxsize - 1
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // (BYTES_A_ROW + BYTES_A_CELL * columns)


class TooManyRows(InputError):
    """The table is sound, and too long for what was asked of it."""


def too_many_to_hold(label: str, most: int) -> TooManyRows:
    return TooManyRows(
        f"This question holds every distinct row of {label} at once, and there are more than the {most:,} "
        "that fit in this machine's memory. Pass a sample, or round its continuous columns so that rows "
        "repeat. Effect, Response, Uplift and Drivers take any length, where their plan is an adjustment."
    )
