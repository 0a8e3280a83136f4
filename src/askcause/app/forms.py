"""A form for each question in the one list, and the question that a filled form asks."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import askcause
from askcause.app import wording
from askcause.core.errors import InputError
from askcause.core.spec import Spec
from askcause.questions import QUESTIONS
from askcause.questions.arguments import Parameter
from askcause.questions.base import Kind, Question, kind_of

SCORING_METHODS = ("choose", "predict", "shares")
_PROMINENT = ("level", "baseline", "event", "at", "model")
# A check takes a whole question. Like its command, its form takes the two names of an effect.
_OF_CHECK = (Parameter("treatment", "treatment", False), Parameter("on", "variable", False))


@cache
def forms() -> list[dict[str, Any]]:
    return [_form(title, listing.heading) for title, listing in QUESTIONS.items()]


def parameters(title: str) -> tuple[Parameter, ...]:
    return _OF_CHECK if title == "check" else kind_of(title).question.parameters()


def arguments_of(title: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the form's values that belong to the question, where they are not its defaults."""
    arguments = {}
    for one in parameters(title):
        value = values.get(one.name)
        if value not in (None, "", [], {}, one.default):
            arguments[one.name] = _typed(value) if one.takes == "other" else value
        elif one.required:
            raise InputError(f"Fill in “{_label(title, one.name)}” first.")
    return arguments


def question_of(title: str, values: Mapping[str, Any]) -> Question:
    arguments = arguments_of(title, values)
    if title == "check" and arguments:
        if len(arguments) < len(_OF_CHECK):
            raise InputError("An effect needs a treatment and an outcome. Choose both, or neither.")
        arguments = {"question": askcause.Effect(**arguments)}
    return kind_of(title).question(**arguments)


def name_of(title: str) -> str:
    return wording.QUESTIONS[title][0] if title in wording.QUESTIONS else wording.plainly(title)


def _form(title: str, heading: str) -> dict[str, Any]:
    kind = kind_of(title)
    own = (kind.question.__doc__ or "").partition("\n")[0].replace("`", "")
    fields = [
        _field(title, one.name, one.takes, one.default, one.required)
        | {
            "choices": [
                (choice, wording.CHOICES.get(choice, wording.plainly(choice))) for choice in one.choices
            ]
        }
        for one in parameters(title)
    ]
    return {
        "title": title,
        "heading": heading,
        "name": name_of(title),
        "about": wording.QUESTIONS[title][1] if title in wording.QUESTIONS else own,
        "fields": fields + _beyond_the_question(title, kind),
    }


def _beyond_the_question(title: str, kind: Kind) -> list[dict[str, Any]]:
    """The model that it takes, and what its answer can go on to do."""
    can = {name for answer in kind.answers.values() for name in dir(answer)}
    offered = [
        (kind.takes_model, _field(title, "model", "file")),
        (kind.takes_model, _field(title, "missing", "number")),
        ("policy" in can, _field(title, "cost", "number")),
        ("policy" in can, _field(title, "value", "number")),
        ("sensitivity" in can, _field(title, "sensitivity", "flag", False)),
        (not can.isdisjoint(SCORING_METHODS), _field(title, "scores", "flag", kind.scores_rows)),
    ]
    return [field for is_offered, field in offered if is_offered]


def _field(title: str, name: str, takes: str, default: Any = None, required: bool = False) -> dict[str, Any]:
    return {
        "name": name,
        "label": _label(title, name),
        "takes": takes,
        "default": default,
        "required": required,
        "prominent": required or name in _PROMINENT or title == "check",
    }


def _label(title: str, name: str) -> str:
    return wording.LABELS.get((title, name)) or wording.LABELS.get(name) or wording.plainly(name)


def _typed(text: str) -> Any:
    """An argument that has no control of its own is typed as in Python. Anything else is a name."""
    with suppress(SyntaxError, ValueError, TypeError):
        return _literal(ast.parse(text.strip(), mode="eval").body)
    return text


def _literal(node: ast.expr | None) -> Any:
    """As `ast.literal_eval`, with the library's own frozen values too. Nothing else is ever called."""
    match node:
        case ast.Dict(keys, values):
            return dict(zip(map(_literal, keys), map(_literal, values), strict=True))
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), given, named):
            value = getattr(askcause, name, None)
            if isinstance(value, type) and issubclass(value, Spec):
                return value(*map(_literal, given), **{str(one.arg): _literal(one.value) for one in named})
    return ast.literal_eval(node or "")
