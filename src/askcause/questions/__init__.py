"""The one list of questions. Each lives in the module of its title, which ends with its `KIND`.

A module is imported only when its question is used. Its command is the function of that title in `cli/`.
"""

from typing import NamedTuple

ASK, EXPLAIN, GRAPH = "Ask a table", "Explain a model", "Work on the graph"


class Listing(NamedTuple):
    """Where a menu shows a question, and the names that `askcause` exports from its module."""

    heading: str
    exports: tuple[str, ...] = ()


QUESTIONS = {
    "effect": Listing(ASK, ("Effect",)),
    "response": Listing(ASK, ("Response",)),
    "uplift": Listing(ASK, ("Uplift",)),
    "best_action": Listing(ASK, ("BestAction",)),
    "what_if": Listing(ASK, ("WhatIf", "Shift")),
    "change": Listing(ASK, ("Change",)),
    "mediation": Listing(ASK, ("Mediation",)),
    "drivers": Listing(ASK, ("Drivers",)),
    "bounds": Listing(ASK, ("Bounds",)),
    "possible_effects": Listing(ASK, ("PossibleEffects",)),
    "audit": Listing(EXPLAIN),
    "attribution": Listing(EXPLAIN, ("Attribution",)),
    "check": Listing(GRAPH),
}
