"""The answer to `Check`."""

from askcause.answers.base import Answer
from askcause.render.check import CheckView


class CheckAnswer(Answer):
    view = CheckView
