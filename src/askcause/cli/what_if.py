"""The command `what-if`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.outcome import UNTIMED, Timing
from askcause.cli.output import PRINTED, Output
from askcause.cli.predict import Out, answer_and_score
from askcause.cli.source import Source
from askcause.core.shift import read_changes
from askcause.questions.what_if import WhatIf


def what_if(
    source: Source,
    *,
    changes: Annotated[
        list[str],
        flag(
            QUESTION,
            "NAME=VALUE",
            "Plan=Annual sets a value. Price+=2, Price-=5% and 'Price*=1.05' shift each row's own.",
            several=True,
        ),
    ],
    on: flags.On,
    within: Annotated[
        list[str] | None,
        flag(
            QUESTION, "NAME=LOW..HIGH", "Stop a shift at the ends of this range, as Dose=..10.", several=True
        ),
    ] = None,
    event: flags.Event = None,
    timing: Timing = UNTIMED,
    by: flags.By = None,
    where: flags.Where = None,
    adjust: flags.Adjust = None,
    out: Out = None,
    output: Output = PRINTED,
) -> None:
    """What if some variables were set or shifted together?

    Example: askcause what-if sales.csv --graph sales.dot --changes Price+=5% Plan=Annual --on Profit
    """
    question = WhatIf(
        read_changes(changes, within, source.variables),
        timing.outcome(on),
        by=source.names(by),
        where=flags.conditions(where, source.variables),
        event=event,
    )
    answer_and_score(lambda: source.ask(question, adjust=adjust), source, out, output)
