"""The three exceptions. Every message says what was found, why it matters and what to do."""

from collections.abc import Iterable


class AskcauseError(Exception):
    """Anything that askcause refuses to do."""


class InputError(AskcauseError):
    """The table, the graph or the question is wrong."""


class NotIdentifiable(AskcauseError):
    """No amount of such data answers the question. `remedies` lists, in sentences, what would."""

    def __init__(self, reason: str, remedies: Iterable[str] = ()) -> None:
        self.reason = reason
        self.remedies = tuple(remedies)
        super().__init__(self.reason, self.remedies)

    def __str__(self) -> str:
        if not self.remedies:
            return self.reason
        return "\n".join([self.reason, "What would help:", *(f"- {remedy}" for remedy in self.remedies)])
