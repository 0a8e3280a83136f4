"""Ask a table a causal question: a number with an honest interval, a picture and a reason.

The names in `__all__` are the public interface. The modules beneath this one are private.
"""

from askcause.answers import Answer, load
from askcause.discovery import discover
from askcause.errors import AskcauseError, InputError, NotIdentifiable
from askcause.graph import Graph
from askcause.identify.planner import plan
from askcause.identify.plans import Plan
from askcause.network import Network
from askcause.questions import Attribution, Drivers, Effect, Mediation, PossibleEffects, Response, Uplift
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
