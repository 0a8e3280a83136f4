"""The command `what-if`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Annotated

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.output import PRINTED, Output
from askcause.cli.predict import Out, answer_and_score
from askcause.cli.source import Source
from askcause.core.between import Between
from askcause.core.errors import InputError
from askcause.core.shift import Change, Shift
from askcause.questions.what_if import WhatIf

_OPERATORS = ("+", "-", "*")
_LIKE_A_SHIFT = re.compile(r"[+*][\d.]+%?|-[\d.]+%")


def what_if(
    source: Source,
    *,
    changes: Annotated[
        list[str],
        flag(
            QUESTION,
            "NAME=VALUE",
            "Plan=Annual sets a value. Price+=2, Price-=5% and 'Price*=1.05' shift each row's own.",
            several=True,
        ),
    ],
    on: flags.On,
    within: Annotated[
        list[str] | None,
        flag(
            QUESTION, "NAME=LOW..HIGH", "Stop a shift at the ends of this range, as Dose=..10.", several=True
        ),
    ] = None,
    event: flags.Event = None,
    by: flags.By = None,
    where: flags.Where = None,
    adjust: flags.Adjust = None,
    out: Out = None,
    output: Output = PRINTED,
) -> None:
    """What if some variables were set or shifted together?

    Example: askcause what-if sales.csv --graph sales.dot --changes Price+=5% Plan=Annual --on Profit
    """
    question = WhatIf(
        read_changes(changes, within, source.variables),
        on,
        by=source.names(by),
        where=flags.conditions(where, source.variables),
        event=event,
    )
    answer_and_score(lambda: source.ask(question, adjust=adjust), source, out, output)


def read_changes(
    tokens: Sequence[str], within: Sequence[str] | None, known: Collection[str]
) -> dict[str, Change]:
    """Several shifts of one variable are made in the order given."""
    changes: dict[str, Change] = {}
    for token in tokens:
        [(target, text)] = (flags.pairs("--changes", [token], known) or {}).items()
        shifts = target.endswith(_OPERATORS) and target not in known
        name = target[:-1].strip() if shifts else target
        so_far = changes.get(name, Shift())
        if name in changes and not (shifts and isinstance(so_far, Shift)):
            raise InputError(f"--changes names {name} twice. Either set it or shift it.")
        if shifts and isinstance(so_far, Shift):
            changes[name] = _shifted(so_far, target[-1], text, token)
        elif _LIKE_A_SHIFT.fullmatch(text):
            raise InputError(
                f"{token} would set {name} to {text} in every row. "
                f"To shift it, write {name}{text[0]}={text[1:]}."
            )
        else:
            changes[name] = text
    for name, text in (flags.pairs("--within", within, known) or {}).items():
        shift, limits = changes.get(name), Between.read(text)
        if not isinstance(shift, Shift) or not limits:
            raise InputError(
                f"--within takes a shifted variable and a range, as Dose=0..10, not {name}={text}."
            )
        changes[name] = replace(shift, within=limits)
    return changes


def _shifted(shift: Shift, operator: str, text: str, token: str) -> Shift:
    try:
        amount = float(text.removesuffix("%"))
    except ValueError:
        raise InputError(f"A shift takes a number, as in Price+=2.5 or Price-=5%, not {token!r}.") from None
    amount = -amount if operator == "-" else amount
    if text.endswith("%"):
        amount = (amount + 100 * (operator != "*")) / 100
    elif operator != "*":
        return replace(shift, plus=shift.plus + amount)
    return Shift(plus=shift.plus * amount, times=shift.times * amount)
