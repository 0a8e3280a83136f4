"""Standard error: messages, the progress bar, and stopping on Ctrl-C."""

import re
import signal
import sys
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from askcause.core.notices import Notice
from askcause.core.progress import watched_by
from askcause.core.words import inert, warnings_text

SECONDS_BEFORE_A_BAR = 1.0
_OPTION = re.compile(r"""\b(adjust|among|estimator|kind|method|scale)=(["'])(\w+)\2""")


def tell(message: str) -> None:
    """Say something that is not the result."""
    print("\n".join(map(inert, message.split("\n"))), file=sys.stderr)


def as_flags(message: str) -> str:
    """The library's advice, with `among="overlap"` spelled `--among overlap`."""
    return _OPTION.sub(r"--\1 \3", message)


def warn(warnings: Iterable[Notice]) -> None:
    if text := warnings_text(replace(one, message=as_flags(one.message)) for one in warnings):
        # So that the warnings come last, where they are seen, even if both streams go to one file.
        sys.stdout.flush()
        tell(f"\n{text}")


@contextmanager
def working() -> Iterator[None]:
    """Around long work that writes no file: a progress bar, and a Ctrl-C that ends the process at once.

    Python's own handler would wait for the compiled code and the threads that are running.
    """
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    swap = usual and threading.current_thread() is threading.main_thread()
    if swap:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        with progress_bar():
            yield
    finally:
        if swap:
            signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def progress_bar() -> Iterator[None]:
    """On a terminal, show the steps of the work in the block once it has proved long."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bars = Progress(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    bars.add_task("Working", total=None)

    def watch(steps: Collection[Any], label: str) -> Iterator[Any]:
        task = bars.add_task(inert(label), total=len(steps))
        try:
            for step in steps:
                yield step
                bars.advance(task)
        finally:
            bars.remove_task(task)

    def show() -> None:
        bars.start()
        # A process that Ctrl-C ends has no chance to bring a hidden cursor back.
        bars.console.show_cursor()

    delay = threading.Timer(SECONDS_BEFORE_A_BAR, show)
    delay.start()
    try:
        with watched_by(watch):
            yield
    finally:
        delay.cancel()
        delay.join()
        bars.live.stop()
