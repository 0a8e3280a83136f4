"""The command `plan`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.effect import Instruments
from askcause.cli.flags import METHOD, QUESTION, flag
from askcause.cli.output import check_picture, check_targets, write_picture
from askcause.cli.source import files_named, read_graph
from askcause.cli.terminal import warn
from askcause.core.errors import InputError
from askcause.questions import base
from askcause.questions.base import TreatmentQuestion
from askcause.questions.effect import Effect
from askcause.questions.mediation import Mediation
from askcause.report.document import plan_json
from askcause.report.text import plan_text


def plan(
    *,
    graph: Annotated[str, flag(QUESTION, "GRAPH", flags.GRAPH_HELP)],
    treatment: Annotated[
        list[str] | None,
        flag(QUESTION, "NAME", "The variable to change; several for a joint intervention.", several=True),
    ] = None,
    on: Annotated[str | None, flag(QUESTION, "NAME", "The outcome.")] = None,
    by: flags.By = None,
    where: flags.Where = None,
    through: flags.Through = None,
    instrument: Instruments = None,
    latent: flags.Latent = None,
    adjust: flags.Adjust = None,
    alternatives: Annotated[int, flag(METHOD, "N", "How many other valid sets to list.")] = 5,
    encoding: flags.Encoding = None,
    json: flags.Json = False,
    plot: flags.Plot = None,
) -> None:
    """Which columns may a model see to answer a question, and why? Needs no data.

    Example: askcause plan --graph 'Age -> Drug -> Cure; Age -> Cure' --treatment Drug --on Cure

    With --through it plans a mediation, and with --instrument its effect. With --plot and no question it
    draws the graph.
    """
    if alternatives < 0:
        raise InputError(f"--alternatives counts sets, so it cannot be {alternatives}. Give 0 or more.")
    if through and (by or where or instrument):
        raise InputError("A mediation (--through) takes no --by, --where or --instrument. Leave those out.")
    check_picture(plot)
    check_targets([plot], files_named(graph))
    causal = read_graph(graph, latent, encoding)
    if plot is not None and not any([treatment, on, by, where, through, instrument, adjust, json]):
        write_picture(causal.plot(), plot)
        warn(causal.warnings)
        return
    if treatment is None or on is None:
        raise InputError(
            "A plan needs a question: give --treatment and --on. To see the graph alone, give only --graph "
            "and --plot."
        )
    treatments, groups, mediators = (
        flags.names(given, causal.nodes) or [] for given in (treatment, by, through)
    )
    conditions = flags.conditions(where, causal.nodes)
    question: TreatmentQuestion = (
        Mediation(treatments, on, through=mediators)  # type: ignore[arg-type]
        if through
        else Effect(
            treatments,
            on,
            by=groups or None,
            where=conditions,
            instrument=flags.names(instrument, causal.nodes),
        )
    )
    found = base.plan(question, causal, adjust=flags.adjustment(adjust, causal.nodes))
    if plot is not None:
        write_picture(found.plot(), plot)
    others = found.alternatives(alternatives)
    print(plan_json(found, others) if json else plan_text(found, others))
    warn(found.warnings)
