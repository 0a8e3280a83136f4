"""What the server and the process that answers tell each other, through the answer's own folder."""

from typing import Any

from msgspec import Struct

from askcause.app.columns import Reading

ASKED, OUTCOME, GRAPH = "asked.json", "outcome.json", "graph.txt"
PAGE, STORED, NUMBERS, SCORES = "answer.html", "answer.askcause", "numbers.csv", "scores.csv"


class Asked(Struct, frozen=True):
    """A form's `values`, with the fingerprints of the `graph` and the `table` that it was put to."""

    title: str
    values: dict[str, Any]
    data: str
    reading: Reading
    model: str | None
    graph: str
    table: str
    time: str


class Outcome(Struct, frozen=True):
    """A finding, or the `problem` that stood in its way. `missing` holds the edges that a check suggests."""

    finding: str | None = None
    warnings: int = 0
    missing: list[dict[str, Any]] = []
    problem: str | None = None
    remedies: tuple[str, ...] = ()


def stakes_of(asked: Asked) -> dict[str, float]:
    """The arguments of an uplift's `policy`, or none if no cost was given."""
    given = {name: asked.values[name] for name in ("cost", "value") if asked.values.get(name) is not None}
    return given if "cost" in given else {}
