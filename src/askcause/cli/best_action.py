"""The command `best-action`."""

from collections.abc import Sequence
from typing import Annotated, Any

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.outcome import UNTIMED, Timing
from askcause.cli.output import PRINTED, Output
from askcause.cli.predict import Out, answer_and_score
from askcause.cli.source import Source
from askcause.core.errors import InputError
from askcause.questions.best_action import BestAction, BestActionAnswer
from askcause.report.answer import Answer


def best_action(
    source: Source,
    *,
    treatment: flags.Treatments,
    on: flags.On,
    timing: Timing = UNTIMED,
    costs: Annotated[
        list[str] | None,
        flag(
            QUESTION,
            "LEVEL=COST",
            "As Call=8, or Offer:Call=8 for several treatments. A cost may name a column. A cost alone, or "
            "Dose=0.5 for several, is that of one unit of a number.",
            several=True,
        ),
    ] = None,
    value: Annotated[
        str,
        flag(QUESTION, "AMOUNT", "What a unit of the outcome is worth, or a column; negative to avoid it."),
    ] = "1",
    budget: Annotated[float | None, flag(QUESTION, "AMOUNT", "The most to spend on the rows in all.")] = None,
    context: Annotated[
        list[str] | None, flag(QUESTION, "NAME", "What the choice may depend on.", several=True)
    ] = None,
    at: Annotated[
        list[str] | None,
        flag(QUESTION, "VALUE", "The actions to choose among; 1,0 for several treatments.", several=True),
    ] = None,
    baseline: flags.Baseline = None,
    event: flags.Event = None,
    evaluate: Annotated[
        str | None, flag(QUESTION, "COLUMN", "Judge the actions in this column against the recommended ones.")
    ] = None,
    adjust: flags.Adjust = None,
    out: Out = None,
    output: Output = PRINTED,
) -> None:
    """Which action should each row get, at these costs and on this budget?

    Example: askcause best-action customers.csv --graph customers.dot --treatment Offer --on Churned
    --costs Call=8 Discount=25 --value -300 --budget 50000 --out list.csv
    """
    treatments = source.names(treatment)
    question = BestAction(
        treatments,
        timing.outcome(on),
        costs=_costs(costs, treatments) if costs else None,
        value=_amount(value),
        budget=budget,
        context=source.names(context),
        at=at and ([flags.setting(one, treatments) for one in at] if treatments[1:] else flags.names(at, ())),
        baseline=flags.setting(baseline, treatments),
        event=event,
    )

    def shown(answer: Answer) -> Answer:
        assert isinstance(answer, BestActionAnswer)
        return answer if evaluate is None else answer.evaluate(evaluate)

    answer_and_score(lambda: source.ask(question, adjust=adjust), source, out, output, shown)


def _amount(token: str) -> float | str:
    """A number, or else a column's name."""
    try:
        number = float(token)
    except ValueError:
        return token.strip()
    return int(number) if number.is_integer() else number


def _costs(tokens: Sequence[str], treatments: Sequence[str]) -> Any:
    found: dict[str, dict[str | None, float | str]] = {}
    for token in tokens:
        key, paired, cost = token.rpartition("=")
        name = max((one for one in treatments if f"{key}:".startswith(f"{one}:")), key=len, default=None)
        if name is None and treatments[1:]:
            raise InputError(
                f"With several treatments, write a cost as {treatments[0]}:LEVEL=COST, not {token!r}."
            )
        level = key[len(name) + 1 :] if name and (key != name or treatments[1:]) else key
        own, place = found.setdefault(name or treatments[0], {}), level.strip() or None
        if (paired and not key) or not cost.strip():
            raise InputError(f"--costs takes a level, = and a cost, as in Call=8, not {token!r}.")
        if place in own or None in own or (own and place is None):
            raise InputError(
                f"--costs cannot take {token!r} beside the others. Give each level one cost, as in Call=8, "
                'and put one that has spaces in quotes, as in "No offer=0".'
            )
        own[place] = _amount(cost)
    costs = {name: own.get(None, own) for name, own in found.items()}
    return costs if treatments[1:] else costs[treatments[0]]
