"""Single-threaded fits side by side: faster than threaded fits in turn, and the same on any machine."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

Outcome = TypeVar("Outcome")


def side_by_side(work: Callable[..., Outcome], *arguments: Iterable[Any]) -> list[Outcome]:
    """`map`, on as many threads as OMP_NUM_THREADS allows or the process has cores."""
    if (threads := _threads()) == 1:
        return list(map(work, *arguments))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, *arguments))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Threaded matrix products add in an order that depends on the number of threads."""
    pools = _blas_pools()
    if all(pool.num_threads == 1 for pool in pools.lib_controllers):
        return nullcontext()
    limit: AbstractContextManager[Any] = pools.limit(limits=1)
    return limit


@cache
def _blas_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _threads() -> int:
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(int(allowed), 1) if allowed.isdigit() else cores
