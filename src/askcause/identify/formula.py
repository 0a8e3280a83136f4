"""Formulas as values: what is printed is what is evaluated.

A formula is a function of its `free` variables, computed from the joint distribution of the observed ones.

- `P(of, given)` is a conditional probability, at the values that its variables have at that place.
- `Sum(over, body)` binds the variables `over`. The nearest binding wins, so inside a sum over the treatment
  its name means the summed copy, not the value that is set. Printing marks such a copy with a prime.
- `Product` and `Fraction` are what they say; the empty product is 1.

On the routes `no_effect`, `frontdoor` and `general`, and on `adjustment` for an effect among all rows, a
plan's formula is P(outcome | do(treatments), contexts), and no other variable is free. (A treatment or a
context that does not matter may be absent.) Where identification leaves a spare variable on which the value
does not depend, as Z in the napkin graph, it is averaged over P(spare | treatments, contexts). A product with
a factor of 0 is 0 even if another factor is undefined, so only values that occur have to be estimated.

`Mean`, `Difference` and `P.at` only print the other plans, whose estimators do not read the formula.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar


@dataclass(frozen=True)
class _Style:
    name: str
    escapes: Mapping[int, str]
    bar: str
    times: str
    sum: str
    group: str
    fraction: str
    groups_fractions: bool


_TEXT = _Style("{}", {}, " | ", " ", "Σ[{}] {}", "({})", "{} / {}", True)
_LATEX = _Style(
    r"\text{{{}}}",
    str.maketrans(
        {sign: "\\" + sign for sign in "#$%&_{}"}
        | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    ),
    r" \mid ",
    r" \, ",
    r"\sum_{{{}}} {}",
    r"\left({}\right)",
    r"\frac{{{}}}{{{}}}",
    False,
)


@dataclass(frozen=True)
class _Scope:
    """How to print, and how many primes each name in use carries."""

    style: _Style
    primes: Mapping[str, int]

    def binding(self, names: Iterable[str]) -> "_Scope":
        return _Scope(self.style, {**self.primes, **{name: self.primes.get(name, -1) + 1 for name in names}})

    def name(self, name: str) -> str:
        return self.style.name.format(name.translate(self.style.escapes)) + "'" * self.primes.get(name, 0)

    def names(self, names: Iterable[str]) -> str:
        return ", ".join(map(self.name, names))

    def show(self, formula: "Formula", grouped: bool = False) -> str:
        text = formula._printed(self)
        return self.style.group.format(text) if grouped else text


class Formula:
    @property
    def parts(self) -> tuple["Formula", ...]:
        """The formulas directly inside this one."""
        return ()

    @cached_property
    def free(self) -> frozenset[str]:
        """The variables that the formula is a function of."""
        return frozenset().union(*(part.free for part in self.parts))

    @cached_property
    def variables(self) -> frozenset[str]:
        """All that it mentions, free or summed."""
        return self.free.union(*(part.variables for part in self.parts))

    def latex(self) -> str:
        return self._printed(_Scope(_LATEX, {}).binding(self.free))

    def __str__(self) -> str:
        return self._printed(_Scope(_TEXT, {}).binding(self.free))

    def _printed(self, scope: _Scope) -> str:
        raise NotImplementedError


@dataclass(frozen=True)
class P(Formula):
    """P(of | given). `at` adds conditions with a named value, such as the treatment at its baseline."""

    of: tuple[str, ...]
    given: tuple[str, ...] = ()
    at: tuple[tuple[str, str], ...] = ()
    _template: ClassVar[str] = "P({})"

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset(self.of + self.given)

    def _printed(self, scope: _Scope) -> str:
        named = [f"{scope.name(name)} = {scope.style.name.format(value)}" for name, value in self.at]
        conditions = ", ".join([*named, *map(scope.name, self.given)])
        return self._template.format(scope.names(self.of) + (scope.style.bar + conditions) * bool(conditions))


class Mean(P):
    """E[of | given]."""

    _template: ClassVar[str] = "E[{}]"


@dataclass(frozen=True)
class Sum(Formula):
    over: tuple[str, ...]
    body: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.body,)

    @cached_property
    def free(self) -> frozenset[str]:
        return self.body.free.difference(self.over)

    def _printed(self, scope: _Scope) -> str:
        inner = scope.binding(self.over)
        body = inner.show(self.body, isinstance(self.body, Difference))
        return scope.style.sum.format(inner.names(self.over), body)


@dataclass(frozen=True)
class Product(Formula):
    factors: tuple[Formula, ...]

    @property
    def parts(self) -> tuple[Formula, ...]:
        return self.factors

    def _printed(self, scope: _Scope) -> str:
        # A sum reaches to the end of its product, so only the last one goes without brackets.
        shown = [
            scope.show(
                factor,
                isinstance(factor, Difference) or (isinstance(factor, Sum) and place < len(self.factors)),
            )
            for place, factor in enumerate(self.factors, 1)
        ]
        return scope.style.times.join(shown) or "1"


@dataclass(frozen=True)
class Fraction(Formula):
    numerator: Formula
    denominator: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.numerator, self.denominator)

    def _printed(self, scope: _Scope) -> str:
        style = scope.style
        return style.fraction.format(
            *(scope.show(part, style.groups_fractions and not isinstance(part, P)) for part in self.parts)
        )


@dataclass(frozen=True)
class Difference(Formula):
    left: Formula
    right: Formula

    @property
    def parts(self) -> tuple[Formula, ...]:
        return (self.left, self.right)

    def _printed(self, scope: _Scope) -> str:
        return f"{scope.show(self.left)} - {scope.show(self.right)}"


def averaged(body: Formula, weights: P) -> Formula:
    """`body`, averaged over the variables of which `weights` is the distribution."""
    return Sum(weights.of, Product((weights, body))) if weights.of else body


def renamed(formula: Formula, change: Callable[[tuple[str, ...]], tuple[str, ...]]) -> Formula:
    """The formula with each of its lists of variables changed."""
    if isinstance(formula, P):
        return replace(formula, of=change(formula.of), given=change(formula.given))
    parts = tuple(renamed(part, change) for part in formula.parts)
    if isinstance(formula, Sum):
        return Sum(change(formula.over), *parts)
    return Product(parts) if isinstance(formula, Product) else type(formula)(*parts)
