"""The command `audit`."""

from askcause.cli import flags
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source


def audit(source: Source, *, on: flags.On, event: flags.Event = None, output: Output = PRINTED) -> None:
    """Where is a model's SHAP story not the causal one, and why?"""
    output.answer(lambda: source.study().audit(on=on, event=event), source.inputs)
