import subprocess
import sys
import threading

import pytest

from askcause.fit.threads import side_by_side


def test_work_within_work_neither_waits_for_a_thread_nor_starts_more(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")

    def inner(_):
        return side_by_side(lambda _: threading.current_thread(), range(3))

    used = {thread for _ in range(20) for threads in side_by_side(inner, range(5)) for thread in threads}
    assert len(used) <= 2
    assert threading.current_thread() not in used


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_process_does_not_wait_for_its_parents_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    program = """
import multiprocessing
from askcause.fit.threads import side_by_side
side_by_side(abs, range(9))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(side_by_side, (abs, [-1, -2])).get(60))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[1, 2]\n"
