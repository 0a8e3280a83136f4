"""The answer to `PossibleEffects`."""

from askcause.answers.base import ManyPlansAnswer
from askcause.render.possible_effects import PossibleEffectsView


class PossibleEffectsAnswer(ManyPlansAnswer):
    _view_class = PossibleEffectsView
