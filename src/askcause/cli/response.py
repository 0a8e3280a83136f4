"""The command `response`."""

from typing import Annotated, Any

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag, split
from askcause.cli.outcome import UNTIMED, Timing
from askcause.cli.output import PRINTED, Output
from askcause.cli.predict import Out, answer_and_score
from askcause.cli.source import Source
from askcause.questions.response import Response


def response(
    source: Source,
    *,
    treatment: flags.Treatments,
    on: flags.On,
    timing: Timing = UNTIMED,
    at: Annotated[
        list[str] | None,
        flag(
            QUESTION,
            "VALUE",
            "The treatment's values; by default all, or a grid over its range.",
            several=True,
        ),
    ] = None,
    event: flags.Event = None,
    by: flags.By = None,
    where: flags.Where = None,
    adjust: flags.Adjust = None,
    estimator: flags.Estimator = "auto",
    out: Out = None,
    output: Output = PRINTED,
) -> None:
    """What would the outcome be at each value of a treatment?

    Example: askcause response sales.csv --graph sales.dot --treatment Price --on Sold --at 10 15 20

    --out writes each row with its own curve: a column for each value.

    For a joint intervention, each value of --at has a part for each treatment: --treatment A,B --at 0,0 1,1
    """
    treatments = source.names(treatment)
    arms = [tuple(split(token)) for token in at or ()]
    values: list[Any] = arms if len(treatments) > 1 else [value for arm in arms for value in arm]
    question = Response(
        treatments,
        timing.outcome(on),
        at=None if at is None else values,
        by=source.names(by),
        where=flags.conditions(where, source.variables),
        event=event,
    )
    answer_and_score(lambda: source.ask(question, adjust=adjust, estimator=estimator), source, out, output)
