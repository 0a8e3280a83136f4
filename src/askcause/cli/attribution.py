"""The command `attribution`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source
from askcause.questions import Attribution
from askcause.questions.asked import AttributionKind


def attribution(
    source: Source,
    *,
    on: flags.On,
    kind: Annotated[AttributionKind, flag(QUESTION, "KIND", "Which Shapley value.")] = "do",
    event: flags.Event = None,
    output: Output = PRINTED,
) -> None:
    """Share an outcome among its causes, by Shapley values that respect the graph."""
    output.answer(lambda: source.ask(Attribution(on, kind=kind, event=event)), source.inputs)
