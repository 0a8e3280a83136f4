"""The answer to `Uplift`."""

from askcause.answers.base import PlannedAnswer
from askcause.render.uplift import UpliftView


class UpliftAnswer(PlannedAnswer):
    view = UpliftView
