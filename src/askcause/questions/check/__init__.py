"""Whether the data contradict the graph."""

from askcause.questions.base import Kind
from askcause.questions.check.estimation import check_graph
from askcause.questions.check.question import Check, CheckResult
from askcause.questions.check.view import CheckView
from askcause.report.answer import Answer

__all__ = ["KIND", "Check", "CheckAnswer"]


class CheckAnswer(Answer):
    _view_class = CheckView


KIND = Kind(Check, {CheckResult: CheckAnswer}, check_graph, takes_adjust=False)
