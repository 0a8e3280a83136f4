"""The commands `uplift` and `predict`."""

from typing import Annotated, Any

import polars as pl

from askcause.answers import load
from askcause.cli import flags
from askcause.cli.flags import OUTPUT, QUESTION, flag
from askcause.cli.output import PRINTED, Output, check_targets
from askcause.cli.source import Source, files_named
from askcause.cli.terminal import tell, working
from askcause.questions import Uplift
from askcause.table.writing import write_table


def uplift(
    source: Source,
    *,
    treatment: flags.Treatment,
    on: flags.On,
    level: flags.Level = None,
    baseline: flags.Baseline = None,
    event: flags.Event = None,
    context: Annotated[
        list[str] | None, flag(QUESTION, "NAME", "What the effect may depend on.", several=True)
    ] = None,
    adjust: flags.Adjust = None,
    estimator: Annotated[str, flag(flags.METHOD, "NAME", "auto, single_model or two_models.")] = "auto",
    output: Output = PRINTED,
) -> None:
    """For whom does a treatment work?"""
    question = Uplift(
        treatment, on, level=level, baseline=baseline, context=source.names(context), event=event
    )
    output.answer(lambda: source.ask(question, adjust=adjust, estimator=estimator), source.inputs)


def predict(answer: str, data: str, /, *, out: Annotated[str, flag(OUTPUT, "FILE", "The scores.")]) -> None:
    """Score new rows with a stored uplift answer."""
    check_targets([out], files_named(answer, data))
    with working():
        stored: Any = load(answer)
        scores = stored.predict(data)
    write_table(pl.DataFrame({"uplift": scores}), out)
    tell(f"Wrote {out}")
