"""How long a plan takes: on 200 columns in stages, and on ever longer chains of arrows."""

import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import askcause as ac

REPEATS = 7
COLUMNS = [f"column_{number}" for number in range(200)]
SHORT, LONG = 200, 2_000


def seconds(make: Callable[[], object], question: ac.Effect) -> float:
    """The least CPU time of a plan on a new graph, so that nothing is cached."""
    times = []
    for _ in range(REPEATS):
        graph = make()
        start = time.process_time()
        ac.plan(question, graph)
        times.append(time.process_time() - start)
    return min(times)


def staged(stages: int, *, parsed: bool) -> dict[str, object]:
    """Unless the text is `parsed` first, making its 19,900 edges is counted too."""
    size = len(COLUMNS) // stages
    groups = "; ".join(" ".join(COLUMNS[at : at + size]) for at in range(0, len(COLUMNS), size))
    make = partial(ac.Graph.parse if parsed else str, f"stages {{ {groups} }}")
    taken = seconds(make, ac.Effect(COLUMNS[100], on=COLUMNS[-1]))
    graph = f"200 columns in {stages} stages, from {'a Graph' if parsed else 'text'}"
    return {"graph": graph, "seconds": f"{taken:.3f}", f"against {SHORT}": ""}


def chain(asked: str, ends: Callable[[int], tuple[int, int]]) -> dict[str, object]:
    taken = {}
    for length in (SHORT, LONG):
        names = [f"v{number}" for number in range(length)]
        treatment, outcome = ends(length)
        make = partial(ac.Graph.of, list(pairwise(names)))
        taken[length] = seconds(make, ac.Effect(names[treatment], on=names[outcome]))
    return {
        "graph": f"a chain of {LONG:,}, {asked}",
        "seconds": f"{taken[LONG]:.3f}",
        f"against {SHORT}": f"{taken[LONG] / taken[SHORT]:.1f} times",
    }


def measure() -> list[dict[str, object]]:
    return [
        *(staged(stages, parsed=parsed) for stages in (5, 200) for parsed in (True, False)),
        chain("end to end", lambda length: (0, length - 1)),
        chain("one link in the middle", lambda length: (length // 2, length // 2 + 1)),
    ]
