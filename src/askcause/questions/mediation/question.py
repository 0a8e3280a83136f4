"""What `Mediation` asks, and what it finds."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar

from askcause.core.values import names_in
from askcause.identify.estimand import Estimand
from askcause.questions.arguments import (
    Event,
    Level,
    Treatment,
    Variable,
    Variables,
)
from askcause.questions.base import TreatmentQuestion
from askcause.report.result import Result


@dataclass(frozen=True)
class Mediation(TreatmentQuestion):
    """How much of an effect passes `through` some variables (indirect), and how much does not (direct)."""

    title: ClassVar[str] = "mediation"
    treatment: Treatment
    on: Variable
    _: KW_ONLY
    through: Variables
    level: Level | None = None
    baseline: Level | None = None
    event: Event | None = None

    @property
    def estimand(self) -> Estimand:
        return replace(super().estimand, mediators=names_in(self.through))


@dataclass(frozen=True, eq=False, kw_only=True)
class MediationResult(Result):
    """For each level, the rows of the `term`s total, direct and indirect, in that order."""

    question: Mediation
