"""The objects that a user gets back: one class for each kind of question."""

from collections.abc import Iterable

from askcause.answers.attribution import AttributionAnswer
from askcause.answers.audit import AuditAnswer
from askcause.answers.base import Answer
from askcause.answers.check import CheckAnswer
from askcause.answers.drivers import DriversAnswer
from askcause.answers.effect import EffectAnswer
from askcause.answers.mediation import MediationAnswer
from askcause.answers.possible_effects import PossibleEffectsAnswer
from askcause.answers.response import ResponseAnswer
from askcause.answers.uplift import UpliftAnswer
from askcause.core.files import PathLike
from askcause.results import Result
from askcause.store import load as stored_result

__all__ = [
    "Answer",
    "AttributionAnswer",
    "AuditAnswer",
    "CheckAnswer",
    "EffectAnswer",
    "UpliftAnswer",
    "answer_for",
    "load",
]

_ANSWERS: dict[str, type[Answer]] = {
    "attribution": AttributionAnswer,
    "audit": AuditAnswer,
    "check": CheckAnswer,
    "drivers": DriversAnswer,
    "effect": EffectAnswer,
    "mediation": MediationAnswer,
    "possible_effects": PossibleEffectsAnswer,
    "response": ResponseAnswer,
    "uplift": UpliftAnswer,
}


def answer_for(result: Result, inputs: Iterable[PathLike] = ()) -> Answer:
    return _ANSWERS[result.question.title](result, inputs)


def load(path: PathLike) -> Answer:
    """The answer that `answer.save(path)` stored."""
    return answer_for(stored_result(path))
