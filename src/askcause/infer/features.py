"""Counted rows as a model's features, with the columns derived for them and the words for those."""

import datetime
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args
from weakref import WeakKeyDictionary

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.words import listed, rounded, shown
from askcause.data.columns import Column
from askcause.data.rows import Rows
from askcause.fit import Features
from askcause.fit.cells import cell_numbers
from askcause.fit.derived import Calendar, Derived, Grouping, Input, Part, Rule, within
from askcause.fit.memory import Memory
from askcause.fit.search import derive
from askcause.infer.weighted import normal_scores

MOST_ARMS_SEARCHED = 4
_CODES: WeakKeyDictionary[Rows, dict[str, Floats]] = WeakKeyDictionary()
_STRATA: WeakKeyDictionary[Rows, dict[tuple[str, ...], tuple[Ints, Ints]]] = WeakKeyDictionary()


def features_of(rows: Rows, names: Iterable[str], treatments: Sequence[str] = ()) -> Features:
    """A matrix of the `treatments`, which can then be set, followed by `names`."""
    columns = [rows.columns[name] for name in (*treatments, *names)]
    values = np.empty((len(rows), len(columns)), order="F")
    for place, column in enumerate(columns):
        values[:, place] = _encoded(rows, column)
    return Features(values, tuple(column.categories for column in columns), len(treatments))


def _encoded(rows: Rows, column: Column) -> Floats:
    """Looking up categories is slow and they are read many times, so their codes last as long as the rows."""
    if column.kind != "category":
        return column.encode(rows.frame[column.name])
    known = _CODES.setdefault(rows, {})
    if column.name not in known:
        known[column.name] = column.encode(rows.frame[column.name]).astype(np.float32)
    return known[column.name]


def strata_of(rows: Rows, names: Sequence[str]) -> tuple[Ints, Ints]:
    """The `cell_numbers` of these columns. Each arm asks for them, so they too last as long as the rows."""
    known, key = _STRATA.setdefault(rows, {}), tuple(names)
    if key not in known:
        stratum, first = cell_numbers(features_of(rows, names).values)
        known[key] = stratum.astype(np.min_scalar_type(len(first))), first
    return known[key]


def dates_among(rows: Rows, names: Sequence[str]) -> list[int]:
    """The places of the dates with many values."""
    columns = [rows.columns[name] for name in names]
    return [at for at, column in enumerate(columns) if column.kind == "date" and column.levels is None]


def treatment_scores(rows: Rows, name: str) -> list[Floats]:
    """The treatment as numbers to regress: its normal scores, or a mark for each of its commonest values."""
    column = rows.columns[name]
    values = column.encode(rows.frame[name])
    if not column.categories:
        return [normal_scores(values, rows.weight, values)]
    sizes = np.bincount(values.astype(np.int64), rows.count)
    return [(values == code).astype(float) for code in np.argsort(-sizes, kind="stable")[:MOST_ARMS_SEARCHED]]


@dataclass(frozen=True, eq=False)
class Derivation:
    """The columns derived from the covariates `names`.

    Attributes:
        findings: A sentence for each rule at which a treatment clearly jumps.
        notes: Sentences on what else the models were given.
    """

    names: Sequence[str] = ()
    derived: Sequence[Derived] = ()
    findings: Sequence[str] = ()
    notes: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        rows: Rows,
        assigned: Mapping[str, Sequence[str]],
        outcome: Floats,
        seed: int,
        memory: Memory,
        unruled: Collection[str] = (),
    ) -> "Derivation":
        """`assigned` gives each treatment, or instrument, with the covariates that it may depend on.

        No rule is looked for on those that are `unruled`.
        """
        names = list(dict.fromkeys(name for covariates in assigned.values() for name in covariates))
        derived: list[Derived] = []
        findings = []
        for name, covariates in assigned.items():
            columns = [rows.columns[one] for one in covariates]
            if all(column.levels is not None for column in columns):
                continue
            dates = dates_among(rows, covariates)
            features, targets = features_of(rows, covariates), treatment_scores(rows, name)
            ruled = [at for at, one in enumerate(covariates) if one not in unruled]
            found, sharp = memory.recall(
                derive, features, dates, ruled, targets, outcome, rows.independent, rows.cluster, seed
            )
            derived += within(found, dict(enumerate(map(names.index, covariates))))
            findings += [f"{name} changes sharply where {spelled_rule(rule, columns)}." for rule in sharp]
        derived = list(dict.fromkeys(derived))
        return cls(names, derived, findings, list(_notes(derived, names)))

    @property
    def groupings(self) -> dict[str, Grouping]:
        """For each number or date whose values are read as groups, how to do so given that column alone."""
        found = (one for one in self.derived if isinstance(one, Grouping))
        return {self.names[one.column]: one.moved({one.column: 0}) for one in found}

    def for_columns(self, names: Sequence[str]) -> tuple[Derived, ...]:
        """Those that read only these covariates, in their order."""
        return within(
            self.derived, {at: names.index(one) for at, one in enumerate(self.names) if one in names}
        )


