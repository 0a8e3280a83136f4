"""The command `check`."""

from typing import Annotated

from askcause.cli.flags import QUESTION, flag
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source
from askcause.core.errors import InputError
from askcause.questions.effect import Effect


def check(
    source: Source,
    *,
    treatment: Annotated[
        list[str] | None,
        flag(
            QUESTION,
            "NAME",
            "With --on: also say whether a fault would change this effect's plan.",
            several=True,
        ),
    ] = None,
    on: Annotated[str | None, flag(QUESTION, "NAME", "That effect's outcome.")] = None,
    output: Output = PRINTED,
) -> None:
    """Do the data contradict the graph?

    Example: askcause check customers.csv --graph customers.dot --treatment Discount --on Renewal
    """
    if (treatment is None) != (on is None):
        raise InputError("--treatment and --on name one effect together. Give both, or neither.")
    question = None if on is None else Effect(source.names(treatment), on)
    output.answer(lambda: source.study().check(question), source.inputs)
