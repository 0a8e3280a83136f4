"""Ask a table a causal question: a number with an honest interval, a picture and a reason.

The names in `__all__` are the public interface. The modules beneath this one are private.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askcause.answers import Answer, load
    from askcause.core.errors import AskcauseError, InputError, NotIdentifiable
    from askcause.discovery import discover
    from askcause.graph import Graph
    from askcause.identify.plans import Plan
    from askcause.network import Network
    from askcause.questions import Attribution, Drivers, Effect, Mediation, PossibleEffects, Response, Uplift
    from askcause.questions.planning import plan
    from askcause.study import Study

__version__ = "1.0.0"

__all__ = [
    "Answer",
    "AskcauseError",
    "Attribution",
    "Drivers",
    "Effect",
    "Graph",
    "InputError",
    "Mediation",
    "Network",
    "NotIdentifiable",
    "Plan",
    "PossibleEffects",
    "Response",
    "Study",
    "Uplift",
    "discover",
    "load",
    "plan",
]

_HOMES = {
    "answers": ("Answer", "load"),
    "discovery": ("discover",),
    "core.errors": ("AskcauseError", "InputError", "NotIdentifiable"),
    "graph": ("Graph",),
    "questions.planning": ("plan",),
    "identify.plans": ("Plan",),
    "network": ("Network",),
    "questions": ("Attribution", "Drivers", "Effect", "Mediation", "PossibleEffects", "Response", "Uplift"),
    "study": ("Study",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Each name is imported on first use, so that importing askcause costs next to nothing."""
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"askcause.{home}"), name)
        raise AttributeError(f"module 'askcause' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
