"""Products, fractions and sums of formulas, simplified as they are built."""

from collections.abc import Iterable
from itertools import pairwise

from askcause.identify.formula import Formula, Fraction, P, Product, Sum


def product(factors: Iterable[Formula], divisors: Iterable[Formula] = ()) -> Formula:
    """The product of `factors` over that of `divisors`, as one flat fraction with nothing left to cancel."""
    top, bottom = _terms(Fraction(Product(tuple(factors)), Product(tuple(divisors))))
    for term in list(bottom):
        if term in top:
            top.remove(term)
            bottom.remove(term)
    return Fraction(_flat(top), _flat(bottom)) if bottom else _flat(top)


def summed(names: Iterable[str], body: Formula) -> Formula:
    """The sum of `body` over `names`, with every sum that the rules of probability can do done."""
    over = set(names)
    top, bottom = _terms(body)
    for name in sorted(over):
        holders = [term for term in top if name in term.free]
        if not any(name in term.free for term in bottom) and (done := _summed_out(name, holders)):
            rest = [term for term in top if name not in term.free]
            return summed(over - {name}, product([*rest, done], bottom))
    if not over:
        return body
    inside = product(*([term for term in terms if term.free & over] for terms in (top, bottom)))
    top, bottom = ([term for term in terms if not term.free & over] for terms in (top, bottom))
    return product([*top, Sum(tuple(sorted(over)), inside)], bottom)


def _summed_out(name: str, terms: list[Formula]) -> Formula | None:
    """The sum over `name` of the product of `terms`, if they are one sum or one chain of probabilities."""
    if len(terms) == 1 and isinstance(terms[0], Sum):
        return summed([name, *terms[0].over], terms[0].body)
    chain = sorted((term for term in terms if isinstance(term, P)), key=lambda term: len(term.given))
    if len(chain) < len(terms) or name not in chain[0].of:
        return None
    if any(set(later.given) != earlier.free for earlier, later in pairwise(chain)):
        return None
    rest = sorted(other for term in chain for other in term.of if other != name)
    return P(tuple(rest), chain[0].given) if rest else Product(())


def _terms(formula: Formula) -> tuple[list[Formula], list[Formula]]:
    """The probabilities and sums that a formula multiplies, and those that it divides by."""
    if isinstance(formula, Fraction):
        (top, bottom), (under, over) = _terms(formula.numerator), _terms(formula.denominator)
        return top + over, bottom + under
    if isinstance(formula, Product):
        parts = [_terms(factor) for factor in formula.factors]
        return [term for top, _ in parts for term in top], [term for _, bottom in parts for term in bottom]
    return [formula], []


def _flat(terms: list[Formula]) -> Formula:
    # Sums go last, where they need no brackets.
    return (
        terms[0] if len(terms) == 1 else Product(tuple(sorted(terms, key=lambda term: isinstance(term, Sum))))
    )
