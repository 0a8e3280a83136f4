"""What an outcome would be at each value of a treatment."""

from askcause.questions.base import Kind
from askcause.questions.response.estimation import estimate_response, exact_response
from askcause.questions.response.question import Response, ResponseResult
from askcause.questions.response.view import ResponseView
from askcause.report.answer import EstimateAnswer

__all__ = ["KIND", "Response", "ResponseAnswer"]


class ResponseAnswer(EstimateAnswer):
    """A row for each value (`level`) and group.

    `conf_low` and `conf_high` hold the truth at one value. For a continuous treatment, `band_low` and
    `band_high` hold it at all the values of a group's curve at once.

    The plot shows the first six groups. On the adjustment route its thin lines are the outcome model's
    predictions for up to 40 rows (ICE curves): they hint at how rows differ, and carry no interval.
    """

    _view_class = ResponseView


KIND = Kind(
    Response, {ResponseResult: ResponseAnswer}, estimate_response, exact_response, estimators=("auto", "pdp")
)
