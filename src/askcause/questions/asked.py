"""The questions: frozen values that say what is asked and hold no data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, ClassVar, Literal, TypeAlias, get_args

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.values import names_in
from askcause.core.words import listed, suggestion
from askcause.identify.estimand import Among, Estimand

Names: TypeAlias = str | Sequence[str]
Setting: TypeAlias = Value | Sequence[Value]
Scale: TypeAlias = Literal["difference", "ratio", "odds_ratio"]
AttributionKind: TypeAlias = Literal["do", "causal", "asymmetric", "flow"]

_ONE_NAME = ("on", "instrument")
_SEVERAL_NAMES = ("by", "through", "context", "treatments")
_CHOICES = {"among": get_args(Among), "scale": get_args(Scale), "kind": get_args(AttributionKind)}


class Question:
    """What all questions share. Lists are kept as tuples, so that equal questions compare equal."""

    title: ClassVar[str]

    def __post_init__(self) -> None:
        for name, given in self.arguments().items():
            object.__setattr__(self, name, _checked(name, given))
        _refuse_two_roles(self._roles())

    def arguments(self) -> dict[str, Any]:
        """The arguments that would make this question again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    @property
    def variables(self) -> tuple[str, ...]:
        """Every variable that the question names."""
        return tuple(dict.fromkeys(name for _, name in self._roles()))

    def _roles(self) -> list[tuple[str, str]]:
        roles = ("treatment", "where", *_ONE_NAME, *_SEVERAL_NAMES)
        return [(role, name) for role in roles for name in names_in(self.arguments().get(role))]


class TreatmentQuestion(Question):
    """A question about one intervention, which one plan answers."""

    treatment: Names
    on: str
    event: Value | None
    takes_several_treatments: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.treatments) > 1 and not self.takes_several_treatments:
            raise InputError(
                f"{type(self).__name__} takes one treatment, not {listed(self.treatments)}. "
                "Only Effect and Response take several."
            )

    @property
    def treatments(self) -> tuple[str, ...]:
        return names_in(self.treatment)

    @property
    def estimand(self) -> Estimand:
        asked = self.arguments()
        return Estimand(
            self.treatments,
            self.on,
            groups=self.groups,
            where=asked.get("where") or {},
            per_row="context" in asked,
            context=asked.get("context"),
            mediators=asked.get("through", ()),
            instrument=asked.get("instrument"),
            among=asked.get("among", "all"),
            offers_among="among" in asked,
            event=self.event,
        )

    @property
    def groups(self) -> tuple[str, ...]:
        """The `by` variables."""
        return names_in(getattr(self, "by", None))

    @property
    def given(self) -> tuple[str, ...]:
        """The variables that the answer is conditional on: `by`, `where` and `context`."""
        return tuple(name for role, name in self._roles() if role in ("by", "where", "context"))


@dataclass(frozen=True)
class Effect(TreatmentQuestion):
    """E[on | do(treatment = level)] against E[on | do(treatment = baseline)].

    Args:
        treatment: The variable to change, or a list of them for a joint intervention.
        on: The outcome.
        level: The treatment's value to ask about; by default each value but the baseline.
        baseline: The value to compare with; by default no, false, none, control or the least number.
        by: One row for each value of these variables. A continuous one is cut at its quartiles.
        where: Only the rows with these values, as `{name: value}`.
        among: `all`; `treated`, the rows at `level`; or `overlap`, the rows that could have had either value.
        scale: `difference`, `ratio` or `odds_ratio`.
        instrument: Ask for the local effect on those whom this variable moves.
        event: The outcome's value whose probability is meant.
    """

    title: ClassVar[str] = "effect"
    takes_several_treatments: ClassVar[bool] = True
    treatment: Names
    on: str
    _: KW_ONLY
    level: Setting | None = None
    baseline: Setting | None = None
    by: Names | None = None
    where: Mapping[str, Value] | None = None
    among: Among = "all"
    scale: Scale = "difference"
    instrument: str | None = None
    event: Value | None = None


@dataclass(frozen=True)
class Response(TreatmentQuestion):
    """E[on | do(treatment = x)] for each x in `at`: the causal partial dependence.

    `at` defaults to every value of a discrete treatment, and to a grid over a continuous one.
    """

    title: ClassVar[str] = "response"
    takes_several_treatments: ClassVar[bool] = True
    treatment: Names
    on: str
    _: KW_ONLY
    at: Sequence[Setting] | None = None
    by: Names | None = None
    where: Mapping[str, Value] | None = None
    event: Value | None = None


