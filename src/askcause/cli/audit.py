"""The command `audit`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source, files_named
from askcause.explain import read_model
from askcause.report.answer import Answer


def audit(
    source: Source,
    *,
    on: flags.On,
    model: Annotated[
        str | None,
        flag(
            QUESTION,
            "FILE",
            "An XGBoost (.json, .ubj) or LightGBM (.txt) model; by default one is trained on all variables.",
        ),
    ] = None,
    event: flags.Event = None,
    output: Output = PRINTED,
) -> None:
    """Where is a model's SHAP story not the causal one, and why?

    Example: askcause audit customers.csv --graph customers.dot --on Renewal --model model.json
    """

    def work() -> Answer:
        return source.study().audit(None if model is None else read_model(model), on=on, event=event)

    output.answer(work, [*source.inputs, *files_named(model)])
