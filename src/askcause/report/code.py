"""A question as the Python that asks it."""

from collections.abc import Iterable, Mapping
from typing import Any

from askcause.core.spec import Spec

_METHODS = ("audit", "check")


def asking(question: Spec, **options: Any) -> str:
    """`study.ask(ac.Effect(...))`, or a method of the study."""
    if question.title not in _METHODS:
        return call("study.ask", [question], options)
    return call(f"study.{question.title}", [], _given(question) | options)


def call(function: str, given: Iterable[Any], named: Mapping[str, Any]) -> str:
    parts = [*map(_python, given), *(f"{name}={_python(value)}" for name, value in named.items())]
    return f"{function}({', '.join(parts)})"


def _given(value: Spec) -> dict[str, Any]:
    """Its arguments, but for those left at their defaults."""
    defaults = vars(type(value))
    return {
        name: one for name, one in value.arguments().items() if name not in defaults or one != defaults[name]
    }


def _python(value: Any) -> str:
    if isinstance(value, Spec):
        return call(f"ac.{type(value).__name__}", [], _given(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_python(part)}" for key, part in value.items()) + "}"
    return repr(value)
