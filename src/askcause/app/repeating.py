"""The Python and the command that give an answer again."""

import csv
import io
import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import askcause
from askcause.app.forms import arguments_of, parameters, question_of
from askcause.app.records import Asked, stakes_of
from askcause.core.spec import Spec
from askcause.core.values import names_in


def as_python(asked: Asked, graph: Path) -> str:
    question = question_of(asked.title, asked.values)
    model = (
        {} if asked.model is None else {"model": _Code(_call("read_model", [asked.model], _missing(asked)))}
    )
    if type(question).__name__ in dir(askcause):
        call = _call("study.ask", [question], model)
    else:  # a question with no public class is a method of the study
        call = _call(f"study.{asked.title}", [], _given(question) | model)
    if asked.values.get("sensitivity"):
        call += ".sensitivity()"
    if stakes := stakes_of(asked):
        call += f"{_call('.policy', [], stakes)}.answer"
    imports = ["import askcause as ac", *["from askcause.explain import read_model"] * bool(model)]
    study = _call("ac.Study", [asked.data, str(graph)], asked.reading.options())
    return "\n".join([*imports, "", f"study = {study}", f"answer = {call}", "print(answer)"])


def as_command(asked: Asked, graph: Path) -> str:
    arguments = arguments_of(asked.title, asked.values)
    given = {"graph": str(graph), **asked.reading.options(), **arguments, **stakes_of(asked)}
    if asked.model is not None:
        given |= {"model": asked.model, **_missing(asked)}
    takes = {one.name: one.takes for one in parameters(asked.title)}
    joint = len(names_in(arguments.get("treatment"))) > 1
    words = ["askcause", asked.title.replace("_", "-"), asked.data]
    for name, value in given.items():
        flag, tokens = f"--{name.replace('_', '-')}", _tokens(value, takes.get(name), joint)
        has_dash = any(token.startswith("-") for token in tokens)
        words += [f"{flag}={token}" for token in tokens] if has_dash else [flag, *tokens]
    words += ["--sensitivity"] * bool(asked.values.get("sensitivity"))
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


class _Code(str):
    """Text that is written as it stands."""

    __repr__ = str.__str__


def _missing(asked: Asked) -> dict[str, float]:
    return {} if asked.values.get("missing") is None else {"missing": asked.values["missing"]}


def _given(value: Spec) -> dict[str, Any]:
    """Its arguments, but for those left at their defaults."""
    defaults = vars(type(value))
    return {
        name: one for name, one in value.arguments().items() if name not in defaults or one != defaults[name]
    }


def _call(function: str, given: Iterable[Any], named: Mapping[str, Any]) -> str:
    parts = [*map(_python, given), *(f"{name}={_python(value)}" for name, value in named.items())]
    return f"{function}({', '.join(parts)})"


def _python(value: Any) -> str:
    if isinstance(value, Spec):
        return _call(f"ac.{type(value).__name__}", [], _given(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_python(part)}" for key, part in value.items()) + "}"
    return repr(value)


def _tokens(value: Any, takes: str | None, joint: bool) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={part}" for name, part in value.items()]
    if takes == "levels":
        return [_with_commas(arm if joint else [arm]) for arm in value]
    if takes == "level" and joint:
        return [_with_commas(value)]
    return list(map(str, value)) if isinstance(value, list) else [str(value)]


def _with_commas(parts: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(parts)
    return line.getvalue()
