"""What an outcome would be at each value of a treatment."""

from askcause.questions.base import Kind
from askcause.questions.response.estimation import estimate_response, exact_response
from askcause.questions.response.question import Response, ResponseResult
from askcause.questions.response.view import ResponseView
from askcause.report.answer import EstimateAnswer

__all__ = ["KIND", "Response", "ResponseAnswer"]


class ResponseAnswer(EstimateAnswer):
    _view_class = ResponseView


KIND = Kind(
    Response, {ResponseResult: ResponseAnswer}, estimate_response, exact_response, estimators=("auto", "pdp")
)
