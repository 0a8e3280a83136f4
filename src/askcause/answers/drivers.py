"""The answer to `Drivers`."""

from askcause.answers.base import ManyPlansAnswer
from askcause.render.drivers import DriversView


class DriversAnswer(ManyPlansAnswer):
    _view_class = DriversView
