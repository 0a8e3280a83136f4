"""The Python and the command that give an answer again."""

import csv
import io
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from askcause.app.forms import arguments_of, controls, question_of
from askcause.app.records import Asked, stakes_of
from askcause.core.between import Between
from askcause.core.shift import as_tokens
from askcause.core.values import names_in
from askcause.report.code import asking, call


def as_python(asked: Asked, graph: Path) -> str:
    model = {}
    if asked.model is not None:
        model["model"] = _Code(call("ac.read_model", [asked.model], _missing(asked)))
    answer = asking(question_of(asked.title, asked.values), **model)
    if asked.values.get("sensitivity"):
        answer += ".sensitivity()"
    if stakes := stakes_of(asked):
        answer += f"{call('.policy', [], stakes)}.answer"
    study = call("ac.Study", [asked.data, str(graph)], asked.reading.options())
    return f"import askcause as ac\n\nstudy = {study}\nanswer = {answer}\nprint(answer)"


def as_command(asked: Asked, graph: Path) -> str:
    arguments = arguments_of(asked.title, asked.values)
    given = {"graph": str(graph), **asked.reading.options(), **arguments, **stakes_of(asked)}
    if asked.model is not None:
        given |= {"model": asked.model, **_missing(asked)}
    if "changes" in given:
        given["changes"], given["within"] = as_tokens(given["changes"])
    takes = {one.name: one.takes for one in controls(asked.title)}
    joint = len(names_in(arguments.get("treatment"))) > 1
    words = ["askcause", asked.title.replace("_", "-"), asked.data]
    for name, value in given.items():
        flag, tokens = f"--{name.replace('_', '-')}", _tokens(value, takes.get(name), joint)
        has_dash = any(token.startswith("-") for token in tokens)
        words += [f"{flag}={token}" for token in tokens] if has_dash or not tokens else [flag, *tokens]
    words += ["--sensitivity"] * bool(asked.values.get("sensitivity"))
    return " ".join(map(for_windows if os.name == "nt" else shlex.quote, words))


def for_windows(word: str) -> str:
    """In double quotes unless it is plain, since the shell would act on such signs as `&`, `|` and `>`."""
    if re.fullmatch(r"[\w.:\\/=+-]+", word):
        return word
    # A doubled quote keeps the shell inside the quotes. Backslashes are doubled only before a quote.
    return '"' + re.sub(r'(\\*)("|\Z)', lambda found: 2 * found[1] + 2 * found[2], word) + '"'


class _Code(str):
    """Text that is written as it stands."""

    __repr__ = str.__str__


def _missing(asked: Asked) -> dict[str, float]:
    return {} if asked.values.get("missing") is None else {"missing": asked.values["missing"]}


def _tokens(value: Any, takes: str | None, joint: bool) -> list[str]:
    if takes == "costs" and joint:
        return [f"{name}:{token}" for name, costs in value.items() for token in _tokens(costs, None, joint)]
    if isinstance(value, Mapping):
        return [f"{name}={_token(part)}" for name, part in value.items()]
    if takes == "levels":
        return [_with_commas(arm if joint else [arm]) for arm in value]
    if takes in ("level", "side") or not isinstance(value, list):
        return [_token(value)]
    return list(map(str, value))


def _token(value: Any) -> str:
    if isinstance(value, Between):
        return value.token
    return _with_commas(value) if isinstance(value, list) else str(value)


def _with_commas(parts: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(parts)
    return line.getvalue()
