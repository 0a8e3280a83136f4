"""Where a contrast lacks overlap: the rows in which both of its values occur, and its effect in those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Mask, Value
from askcause.core.words import counted, shown
from askcause.data import Rows
from askcause.infer.adjustment import Adjustment
from askcause.infer.dose.technique import DoseResponse
from askcause.infer.groups import Group
from askcause.infer.intervals import interval
from askcause.infer.overlap import find_gap
from askcause.infer.sample import Sample
from askcause.infer.technique import Technique
from askcause.infer.thin import FEW_ROWS
from askcause.questions.drivers.driver import NULLS, Driver, estimate_driver, standing


@dataclass(frozen=True, eq=False)
class Support:
    """Those of `rows` that are `inside`. `places` say where the others lie."""

    rows: Rows
    inside: Mask
    places: Sequence[str]

    def __str__(self) -> str:
        return (
            f"{self.rows.count[self.inside].sum():,.0f} of the {counted(self.rows.total, 'row')} "
            f"(the others lie {', or '.join(dict.fromkeys(self.places))})"
        )

    def shares(self, frame: pl.DataFrame, whole: Rows) -> Floats:
        """How much of each row of `frame` is inside. `whole` has its columns and these, and links the two."""
        return _carried(_carried(self.inside.astype(float), self.rows, whole.frame), whole, frame)


def within_overlap(driver: Driver, technique: Technique | None) -> tuple[Driver, list[Support | None]]:
    """The driver, estimated again where that mends a row; and each row's support, or None for all rows."""
    if all(row["standing"] != "doubtful" for row in driver.rows):
        return driver, [None] * len(driver.rows)
    if isinstance(technique, Adjustment):
        return _levels(driver, technique)
    if isinstance(technique, DoseResponse):
        return _dose(driver, technique.sample)
    return driver, [None] * len(driver.rows)


def _levels(driver: Driver, technique: Adjustment) -> tuple[Driver, list[Support | None]]:
    sample, found = technique.sample, [_narrowed(technique, row) for row in driver.rows]
    if len(found) > 1 and all(row["estimate"] is None for row, _ in found):
        # The baseline is a value such as "No service", which no row could trade for another.
        [commonest] = max(technique.arms[1:], key=lambda arm: sample.rows.weight @ technique.received[arm])
        others = [level for [level] in technique.arms if level != commonest]
        rebased = [_estimated(technique, driver.name, one, commonest, None) for one in others]
        found = [_narrowed(technique, row) for row in rebased]
    rows = [row for row, _ in found]
    mended = all(row["standing"] != "doubtful" for row in rows)
    warnings = [one for one in driver.warnings if one.code != "overlap" or not mended]
    return replace(driver, rows=rows, warnings=warnings), [support for _, support in found]


def _narrowed(technique: Adjustment, row: dict[str, Any]) -> tuple[dict[str, Any], Support | None]:
    name, level, baseline = row["treatment"], row["level"], row["baseline"]
    rows, covariates = technique.sample.rows, _parents_first(technique.sample)
    inside, places = np.ones(len(rows), dtype=bool), []
    for arm in (baseline,), (level,):
        received, propensity = technique.received[arm], technique.propensity[arm]
        while inside.any() and (gap := find_gap(rows, covariates, received, propensity, inside)):
            inside = inside & ~gap.lacking
            places.append(gap.place)
    if not places:
        return row, None
    if not all((inside & technique.received[value,]).any() for value in (level, baseline)):
        note = f"No kind of row could have had {_either(name, level, baseline)}, so there is no comparison."
        return row | NULLS | {"n": None, "note": note, "standing": "no_estimate"}, None
    support = Support(rows, inside, places)
    return _estimated(technique, name, level, baseline, support), support


def _estimated(
    technique: Adjustment, name: str, level: Value, baseline: Value, support: Support | None
) -> dict[str, Any]:
    """From the models as they are: a row's score holds in any population that its covariates define."""
    sample = technique.sample
    members = np.flatnonzero(support.inside) if support else np.arange(len(sample.rows))
    group, arms = Group({}, members, sample.rows.take(members)), [(level,), (baseline,)]
    means = technique.means(group, arms)
    assert means
    effect = interval(means[0] - means[1], sample.settings.confidence)
    fewest = min(group.rows.count @ technique.received[arm][members] for arm in arms)
    few = f"Too few rows could have had {_either(name, level, baseline)} for a firm estimate."
    row = {"treatment": name, "level": level, "baseline": baseline, **effect, "n": group.rows.total}
    return row | standing(
        technique, row, few if fewest < FEW_ROWS or effect["conf_low"] is None else None, group
    )


def _dose(driver: Driver, sample: Sample) -> tuple[Driver, list[Support | None]]:
    """Without the strata in which it never leaves its commonest value, a dose has other quartiles."""
    rows, doses = sample.rows, sample.rows.frame[driver.name].to_numpy()
    values, place = np.unique(doses, return_inverse=True)
    varies = doses != values[np.bincount(place, rows.weight).argmax()]
    everyone = np.ones(len(rows), dtype=bool)
    if gap := find_gap(rows, _parents_first(sample), varies, everyone.astype(float), everyone):
        again, _ = estimate_driver(driver.name, sample.plan, rows.take(~gap.lacking), {}, sample.settings)
        if again.rows[0]["standing"] in ("firm", "suspect"):
            return again, [Support(rows, ~gap.lacking, [gap.place])]
    return driver, [None]


def _either(name: str, level: Value, baseline: Value) -> str:
    return f"either {name} = {shown(level)} or {name} = {shown(baseline)}"


def _parents_first(sample: Sample) -> list[str]:
    """A gap is named by the first covariate that marks it: the service, and not another of its add-ons."""
    plan = sample.plan
    parents = plan.graph.parents[plan.estimand.treatments[0]]
    return sorted(plan.covariates, key=lambda name: (name not in parents, len(plan.graph.parents[name])))


def _carried(values: Floats, rows: Rows, frame: pl.DataFrame) -> Floats:
    """For each row of `frame`, the mean value of the `rows` that match it in the columns that both have."""
    shared = [name for name in frame.columns if name in rows.frame.columns]
    both = (
        pl.DataFrame({str(at): one[name] for at, name in enumerate(shared)}) for one in (rows.frame, frame)
    )
    stacked = pl.concat(both, how="vertical_relaxed").select(pl.struct(pl.all()).rank("dense"))
    own, other = np.split(stacked.to_series().to_numpy(), [len(rows)])
    size = max(own.max(), other.max()) + 1
    total, weight = np.bincount(own, rows.weight * values, size), np.bincount(own, rows.weight, size)
    return np.asarray(total[other] / np.where(weight > 0, weight, 1)[other])
