"""The command `audit`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.model import Missing, model_in
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source, files_named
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
    missing: Missing = None,
    treatments: Annotated[
        list[str] | None, flag(QUESTION, "NAME", "The variables to judge; by default all.", several=True)
    ] = None,
    event: flags.Event = None,
    output: Output = PRINTED,
) -> None:
    """Where is a model's SHAP story not the causal one, and why?

    Example: askcause audit customers.csv --graph customers.dot --on Renewal --model model.json
    """

    def work() -> Answer:
        judged = source.names(treatments)
        return source.study().audit(model_in(model, missing), on=on, event=event, treatments=judged)

    output.answer(work, [*source.inputs, *files_named(model)])
