"""Ask a table a causal question: a number with an honest interval, a picture and a reason.

The names in `__all__` are the public interface. The modules beneath this one are private.
"""

import importlib
from typing import TYPE_CHECKING

from askcause.questions import QUESTIONS as _QUESTIONS

__version__ = "1.1.0"

_HOMES = {
    "core.errors": ("AskcauseError", "InputError", "NotIdentifiable"),
    "core.between": ("Between",),
    "core.time_to": ("TimeTo",),
    "discovery": ("discover",),
    "explain.model_file": ("read_model",),
    "graph": ("Graph",),
    "identify.plans": ("Plan",),
    "network": ("Network",),
    "questions.base": ("plan",),
    "questions.stored": ("load",),
    "report.answer": ("Answer",),
    "report.collection": ("report",),
    "study": ("Study",),
    **{f"questions.{title}": listing.exports for title, listing in _QUESTIONS.items()},
}

if TYPE_CHECKING:
    from askcause.core.between import Between as Between
    from askcause.core.errors import AskcauseError as AskcauseError
    from askcause.core.errors import InputError as InputError
    from askcause.core.errors import NotIdentifiable as NotIdentifiable
    from askcause.core.time_to import TimeTo as TimeTo
    from askcause.discovery import discover as discover
    from askcause.explain.model_file import read_model as read_model
    from askcause.graph import Graph as Graph
    from askcause.identify.plans import Plan as Plan
    from askcause.network import Network as Network
    from askcause.questions.attribution import Attribution as Attribution
    from askcause.questions.base import plan as plan
    from askcause.questions.best_action import BestAction as BestAction
    from askcause.questions.bounds import Bounds as Bounds
    from askcause.questions.change import Change as Change
    from askcause.questions.drivers import Drivers as Drivers
    from askcause.questions.effect import Effect as Effect
    from askcause.questions.mediation import Mediation as Mediation
    from askcause.questions.possible_effects import PossibleEffects as PossibleEffects
    from askcause.questions.response import Response as Response
    from askcause.questions.stored import load as load
    from askcause.questions.uplift import Uplift as Uplift
    from askcause.questions.what_if import Shift as Shift
    from askcause.questions.what_if import WhatIf as WhatIf
    from askcause.report.answer import Answer as Answer
    from askcause.report.collection import report as report
    from askcause.study import Study as Study
else:
    # Python binds a subpackage's name here when it is first imported, and never again. It is the function's.
    importlib.import_module("askcause.report")
    del globals()["report"]
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
        """Each name is imported on first use, so that importing askcause costs next to nothing."""
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"askcause.{home}"), name)
        raise AttributeError(f"module 'askcause' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
