"""How much of an effect passes through some variables."""

from askcause.questions.base import Kind
from askcause.questions.mediation.estimation import estimate_mediation
from askcause.questions.mediation.exact import exact_mediation
from askcause.questions.mediation.question import Mediation, MediationResult
from askcause.questions.mediation.view import MediationView
from askcause.report.answer import EstimateAnswer

__all__ = ["KIND", "Mediation", "MediationAnswer"]


class MediationAnswer(EstimateAnswer):
    _view_class = MediationView


KIND = Kind(Mediation, {MediationResult: MediationAnswer}, estimate_mediation, exact_mediation)
