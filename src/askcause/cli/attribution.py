"""The command `attribution`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import OUTPUT, QUESTION, flag
from askcause.cli.model import Missing, model_in
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source, files_named
from askcause.cli.terminal import tell, working
from askcause.data.writing import write_table
from askcause.questions.attribution import Attribution
from askcause.questions.attribution.question import AttributionKind


def attribution(
    source: Source,
    *,
    on: flags.On,
    kind: Annotated[AttributionKind, flag(QUESTION, "KIND", "Which Shapley value.")] = "do",
    model: Annotated[
        str | None,
        flag(QUESTION, "FILE", "An XGBoost (.json, .ubj) or LightGBM (.txt) model, for any kind but do."),
    ] = None,
    missing: Missing = None,
    event: flags.Event = None,
    out: Annotated[str | None, flag(OUTPUT, "FILE", "Write every row's shares, in order.")] = None,
    output: Output = PRINTED,
) -> None:
    """Share an outcome among its causes, by Shapley values that respect the graph.

    Example: askcause attribution customers.csv --graph customers.dot --on Renewal --out shares.csv
    """
    question = Attribution(on, kind=kind, event=event)
    output.check([*source.inputs, *files_named(model)], out)
    with working():
        answer = source.study().ask(question, model=model_in(model, missing))
        shares = None if out is None else answer.shares()
    if out is not None and shares is not None:
        write_table(shares, out)
        tell(f"Wrote {out}")
    output.deliver(answer)
