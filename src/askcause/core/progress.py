"""Long work reports its steps here. Nothing is shown unless someone, such as the command line, watches."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

Step = TypeVar("Step")
Watcher: TypeAlias = Callable[[Collection[Any], str], Iterable[Any]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def tracked(steps: Collection[Step], label: str) -> Iterable[Step]:
    """`for fold in tracked(folds, "Fitting")`."""
    watcher = _watcher.get()
    return watcher(steps, label) if watcher else steps


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
