"""A warning that travels with a graph, a table, a plan or an answer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

MOST_OF_ONE_CODE = 5

Remark = TypeVar("Remark")


@dataclass(frozen=True)
class Notice:
    """`code` is stable and meant for programs; `message` is for people."""

    code: str
    message: str

    def __str__(self) -> str:
        return self.message


def sources_of(said: Mapping[str, Iterable[Remark]]) -> dict[Remark, list[str]]:
    """Each remark once, with the sources that made it."""
    sources: dict[Remark, list[str]] = {}
    for source, remarks in said.items():
        for remark in dict.fromkeys(remarks):
            sources.setdefault(remark, []).append(source)
    return sources


def merged(
    said: Mapping[str, Iterable[Notice]],
    attributed: Callable[[Notice, list[str]], str],
    most: int = MOST_OF_ONE_CODE,
) -> tuple[Notice, ...]:
    """Each notice once, `attributed` to the sources that gave it. A long run of one code is cut short."""
    by_code: dict[str, list[tuple[Notice, list[str]]]] = {}
    for notice, sources in sources_of(said).items():
        by_code.setdefault(notice.code, []).append((notice, sources))
    for code, run in by_code.items():
        if len(run) > most:
            rest = run[most - 1 :]
            theirs = list(dict.fromkeys(source for _, sources in rest for source in sources))
            run[most - 1 :] = [(Notice(code, f"There are {len(rest):,} more warnings of this kind."), theirs)]
    return tuple(Notice(code, attributed(*one)) for code, run in by_code.items() for one in run)


def condensed(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    """The same for one source."""
    return merged({"": notices}, lambda notice, _: notice.message)
