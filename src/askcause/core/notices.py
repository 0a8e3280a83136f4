"""A warning that travels with a graph, a table, a plan or an answer."""

from collections.abc import Iterable
from dataclasses import dataclass

MOST_OF_ONE_CODE = 5


@dataclass(frozen=True)
class Notice:
    """`code` is stable and meant for programs; `message` is for people."""

    code: str
    message: str

    def __str__(self) -> str:
        return self.message


def condensed(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    """Each notice once, and a long run of one code cut short."""
    by_code: dict[str, list[Notice]] = {}
    for notice in dict.fromkeys(notices):
        by_code.setdefault(notice.code, []).append(notice)
    for code, run in by_code.items():
        if len(run) > MOST_OF_ONE_CODE:
            kept = MOST_OF_ONE_CODE - 1
            run[kept:] = [Notice(code, f"There are {len(run) - kept:,} more warnings of this kind.")]
    return tuple(notice for run in by_code.values() for notice in run)
