"""Single-threaded fits side by side: faster than threaded fits in turn, and the same on any machine."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

Outcome = TypeVar("Outcome")
_NAME = "askcause-fit"


def side_by_side(work: Callable[..., Outcome], *arguments: Iterable[Any]) -> list[Outcome]:
    """`map`, on as many threads as OMP_NUM_THREADS allows or the process has cores."""
    if (threads := _threads()) == 1 or threading.current_thread().name.startswith(_NAME):
        return list(map(work, *arguments))
    return list(_pool(threads, os.getpid()).map(work, *arguments))


def one_blas_thread() -> AbstractContextManager[Any]:
    """Threaded matrix products add in an order that depends on the number of threads, and idle ones spin."""
    pools = _blas_pools("scipy.linalg" in sys.modules)
    if all(pool.num_threads == 1 for pool in pools.lib_controllers):
        return nullcontext()
    limit: AbstractContextManager[Any] = pools.limit(limits=1)
    return limit


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """It lasts, since each new thread keeps a heap of its own. A forked `process` needs another."""
    return ThreadPoolExecutor(threads, _NAME)


@cache
def _blas_pools(with_scipy: bool) -> Any:
    """SciPy brings a library of its own, and is imported late because that is slow."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _threads() -> int:
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(int(allowed), 1) if allowed.isdigit() else cores
