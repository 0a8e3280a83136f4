"""What questions take as arguments. A field's type says how it is checked, and what a form offers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import cache
from typing import Annotated, Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

import numpy as np

from askcause.core.between import Between
from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.shift import Shift
from askcause.core.time_to import TimeTo
from askcause.core.words import listed, suggestion

Takes: TypeAlias = Literal[
    "variable", "outcome", "treatment", "treatments", "variables", "any_variables", "conditions", "changes",
    "level", "levels", "event", "choice", "other",
]  # fmt: skip

Variable: TypeAlias = Annotated[str, "variable"]
Outcome: TypeAlias = Annotated[str | TimeTo, "outcome"]
"""A variable, or the time to it. `str` of either is the variable's name."""
Treatment: TypeAlias = Annotated[str, "treatment"]
Treatments: TypeAlias = Annotated[str | Sequence[str], "treatments"]
"""One, kept as text, or several for a joint intervention."""
Variables: TypeAlias = Annotated[str | Sequence[str], "variables"]
"""At least one, kept as a tuple."""
AnyVariables: TypeAlias = Annotated[str | Sequence[str], "any_variables"]
"""The same, but it may be empty."""
Conditions: TypeAlias = Annotated[Mapping[str, Value | Between | Sequence[Value]], "conditions"]
"""For each variable, a value, a range, or a list of which any will do."""
Changes: TypeAlias = Annotated[Mapping[str, Value | Shift], "changes"]
"""For each variable, a value to set or a shift."""
Level: TypeAlias = Annotated[Value | Sequence[Value], "level"]
"""A value of the treatment, or one for each of several."""
Levels: TypeAlias = Annotated[Sequence[Value | Sequence[Value]], "levels"]
Event: TypeAlias = Annotated[Value, "event"]
"""A value of the outcome."""

_NAMING = (
    "variable",
    "outcome",
    "treatment",
    "treatments",
    "variables",
    "any_variables",
    "conditions",
    "changes",
)


@dataclass(frozen=True)
class Parameter:
    """One argument of a question. A `Literal` takes a `choice`, and a type not named here takes `other`."""

    name: str
    takes: Takes
    required: bool
    default: Any = None
    choices: tuple[str, ...] = ()

    @property
    def names_variables(self) -> bool:
        return self.takes in _NAMING

    def checked(self, given: Any) -> Any:
        """The argument in its frozen form, or an error that says what it should have been."""
        name, takes = self.name, self.takes
        if given is None and not self.required and self.default is None:
            return None
        if takes == "choice" and given not in self.choices:
            near = suggestion(str(given), self.choices)
            raise InputError(f"{name} must be {listed(self.choices, 'or')}, not {given!r}.{near}")
        if takes == "conditions":
            if not isinstance(given, Mapping):
                raise InputError(f"{name} must be like {{'Region': 'North'}}, not {given!r}.")
            return _Frozen({_name(name, key): _condition(key, one) for key, one in given.items()}) or None
        if takes == "changes":
            if not isinstance(given, Mapping) or not given:
                raise InputError(
                    f"{name} must be like {{'Price': Shift(times=1.05), 'Plan': 'Annual'}}, not {given!r}."
                )
            return _Frozen({_name(name, key): _change(key, one) for key, one in given.items()})
        value = _plain(given)
        if takes == "outcome" and isinstance(value, TimeTo):
            return value
        if takes in ("variable", "outcome"):
            return _name(name, value)
        several = value if isinstance(value, tuple) else (value,)
        if not several and takes in ("treatment", "treatments", "variables", "levels"):
            raise InputError(f"{name} is an empty list. Give at least one.")
        if self.names_variables:
            names = tuple(_name(name, one) for one in several)
            return names[0] if takes in ("treatment", "treatments") and len(names) == 1 else names
        return several if takes == "levels" else value


@cache
def parameters_of(question: type[Any]) -> tuple[Parameter, ...]:
    """The arguments of a dataclass, in order."""
    hints, found = get_type_hints(question, include_extras=True), []
    for field in fields(question):
        hint = hints[field.name]
        if get_origin(hint) is Union:  # `Variable | None` takes what its first part does
            hint = get_args(hint)[0]
        choices = get_args(hint) if get_origin(hint) is Literal else ()
        takes: Any = get_args(hint)[1] if get_origin(hint) is Annotated else "choice" if choices else "other"
        required = field.default is MISSING
        found.append(Parameter(field.name, takes, required, None if required else field.default, choices))
    return tuple(found)


class _Frozen(dict[Any, Any]):
    """A mapping that can be hashed with its question."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def _name(argument: str, given: object) -> str:
    if not isinstance(given, str):
        raise InputError(f"{argument} takes a variable's name as text, not {given!r}.")
    return given


def _condition(name: str, given: object) -> Any:
    value = _plain(given)
    parts = value if isinstance(value, tuple) else ()
    if value == () or isinstance(value, dict) or not all(isinstance(part, Value) for part in parts):
        raise InputError(
            f"where takes a value of {name}, a list of its values or a range such as Between(10, None), "
            f"not {given!r}."
        )
    return parts[0] if len(parts) == 1 else value


def _change(name: str, given: object) -> Any:
    if not isinstance(value := _plain(given), Value | Shift):
        raise InputError(
            f"A change of {name} is one value to set, or a shift such as Shift(plus=1), not {given!r}. "
            "To try several values, ask for a Response."
        )
    return value


def _plain(given: Any) -> Any:
    if isinstance(given, np.generic):
        return given.item()
    if isinstance(given, Mapping):
        return _Frozen({_plain(key): _plain(value) for key, value in given.items()})
    if isinstance(given, set | frozenset):
        return _plain(sorted(given))
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(_plain, given))
    return given
