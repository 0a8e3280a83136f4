"""The commands that put one question and print its answer."""

from typing import Annotated, Any, cast

from cyclopts import Parameter

from askcause.answers import Answer, EffectAnswer
from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag, pairs, setting, split
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source
from askcause.core.errors import InputError
from askcause.identify.estimand import Among
from askcause.questions import Drivers, Effect, Mediation, PossibleEffects, Response
from askcause.questions.asked import Scale


def effect(
    source: Source,
    *,
    treatment: flags.Treatments,
    on: flags.On,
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
    instrument: flags.Instrument = None,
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
    if sensitivity and output.save is not None:
        raise InputError("A sensitivity cannot be stored. Leave --save out, and keep --json or --report.")
    treatments = source.names(treatment)
    question = Effect(
        treatments,
        on,
        level=setting(level, treatments),
        baseline=setting(baseline, treatments),
        by=source.names(by),
        where=pairs("--where", where, source.variables),
        among=among,
        scale=scale,
        instrument=instrument,
        event=event,
    )

    def work() -> Answer:
        answer = cast(EffectAnswer, source.ask(question, adjust=adjust, estimator=estimator))
        return answer.sensitivity() if sensitivity else answer

    output.answer(work, source.inputs)


def response(
    source: Source,
    *,
    treatment: flags.Treatments,
    on: flags.On,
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
    output: Output = PRINTED,
) -> None:
    """What would the outcome be at each value of a treatment?

    Example: askcause response sales.csv --graph sales.dot --treatment Price --on Sold --at 10 15 20

    For a joint intervention, each value of --at has a part for each treatment: --treatment A,B --at 0,0 1,1
    """
    treatments = source.names(treatment)
    arms = [tuple(split(token)) for token in at or ()]
    values: list[Any] = arms if len(treatments) > 1 else [value for arm in arms for value in arm]
    question = Response(
        treatments,
        on,
        at=None if at is None else values,
        by=source.names(by),
        where=pairs("--where", where, source.variables),
        event=event,
    )
    output.answer(lambda: source.ask(question, adjust=adjust, estimator=estimator), source.inputs)


def mediation(
    source: Source,
    *,
    treatment: flags.Treatment,
    on: flags.On,
    through: flags.Through,
    level: flags.Level = None,
    baseline: flags.Baseline = None,
    event: flags.Event = None,
    adjust: flags.Adjust = None,
    output: Output = PRINTED,
) -> None:
    """How much of an effect passes through some variables, and how much does not?

    Example: askcause mediation trial.csv --graph trial.dot --treatment Drug --on Cure --through Pressure
    """
    question = Mediation(
        treatment, on, through=source.names(through), level=level, baseline=baseline, event=event
    )
    output.answer(lambda: source.ask(question, adjust=adjust), source.inputs)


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


def possible_effects(
    source: Source,
    *,
    treatment: flags.Treatment,
    on: flags.On,
    level: flags.Level = None,
    baseline: flags.Baseline = None,
    event: flags.Event = None,
    adjust: flags.Adjust = None,
    estimator: flags.Estimator = "auto",
    output: Output = PRINTED,
) -> None:
    """Which effects does a partly directed graph allow?

    Example: askcause possible-effects data.csv --graph 'A -- T; A -> Y; T -> Y' --treatment T --on Y
    """
    question = PossibleEffects(treatment, on, level=level, baseline=baseline, event=event)
    output.answer(lambda: source.ask(question, adjust=adjust, estimator=estimator), source.inputs)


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
