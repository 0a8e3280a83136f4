"""Long work reports its steps to whoever watches, such as the command line. Only `by_name` needs nobody."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

from askcause.core.words import inert

SECONDS_OF_SILENCE = 10.0

Step = TypeVar("Step")
Watcher: TypeAlias = Callable[[Collection[Any], str], Iterable[Any]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def tracked(steps: Collection[Step], label: str) -> Iterable[Step]:
    """`for fold in tracked(folds, "Fitting")`."""
    watcher = _watcher.get()
    return watcher(steps, label) if watcher else steps


def by_name(names: Collection[str], label: str) -> Iterator[str]:
    """`tracked`, for steps that may take minutes in all. With no watcher, long work names each on stderr."""
    start = time.monotonic()
    for place, name in enumerate(tracked(names, label), 1):
        if not _watcher.get() and time.monotonic() - start > SECONDS_OF_SILENCE:
            print(inert(f"{label}: {name} ({place} of {len(names)})"), file=sys.stderr)
        yield from tracked([name], name)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
