"""Whether every kind of row has others to be compared with, and what to tell the user if not."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.words import counted, listed, rounded
from askcause.data.rows import Rows
from askcause.infer.features import strata_of
from askcause.infer.groups import spelled
from askcause.infer.regions import describe_region

# A row lacks a comparison if its propensity for an arm is below both of these.
LEAST_PROPENSITY = 0.02
LEAST_SHARE_OF_USUAL_PROPENSITY = 0.1
LEAST_SHARE_TO_WARN_OF = 0.02
MOST_SHARE_WITH_AN_INTERVAL = 0.5
# A stratum without an arm is no accident if it should have held this many of its rows.
SURPRISING_ABSENCE = 10
MOST_CROSSED = 4
MOST_WARNINGS = 3
ALL_ASKED = "those asked about"


class Gap(NamedTuple):
    """The rows that lack an arm, and where they lie, as `where Region = North`."""

    lacking: Mask
    place: str

    def told(self, rows: Rows, label: str, population: Mask, whom: str) -> str:
        percent = 100 * rows.weight[self.lacking].sum() / rows.weight[population].sum()
        extent = f"{counted(rows.count[self.lacking].sum(), 'row')}, {rounded(percent, 2)}% of {whom}"
        return f"Rows with {label} are all but absent {self.place} ({extent})."


def least_divisor(rows: float) -> float:
    rows = max(rows, 30)
    return 5 / (math.sqrt(rows) * math.log(rows))


def floored(
    propensity: Floats, received: Mask, rows: Rows, label: str, asked: float | None = None
) -> tuple[Floats, list[str]]:
    """Propensities that are safe to divide by, and a sentence if that changed any row's weight.

    The floor is 5 / (sqrt(n) log n), after Gruber et al. (2022), where n is the number of rows `asked` about.
    It is lowered in step for an arm that is rare.
    """
    usual = np.average(received, weights=rows.weight)
    floor = least_divisor(asked or rows.independent.sum()) * min(1, 2 * usual)
    raised = rows.count[received & (propensity < floor)].sum()
    note = f"The chance of {label} was raised to {rounded(floor, 2)} in {counted(raised, 'row')}."
    return np.maximum(propensity, floor), [note] if raised else []


def extrapolations(gaps: Iterable[str | None], advice: str = "") -> list[Notice]:
    """A warning for each of the first few gaps that `lack_of_overlap` found."""
    doubt = "There the answer is the model's extrapolation, and the interval leaves that doubt out."
    found = islice(filter(None, gaps), MOST_WARNINGS)
    return [Notice("overlap", f"{gap} {doubt} {advice}".rstrip()) for gap in found]


def lack_of_overlap(
    rows: Rows,
    covariates: Sequence[str],
    label: str,
    received: Mask,
    propensity: Floats,
    population: Mask,
    whom: str = ALL_ASKED,
) -> str | None:
    """A sentence on where in the `population`, known as `whom`, the arm with this `label` is missing."""
    gap = find_gap(rows, covariates, received, propensity, population)
    return gap.told(rows, label, population, whom) if gap else None


def find_gap(
    rows: Rows, covariates: Sequence[str], received: Mask, propensity: Floats, population: Mask
) -> Gap | None:
    """The part of the `population` that hardly ever gets an arm, if it is large enough to matter."""
    usual = float(np.average(received, weights=rows.weight))
    unlikely = population & (propensity < min(LEAST_PROPENSITY, LEAST_SHARE_OF_USUAL_PROPENSITY * usual))
    empty, strata = _empty_strata(rows, covariates, received, population)
    asked = rows.weight[population].sum()
    if rows.weight[unlikely & ~empty].sum() > max(LEAST_SHARE_TO_WARN_OF * asked, rows.weight[empty].sum()):
        lacking = unlikely | empty
        region = describe_region(rows.take(population), covariates, lacking[population])
        place = f"mostly where {region}" if region else "in part of the table"
        return Gap(lacking, place + (f", and wholly where {listed(strata, 'or', most=3)}" if strata else ""))
    return Gap(empty, f"where {listed(strata, 'or where', most=4)}") if strata else None


def _empty_strata(
    rows: Rows, covariates: Sequence[str], received: Mask, population: Mask
) -> tuple[Mask, list[str]]:
    """Strata with no row of the arm. A smooth model of the propensities can overlook them."""
    discrete = [name for name in covariates if rows.columns[name].levels is not None]
    count = rows.independent
    usual = np.average(received, weights=count)
    surprising = SURPRISING_ABSENCE / max(usual, 1e-12)
    large = LEAST_SHARE_TO_WARN_OF * count[population].sum()
    empty, strata = np.zeros(len(rows), dtype=bool), []
    # Crossing many variables empties strata by chance alone.
    crossed = [discrete] if 1 < len(discrete) <= MOST_CROSSED else []
    for names in [*([name] for name in discrete), *crossed]:
        stratum, first = strata_of(rows, names)
        size = np.bincount(stratum, count * (population & ~empty))
        telling = max(min(surprising, large), 2) if len(names) == 1 else surprising
        lacking = np.flatnonzero((np.bincount(stratum, received) == 0) & (size >= telling))
        largest_first = lacking[np.argsort(-size[lacking], kind="stable")]
        strata += [
            spelled({name: rows.frame[name][int(row)] for name in names}) for row in first[largest_first]
        ]
        if len(lacking):
            empty |= population & np.isin(stratum, lacking)
    return empty, strata
