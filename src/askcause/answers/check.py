"""The answer to `Check`."""

from askcause.answers.base import Answer
from askcause.render.check import CheckView


class CheckAnswer(Answer):
    _view_class = CheckView
