"""The answer to `Response`."""

from askcause.answers.base import EstimateAnswer
from askcause.render.response import ResponseView


class ResponseAnswer(EstimateAnswer):
    _view_class = ResponseView
