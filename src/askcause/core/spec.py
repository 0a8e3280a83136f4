"""The frozen values that users write, such as a question, and any value as JSON that keeps its type."""

import datetime
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np

_TITLED: dict[str, type["Spec"]] = {}
_MOMENTS: dict[str, Any] = {"datetime": datetime.datetime, "date": datetime.date, "time": datetime.time}


class Spec:
    """A frozen dataclass whose fields are its public arguments. `title` names it in JSON."""

    title: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "title" in vars(cls):
            _TITLED[cls.title] = cls

    def arguments(self) -> dict[str, Any]:
        """The arguments that would make it again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]


def to_tagged(value: Any) -> Any:
    """A sequence is an array. What else JSON has no word for is an object that says what it is."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, list | tuple):
        return [to_tagged(part) for part in value]
    if isinstance(value, Mapping):
        return {"map": to_tagged(list(value.items()))}
    if isinstance(value, Spec):
        return {"kind": value.title, "arguments": {k: to_tagged(v) for k, v in value.arguments().items()}}
    return next(
        ({tag: value.isoformat()} for tag, kind in _MOMENTS.items() if isinstance(value, kind)), value
    )


def from_tagged(tagged: Any) -> Any:
    if isinstance(tagged, list):
        return tuple(map(from_tagged, tagged))
    if not isinstance(tagged, dict):
        return tagged
    if "kind" in tagged:
        return _TITLED[tagged["kind"]](**{k: from_tagged(v) for k, v in tagged["arguments"].items()})
    [(tag, content)] = tagged.items()
    return dict(from_tagged(content)) if tag == "map" else _MOMENTS[tag].fromisoformat(content)
