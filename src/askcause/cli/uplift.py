"""The command `uplift`."""

from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.outcome import UNTIMED, Timing
from askcause.cli.output import PRINTED, Output
from askcause.cli.predict import Out, answer_and_score
from askcause.cli.predict import predict as predict
from askcause.cli.source import Source
from askcause.questions.uplift import Uplift, UpliftAnswer, flagged_stakes


def uplift(
    source: Source,
    *,
    treatment: flags.Treatment,
    on: flags.On,
    timing: Timing = UNTIMED,
    level: Annotated[
        str | None, flag(QUESTION, "VALUE", "The treatment's value to ask about, if it has more than two.")
    ] = None,
    baseline: flags.Baseline = None,
    event: flags.Event = None,
    context: Annotated[
        list[str] | None, flag(QUESTION, "NAME", "What the effect may depend on.", several=True)
    ] = None,
    cost: Annotated[
        float | None, flag(QUESTION, "AMOUNT", "The cost of treating one row: decide whom to treat.")
    ] = None,
    value: Annotated[
        float | None,
        flag(
            QUESTION,
            "AMOUNT",
            "What one more unit of the outcome is worth: 1 by default, negative to avoid it.",
        ),
    ] = None,
    adjust: flags.Adjust = None,
    estimator: Annotated[str, flag(flags.METHOD, "NAME", "auto, single_model or two_models.")] = "auto",
    out: Out = None,
    output: Output = PRINTED,
) -> None:
    """For whom does a treatment work?

    Example: askcause uplift customers.csv --graph customers.dot --treatment Discount --on Renewal --cost 6
    --value 100 --out scores.csv
    """
    question = Uplift(
        treatment,
        timing.outcome(on),
        level=level,
        baseline=baseline,
        context=source.names(context),
        event=event,
    )
    stakes = flagged_stakes(cost, value)

    def asked() -> UpliftAnswer:
        answer = source.ask(question, adjust=adjust, estimator=estimator)
        assert isinstance(answer, UpliftAnswer)
        return answer.policy(stakes.cost, stakes.value).answer if stakes else answer

    answer_and_score(asked, source, out, output)
