"""The flags that several commands share, each declared once, and how their text is read."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, TypeAlias

from cyclopts import Group, Parameter

from askcause.core.between import Between
from askcause.core.values import pairs as pairs
from askcause.core.values import split as split

QUESTION, METHOD, TABLE, OUTPUT = map(Group.create_ordered, ("Question", "Method", "Table", "Output"))


def flag(group: Group, metavar: str, text: str, *, several: bool = False, **more: Any) -> Parameter:
    """A flag that takes a value. One that takes `several` reads `A B`, and may be repeated."""
    return Parameter(
        group=group, metavar=metavar, help=text, consume_multiple=(1, None) if several else False, **more
    )


GRAPH_HELP = (
    "The causal graph: a file, or text such as 'stages { Age Sex; Drug; Cure }' or 'A -> B -> C; A -> C'."
)

Treatment: TypeAlias = Annotated[str, flag(QUESTION, "NAME", "The variable to change.")]
Treatments: TypeAlias = Annotated[
    list[str],
    flag(QUESTION, "NAME", "The variable to change; several for a joint intervention.", several=True),
]
On: TypeAlias = Annotated[str, flag(QUESTION, "NAME", "The outcome.")]
Event: TypeAlias = Annotated[
    str | None,
    flag(QUESTION, "VALUE", "The outcome's value whose probability is meant. Yes, true or 1 needs none."),
]
Level: TypeAlias = Annotated[
    str | None,
    flag(QUESTION, "VALUE", "The treatment's value to ask about; by default each but the baseline."),
]
Baseline: TypeAlias = Annotated[
    str | None,
    flag(QUESTION, "VALUE", "The value to compare with; by default no, false, none, control or the least."),
]
By: TypeAlias = Annotated[
    list[str] | None,
    flag(
        QUESTION,
        "NAME",
        "Answer for each value of these. A continuous one is cut at quartiles.",
        several=True,
    ),
]
Where: TypeAlias = Annotated[
    list[str] | None,
    flag(
        QUESTION,
        "NAME=VALUE",
        "Only these rows: a value, a list as Region=N,S or a range as Age=18..65 or Income=20000..",
        several=True,
    ),
]
Through: TypeAlias = Annotated[list[str] | None, flag(QUESTION, "NAME", "The mediators.", several=True)]
Instrument: TypeAlias = Annotated[
    str | None, flag(QUESTION, "NAME", "Ask for the local effect on those whom this variable moves.")
]
Latent: TypeAlias = Annotated[
    list[str] | None,
    flag(QUESTION, "NAME", "Variables of the graph or network that are not observed.", several=True),
]
Adjust: TypeAlias = Annotated[
    list[str] | None,
    flag(
        METHOD,
        "SET",
        "optimal (the default), minimal, or columns, which are checked against the graph. '' is no column.",
        several=True,
    ),
]
Estimator: TypeAlias = Annotated[
    str, flag(METHOD, "NAME", "auto is doubly robust; pdp is the partial dependence of the tailored model.")
]
Seed: TypeAlias = Annotated[int, flag(METHOD, "N", "Fixes every random draw.")]
Counts: TypeAlias = Annotated[
    str | None, flag(TABLE, "COLUMN", "How many identical rows each row stands for.")
]
Types: TypeAlias = Annotated[
    list[str] | None,
    flag(
        TABLE,
        "NAME=KIND",
        "A column's kind: number, category, marked, date, decimal_point, decimal_comma, day_first or "
        "month_first.",
        several=True,
    ),
]
Sheet: TypeAlias = Annotated[str | None, flag(TABLE, "NAME", "The sheet of a workbook.")]
Encoding: TypeAlias = Annotated[
    str | None, flag(TABLE, "NAME", "The encoding of text files, such as cp1250; by default it is detected.")
]
Json: TypeAlias = Annotated[
    bool, Parameter(group=OUTPUT, help="Print JSON, for a refusal too.", show_default=False)
]
Plot: TypeAlias = Annotated[str | None, flag(OUTPUT, "FILE", "Write the picture, as .png, .svg or .pdf.")]


def names(tokens: Sequence[str] | None, known: Collection[str]) -> list[str] | None:
    """`A B` and `A,B` are two names, unless `A,B` is itself `known`."""
    if tokens is None:
        return None
    return [name for token in tokens for name in ([token] if token in known else split(token))]


def adjustment(tokens: Sequence[str] | None, known: Collection[str]) -> str | list[str]:
    """`adjust` as Python takes it."""
    if tokens is None:
        return "optimal"
    return tokens[0] if list(tokens) in (["optimal"], ["minimal"]) else names(tokens, known) or []


def setting(token: str | None, treatments: Sequence[str]) -> Any:
    """A level or baseline: one value, or `1,0` for a joint intervention."""
    return tuple(split(token)) if token is not None and len(treatments) > 1 else token


def condition(token: str) -> str | Between:
    """A range, or text that only the table can tell for one value or a list of them."""
    return Between.read(token) or token


def conditions(tokens: Sequence[str] | None, known: Collection[str]) -> dict[str, str | Between] | None:
    """`where` as Python takes it."""
    return {name: condition(text) for name, text in (pairs("--where", tokens, known) or {}).items()} or None
