"""The command `drivers`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source
from askcause.questions.drivers import Drivers


def drivers(
    source: Source,
    *,
    on: flags.On,
    treatments: Annotated[
        list[str] | None,
        flag(QUESTION, "NAME", "The variables that you can act on; by default all.", several=True),
    ] = None,
    event: flags.Event = None,
    adjust: flags.Adjust = None,
    estimator: flags.Estimator = "auto",
    output: Output = PRINTED,
) -> None:
    """Which variables move the outcome, and by how much?

    Example: askcause drivers customers.csv --graph customers.dot --on Renewal
    """
    question = Drivers(on, treatments=source.names(treatments), event=event)
    output.answer(lambda: source.ask(question, adjust=adjust, estimator=estimator), source.inputs)
