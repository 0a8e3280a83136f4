"""The command `mediation`."""

from askcause.cli import flags
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source
from askcause.questions.mediation import Mediation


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
