"""Work that a cluster may share out. With no cluster, and inside most of its tasks, it is done here."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeAlias, TypeVar

Outcome = TypeVar("Outcome")
First = TypeVar("First")
Mapper: TypeAlias = Callable[..., Iterable[Any]]

_cluster: ContextVar[Mapper | None] = ContextVar("cluster", default=None)


def as_tasks(
    work: Callable[..., Outcome], *arguments: Iterable[Any], here: Mapper = map, divisible: bool = False
) -> list[Outcome]:
    """`here(work, *arguments)`, or on a cluster a task for each call.

    `work`, which may be a closure, is then pickled once for all its calls, and changes only its own copy.
    If it is `divisible`, its calls may hand out tasks in their turn.
    """
    cluster = _cluster.get()
    return list(cluster(work, *arguments, divisible=divisible) if cluster else here(work, *arguments))


def both(first: Callable[[], First], second: Callable[[], Outcome]) -> tuple[First, Outcome]:
    """In turn; or on a cluster at once, so that the tasks of one need not wait for those of the other."""
    if _cluster.get() is None:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        begun = pool.submit(copy_context().run, second)
        return first(), begun.result()


@contextmanager
def shared_out_by(cluster: Mapper) -> Iterator[None]:
    token = _cluster.set(cluster)
    try:
        yield
    finally:
        _cluster.reset(token)