@dataclass(frozen=True)
class Uplift(TreatmentQuestion):
    """The effect of one level for each row, given its `context`: by default, what precedes the treatment."""

    title: ClassVar[str] = "uplift"
    treatment: str
    on: str
    _: KW_ONLY
    level: Value | None = None
    baseline: Value | None = None
    context: Names | None = None
    event: Value | None = None


@dataclass(frozen=True)
class Mediation(TreatmentQuestion):
    """How much of an effect passes `through` some variables (indirect), and how much does not (direct)."""

    title: ClassVar[str] = "mediation"
    treatment: str
    on: str
    _: KW_ONLY
    through: Names
    level: Value | None = None
    baseline: Value | None = None
    event: Value | None = None


@dataclass(frozen=True)
class PossibleEffects(TreatmentQuestion):
    """The effects that a partly directed graph allows: one for each way to direct the edges that matter."""

    title: ClassVar[str] = "possible_effects"
    treatment: str
    on: str
    _: KW_ONLY
    level: Value | None = None
    baseline: Value | None = None
    event: Value | None = None


@dataclass(frozen=True)
class Drivers(Question):
    """The total effect of every observed variable, or of the `treatments` named, each by its own plan."""

    title: ClassVar[str] = "drivers"
    on: str
    _: KW_ONLY
    treatments: Names | None = None
    event: Value | None = None


@dataclass(frozen=True)
class Attribution(Question):
    """Shapley shares that respect the graph, of the `kind` `do`, `causal`, `asymmetric` or `flow`."""

    title: ClassVar[str] = "attribution"
    on: str
    _: KW_ONLY
    kind: AttributionKind = "do"
    event: Value | None = None


@dataclass(frozen=True)
class Audit(Question):
    """What `Study.audit` asks: is a model's story about `on` the causal one?"""

    title: ClassVar[str] = "audit"
    on: str
    _: KW_ONLY
    event: Value | None = None


@dataclass(frozen=True)
class Check(Question):
    """What `Study.check` asks: do the data contradict the graph, and does that matter for `question`?"""

    title: ClassVar[str] = "check"
    question: Question | None = None


QUESTIONS: dict[str, type[Question]] = {
    kind.title: kind
    for kind in (Effect, Response, Uplift, Mediation, PossibleEffects, Drivers, Attribution, Audit, Check)
}


class _Conditions(dict[str, Value]):
    """A `where` that can be hashed with its question."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def _checked(argument: str, given: Any) -> Any:
    """An argument in its frozen form, or an error that says what it should have been."""
    if argument in _CHOICES and given not in _CHOICES[argument]:
        choices = _CHOICES[argument]
        raise InputError(
            f"{argument} must be {listed(choices, 'or')}, not {given!r}.{suggestion(str(given), choices)}"
        )
    if given is None and argument not in ("treatment", "on", "through"):
        return None
    if argument == "where":
        if not isinstance(given, Mapping):
            raise InputError(f"where must be like {{'Region': 'North'}}, not {given!r}.")
        return _Conditions({_name(argument, name): _one(name, one) for name, one in given.items()}) or None
    value = _plain(given)
    several = value if isinstance(value, tuple) else (value,)
    if argument in _ONE_NAME:
        return _name(argument, value)
    if argument in ("treatment", "through", "treatments", "at") and not several:
        raise InputError(f"{argument} is an empty list. Give at least one.")
    if argument == "treatment" or argument in _SEVERAL_NAMES:
        names = tuple(_name(argument, name) for name in several)
        return names[0] if argument == "treatment" and len(names) == 1 else names
    return several if argument == "at" else value


def _name(argument: str, given: object) -> str:
    if not isinstance(given, str):
        raise InputError(f"{argument} takes a variable's name as text, not {given!r}.")
    return given


def _one(name: str, given: object) -> Any:
    if isinstance(value := _plain(given), tuple):
        raise InputError(
            f"where takes one value of {name}, not {given!r}. Use by={name!r} for a row for each value, or "
            "keep only the rows that you want in the table."
        )
    return value


def _plain(given: Any) -> Any:
    if isinstance(given, np.generic):
        return given.item()
    if isinstance(given, set | frozenset):
        return _plain(sorted(given))
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(_plain, given))
    return given


def _refuse_two_roles(roles: Sequence[tuple[str, str]]) -> None:
    first_role: dict[str, str] = {}
    for role, name in roles:
        if name in first_role:
            places = (
                f"twice in {role}" if first_role[name] == role else f"in both {first_role[name]} and {role}"
            )
            raise InputError(
                f"{name!r} is named {places}. A variable plays one role in a question: drop one."
            )
        first_role[name] = role
