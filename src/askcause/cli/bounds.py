"""The command `bounds`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source
from askcause.core.errors import InputError
from askcause.questions.bounds import Bounds


def bounds(
    source: Source,
    *,
    treatment: flags.Treatment,
    on: flags.On,
    level: flags.Level = None,
    baseline: flags.Baseline = None,
    event: flags.Event = None,
    assume: Annotated[
        str | None,
        flag(QUESTION, "WAY", "never_lowers or never_raises: what the treatment does to no row's outcome."),
    ] = None,
    limits: Annotated[
        list[str] | None,
        flag(QUESTION, "LOW HIGH", "A numeric outcome's least and greatest possible values.", several=True),
    ] = None,
    adjust: flags.Adjust = None,
    output: Output = PRINTED,
) -> None:
    """How small or large can an effect be, when a confounder is hidden?

    Example: askcause bounds trial.csv --graph trial.dot --treatment Drug --on Cure
    """
    question = Bounds(
        treatment,
        on,
        level=level,
        baseline=baseline,
        assume=assume and assume.replace("-", "_"),  # type: ignore[arg-type]  # the question checks it
        limits=_limits(limits) if limits else None,
        event=event,
    )
    output.answer(lambda: source.ask(question, adjust=adjust), source.inputs)


def _limits(tokens: list[str]) -> tuple[float, float]:
    """`0 100`, `0,100` or `0..100`."""
    parts = tokens if len(tokens) > 1 else flags.split(tokens[0].replace("..", ","))
    try:
        low, high = map(float, parts)
    except ValueError:
        raise InputError(
            f"--limits takes two numbers, as in --limits 0 100, not {' '.join(tokens)!r}."
        ) from None
    return low, high
