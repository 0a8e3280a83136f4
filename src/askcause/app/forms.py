"""A form for each question in the one list, and the question that a filled form asks."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import askcause
from askcause.app import wording
from askcause.core.errors import InputError
from askcause.core.spec import Spec, from_tagged
from askcause.questions import QUESTIONS
from askcause.questions.base import Kind, Question, kind_of

_PROMINENT = ("level", "baseline", "event", "at", "model", "costs", "value", "budget", "assume")


class Control(NamedTuple):
    """One field of a form. `takes` names its control in `static/fields.js`."""

    name: str
    takes: str
    required: bool = False
    default: Any = None
    choices: tuple[str, ...] = ()


# Where an argument's type does not say which control suits it.
_TAKES = {
    ("best_action", "costs"): "costs",
    ("best_action", "value"): "amount",
    ("best_action", "budget"): "number",
    ("bounds", "limits"): "pair",
    ("change", "between"): "column",
    ("change", "level"): "side",
    ("change", "baseline"): "side",
    ("effect", "instrument"): "variables",
    ("drivers", "baseline"): "settings",
}
# A check takes a whole question. Like its command, its form takes the two names of an effect.
_OF_CHECK = (Control("treatment", "treatment"), Control("on", "variable"))
# Likewise, an outcome that takes time is its variable and these.
_OF_TIME = (
    Control("time", "duration"),
    Control("horizon", "number"),
    Control("measure", "choice", default="risk", choices=("risk", "time")),
    Control("ongoing", "event"),
)


@cache
def forms() -> list[dict[str, Any]]:
    return [_form(title, listing.heading) for title, listing in QUESTIONS.items()]


def controls(title: str) -> list[Control]:
    """One for each flag of the question's command."""
    if title == "check":
        return list(_OF_CHECK)
    own = [
        Control(one.name, _TAKES.get((title, one.name), one.takes), one.required, one.default, one.choices)
        for one in kind_of(title).question.parameters()
    ]
    return [*own, *_OF_TIME * any(one.takes == "outcome" for one in own)]


def arguments_of(title: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the form's values that belong to the question, where they are not its defaults."""
    arguments, timed = {}, bool(values.get("time"))
    for one in controls(title):
        value = values.get(one.name)
        if one in _OF_TIME and not timed:
            continue
        if value not in (None, "", [], {}, one.default):
            arguments[one.name] = (
                _typed(value) if one.takes == "other" else _read(value, _label(title, one.name))
            )
        elif one.required or one.name == "horizon":
            raise InputError(f"Fill in “{_label(title, one.name)}” first.")
    return arguments


def question_of(title: str, values: Mapping[str, Any]) -> Question:
    arguments = arguments_of(title, values)
    if timing := {one.name: arguments.pop(one.name) for one in _OF_TIME if one.name in arguments}:
        arguments["on"] = askcause.TimeTo(arguments["on"], **timing)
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
    return {
        "title": title,
        "heading": heading,
        "name": name_of(title),
        "about": wording.QUESTIONS[title][1] if title in wording.QUESTIONS else own,
        "fields": [_field(title, one) for one in (*controls(title), *_beyond_the_question(title, kind))],
    }


def _beyond_the_question(title: str, kind: Kind) -> list[Control]:
    """The model that it takes, and what its answer can go on to do."""
    can = {name for answer in kind.answers.values() for name in dir(answer)}
    offered = [
        (kind.takes_model, Control("model", "file")),
        (kind.takes_model, Control("missing", "number")),
        ("policy" in can, Control("cost", "number")),
        ("policy" in can, Control("value", "number")),
        ("sensitivity" in can, Control("sensitivity", "flag", default=False)),
        (
            kind.scores_rows or "shares" in can,
            Control("scores", "flag", default=title in ("uplift", "best_action")),
        ),
    ]
    return [control for is_offered, control in offered if is_offered]


def _field(title: str, control: Control) -> dict[str, Any]:
    name = control.name
    prominent = control.required or name in (*_PROMINENT, "cost") or title == "check"
    return control._asdict() | {
        "label": _label(title, name),
        "hint": wording.HINTS.get((title, name)) or wording.HINTS.get(name),
        "choices": [(one, wording.CHOICES.get(one, wording.plainly(one))) for one in control.choices],
        "prominent": prominent and (title, name) not in wording.SELDOM_NEEDED,
        "needs_time": control in _OF_TIME[1:],
    }


def _label(title: str, name: str) -> str:
    return wording.LABELS.get((title, name)) or wording.LABELS.get(name) or wording.plainly(name)


def _read(value: Any, label: str) -> Any:
    """A range or a shift comes as `{"$": what core.spec.to_tagged makes of it}`."""
    if not isinstance(value, Mapping):
        if value is None or (isinstance(value, list) and None in value):
            raise InputError(f"“{label}” is only partly filled in. Finish it, or clear it.")
        return value
    if isinstance(tagged := value.get("$"), Mapping) and "kind" in tagged:
        if all(one is None for name, one in tagged["arguments"].items() if name != "within"):
            return _read(None, label)
        return from_tagged(tagged)
    return {name: _read(part, label) for name, part in value.items()}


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
