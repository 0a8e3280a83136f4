"""Products, fractions and sums of formulas, simplified as they are built."""

from collections.abc import Iterable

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
    """The sum of `body` over `names`, without the probabilities that sum to 1."""
    over = set(names)
    top, bottom = _terms(body)
    while found := _summed_alone(over, top, bottom):
        name, term = found
        over.remove(name)
        top.remove(term)
        if rest := tuple(other for other in term.of if other != name):
            top.append(P(rest, term.given))
    if not over:
        return product(top, bottom)
    inside = product(*([term for term in terms if term.free & over] for terms in (top, bottom)))
    top, bottom = ([term for term in terms if not term.free & over] for terms in (top, bottom))
    if isinstance(inside, Sum):
        return product([*top, summed(over.union(inside.over), inside.body)], bottom)
    return product([*top, Sum(tuple(sorted(over)), inside)], bottom)


def _summed_alone(over: set[str], top: list[Formula], bottom: list[Formula]) -> tuple[str, P] | None:
    """A summed variable that occurs only before the bar of one probability."""
    for term in reversed(top):
        if isinstance(term, P):
            for name in sorted(over.intersection(term.of)):
                if sum(name in other.free for other in top + bottom) == 1:
                    return name, term
    return None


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
