"""The answer to `Mediation`."""

from askcause.answers.base import EstimateAnswer
from askcause.render.mediation import MediationView


class MediationAnswer(EstimateAnswer):
    _view_class = MediationView
