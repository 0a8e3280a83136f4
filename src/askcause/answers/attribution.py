"""The answer to `Attribution`."""

from askcause.answers.base import Answer
from askcause.render.attribution import AttributionView


class AttributionAnswer(Answer):
    view = AttributionView
