"""The command `effect`."""

from typing import Annotated, TypeAlias, cast

from cyclopts import Parameter

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag, setting
from askcause.cli.outcome import UNTIMED, Timing
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source
from askcause.identify.estimand import Among
from askcause.questions.effect import Effect, EffectAnswer
from askcause.questions.effect.question import Scale
from askcause.report.answer import Answer

Instruments: TypeAlias = Annotated[
    list[str] | None,
    flag(QUESTION, "NAME", "Variables that move the outcome only through the treatment.", several=True),
]


def effect(
    source: Source,
    *,
    treatment: flags.Treatments,
    on: flags.On,
    timing: Timing = UNTIMED,
    level: flags.Level = None,
    baseline: flags.Baseline = None,
    event: flags.Event = None,
    by: flags.By = None,
    where: flags.Where = None,
    among: Annotated[
        Among,
        flag(QUESTION, "WHOM", "Everyone, the rows at the level, or those that could have had either value."),
    ] = "all",
    scale: Annotated[Scale, flag(QUESTION, "SCALE", "How the two outcomes are compared.")] = "difference",
    instrument: Instruments = None,
    sensitivity: Annotated[
        bool,
        Parameter(
            group=QUESTION,
            help="Also say how strong a hidden confounder would have to be to erase the effect.",
            show_default=False,
        ),
    ] = False,
    adjust: flags.Adjust = None,
    estimator: flags.Estimator = "auto",
    output: Output = PRINTED,
) -> None:
    """What does a treatment do to an outcome?

    Example: askcause effect customers.csv --graph customers.dot --treatment Discount --on Renewal

    For a joint intervention, give one value for each treatment: --treatment A,B --level 1,1 --baseline 0,0
    """
    treatments = source.names(treatment)
    question = Effect(
        treatments,
        timing.outcome(on),
        level=setting(level, treatments),
        baseline=setting(baseline, treatments),
        by=source.names(by),
        where=flags.conditions(where, source.variables),
        among=among,
        scale=scale,
        instrument=source.names(instrument),
        event=event,
    )

    def work() -> Answer:
        answer = cast(EffectAnswer, source.ask(question, adjust=adjust, estimator=estimator))
        return answer.sensitivity() if sensitivity else answer

    output.answer(work, source.inputs)
