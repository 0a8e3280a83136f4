"""How strong a hidden confounder would have to be to erase an effect."""

from askcause.answers.base import Answer
from askcause.render.sensitivity import SensitivityView


class Sensitivity(Answer):
    view = SensitivityView
