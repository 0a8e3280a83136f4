"""A question and a known network, to a result."""

from collections.abc import Callable
from typing import Any

from askcause.core.errors import InputError
from askcause.core.values import choose_event
from askcause.core.words import listed
from askcause.exact.effects import Findings, drivers, effect, response
from askcause.exact.known import KnownNetwork, check_names
from askcause.exact.means import Outcome
from askcause.exact.mediation import mediation
from askcause.questions import Drivers, Effect, Mediation, Question, Response
from askcause.results import Result, tabulate

_ANSWERS: dict[type[Question], Callable[[Outcome, Any], Findings]] = {
    Effect: effect,
    Response: response,
    Mediation: mediation,
    Drivers: drivers,
}


def exact_result(network: KnownNetwork, question: Question) -> Result:
    if not isinstance(question, Effect | Response | Mediation | Drivers):
        raise InputError(
            f"A network answers {listed(kind.__name__ for kind in _ANSWERS)} exactly, not {_kind(question)}. "
            "Put other questions to a Study of its rows: Study(network.sample(100_000), network.graph)."
        )
    check_names(question.variables, network.graph.nodes)
    event = choose_event(question.on, network.values[question.on], question.event)
    rows, warnings = _ANSWERS[type(question)](Outcome(network, question.on, event), question)
    method = ("Computed exactly from the network's probabilities, with no sampling error.",)
    return Result(
        question, network.graph, tabulate(rows), warnings=warnings, event=event, exact=True, method=method
    )


def _kind(question: object) -> str:
    return type(question).__name__ if isinstance(question, Question) else repr(question)