def _notes(derived: Sequence[Derived], names: Sequence[str]) -> Iterator[str]:
    def named(kind: type) -> list[str]:
        return sorted({names[at] for one in derived if isinstance(one, kind) for at in one.columns})

    if dates := named(Calendar):
        yield f"The models also see the weekday, the month and other calendar parts of {listed(dates)}."
    if grouped := named(Grouping):
        yield f"Neighbouring values of {listed(grouped)} differ by more than chance, and are read as groups."
    if ruled := named(Rule):
        yield f"Cut-offs that were found on {listed(ruled)} are given to the models as columns."


def spelled_rule(rule: Rule, columns: Sequence[Column]) -> str:
    """`debt / income passes 0.40`, in the form in which someone would have written it."""
    terms = list(zip(rule.inputs, rule.weights, strict=True))
    dated = [columns[one.column].kind == "date" for one in rule.inputs]
    sides = sorted(([term for term in terms if (term[1] > 0) == side] for side in (True, False)), key=len)
    if (part := rule.inputs[0].form) in get_args(Part):
        cut = rule.cut + (part in ("day_of_month", "day_of_year"))  # people count those from 1
        return f"the {part.replace('_', ' ')} of {_sum(terms, columns)} passes {rounded(cut)}"
    if dated == [True]:
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(days=rule.cut)
        return f"{_sum(terms, columns)} passes {moment:%Y-%m-%d}"
    if rule.ratio and sides[0] and not any(dated) and all(one.form == "value" for one in rule.inputs):
        below, above = sides
        if len(above) == len(below) and abs(below[0][1]) > abs(above[0][1]):
            above, below = below, above
        ratio = " / ".join(
            f"({_sum(s, columns, 2)})" if len(s) > 1 else _sum(s, columns) for s in (above, below)
        )
        return f"{ratio} passes {rounded(-below[0][1] / above[0][1], 2)}"
    if dated == [True, True] and rule.cut / terms[0][1] < 0:
        terms.reverse()
    if logged := all(one.form == "log" for one in rule.inputs):  # whole powers read best
        terms.sort(key=lambda term: abs(term[1]))
    first, cut = terms[0][1], rule.cut / terms[0][1]
    if logged and abs(cut) < 100:
        factors = [(columns[one.column].name, weight / first) for one, weight in terms]
        product = "".join(
            f" {'×/'[k < 0]} {name}^{abs(k):.2g} ".replace("^1 ", "").rstrip() for name, k in factors
        )
        return f"{product[3:]} passes {rounded(math.exp(cut))}"
    return f"{_sum(terms, columns)} passes {rounded(cut)}{' days' * all(dated)}"


def _sum(terms: Sequence[tuple[Input, float]], columns: Sequence[Column], digits: int = 3) -> str:
    """In units of the first term."""
    parts = []
    for one, weight in terms:
        column, factor = columns[one.column], weight / terms[0][1]
        name = f"log {column.name}" if one.form == "log" else column.name
        if column.kind == "category" and column.levels:
            name = f"[{name} = {shown(column.levels[int(one.level) if one.form == 'level' else 1])}]"
        size = "" if abs(abs(factor) - 1) < 0.03 else f"{rounded(abs(factor), digits)} "
        parts.append(f"{'+-'[factor < 0]} {size}{name}")
    return " ".join(parts)[2:]
