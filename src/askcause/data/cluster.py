"""Taking a question to a Dask cluster, so that the table stays there.

The question runs as one task, which hands out others: the counting or scoring of each partition, and whatever
goes through `core.tasks`. None depends on where it runs. So the answer is the one that a single machine
gives, and a lost worker only costs a retry.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from askcause.core.errors import AskcauseError, InputError
from askcause.core.extras import optional
from askcause.core.tasks import shared_out_by

Outcome = TypeVar("Outcome")

SECONDS_TO_CONNECT = 10
MOST_DIVIDED_FOR_A_THREAD = 2


def spread(data: Any, paths: Sequence[Path]) -> Any:
    """Parquet files as a Dask frame, which the workers read in parts. Other data as they are."""
    if not paths or any(path.suffix.lower() != ".parquet" for path in paths):
        return data
    folder = Path(os.fspath(data)).expanduser().absolute()
    layout = (
        {"partitioning": "hive", "partition_base_dir": str(folder)}
        if folder.is_dir()
        else {"partitioning": None}
    )
    return optional("dask.dataframe", "dask").read_parquet(list(map(str, paths)), dataset=layout)


def on_cluster(work: Callable[[], Outcome], scheduler: str | None = None) -> Outcome:
    """Do `work` on a worker of the cluster at `scheduler`, or of the current client's; with neither, here."""
    with _client(scheduler) as client:
        if client is None:
            return work()
        if not client.nthreads():
            raise InputError("The Dask cluster has no workers. Start some, with askcause installed.")
        try:
            outcome: Outcome = client.submit(_as_a_client, work, pure=False).result()
        except AskcauseError:
            raise
        except Exception as error:  # a lost worker, a lost scheduler, a worker that lacks a package or a file
            raise InputError(
                f"The Dask cluster could not finish: {type(error).__name__}: {error} Each worker needs "
                "the same askcause, access to the data, and memory for the plan's columns."
            ) from error
        return outcome


@contextmanager
def _client(scheduler: str | None) -> Iterator[Any]:
    if scheduler is None:
        try:
            current = sys.modules["distributed"].default_client()
        except (KeyError, ValueError):
            current = None
        yield current
        return
    distributed = optional("distributed", "dask")
    try:
        client = distributed.Client(scheduler, set_as_default=False, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r}: {error}. Check the address."
        ) from error
    with client:
        yield client


def _as_a_client(work: Callable[[], Outcome]) -> Outcome:
    """Give up this worker's slot while waiting, so that it can take tasks too."""
    from distributed import get_worker, worker_client

    home = get_worker().address
    with worker_client() as client, client.as_current(), shared_out_by(partial(_as_tasks, client, home)):
        return work()


def _as_tasks(
    client: Any, home: str, work: Callable[..., Outcome], *arguments: Iterable[Any], divisible: bool
) -> list[Outcome]:
    """`work` and its rows go in the graph. Scattered, they would be lost for good with a worker."""
    import cloudpickle
    import dask

    calls = [cloudpickle.dumps(one) for one in zip(*arguments, strict=False)]
    threads = client.nthreads()
    # Among few calls, one large one would leave workers idle. Divided calls all start at once, so many would
    # not fit in memory.
    divided = divisible and len(calls) <= MOST_DIVIDED_FOR_A_THREAD * sum(threads.values())
    # This worker looks idle while it waits, yet it does all the work between the tasks.
    others = [one for one in threads if one != home] if len(calls) == 1 else []
    placing = {"workers": others, "allow_other_workers": True} if others else {}
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
        shared = client.submit(bytes, cloudpickle.dumps(work), pure=False)
        futures = client.map(_unpacked, calls, work=shared, divided=divided, pure=False, **placing)
    return list(client.gather(futures))


def _unpacked(arguments: bytes, work: bytes, divided: bool) -> Any:
    import cloudpickle

    call = partial(cloudpickle.loads(work), *cloudpickle.loads(arguments))
    return _as_a_client(call) if divided else call()
