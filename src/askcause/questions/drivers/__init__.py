"""Which variables move an outcome, and by how much."""

from askcause.questions.base import Kind
from askcause.questions.drivers.estimation import estimate_drivers
from askcause.questions.drivers.exact import exact_drivers
from askcause.questions.drivers.question import Drivers, DriversResult
from askcause.questions.drivers.view import DriversView
from askcause.report.answer import ManyPlansAnswer

__all__ = ["KIND", "Drivers", "DriversAnswer"]


class DriversAnswer(ManyPlansAnswer):
    _view_class = DriversView


KIND = Kind(
    Drivers, {DriversResult: DriversAnswer}, estimate_drivers, exact_drivers, estimators=("auto", "pdp")
)
