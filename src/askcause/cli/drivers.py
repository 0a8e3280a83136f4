"""The command `drivers`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag, pairs
from askcause.cli.outcome import UNTIMED, Timing
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source
from askcause.questions.drivers import Drivers
from askcause.questions.drivers.question import Rank


def drivers(
    source: Source,
    *,
    on: flags.On,
    timing: Timing = UNTIMED,
    treatments: Annotated[
        list[str] | None,
        flag(QUESTION, "NAME", "The variables that you can act on; by default all.", several=True),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        flag(QUESTION, "NAME=VALUE", "The value to compare with, for any of the variables.", several=True),
    ] = None,
    rank: Annotated[
        Rank,
        flag(QUESTION, "BY", "A contrast's size, or what moving its rows would do to the whole table."),
    ] = "effect",
    event: flags.Event = None,
    adjust: flags.Adjust = None,
    estimator: flags.Estimator = "auto",
    output: Output = PRINTED,
) -> None:
    """Which variables move the outcome, and by how much?

    Example: askcause drivers customers.csv --graph customers.dot --on Renewal
    """
    baselines = pairs("--baseline", baseline, source.variables)
    question = Drivers(
        timing.outcome(on), treatments=source.names(treatments), baseline=baselines, rank=rank, event=event
    )
    output.answer(lambda: source.ask(question, adjust=adjust, estimator=estimator), source.inputs)
