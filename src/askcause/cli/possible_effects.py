"""The command `possible-effects`."""

from askcause.cli import flags
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source
from askcause.questions.possible_effects import PossibleEffects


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
