"""Whether an arm has the rows, clusters and events that a large-sample interval needs."""

from collections.abc import Mapping

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.values import Arm
from askcause.core.words import counted
from askcause.data.rows import Rows
from askcause.infer.groups import Group
from askcause.infer.sample import Sample

FEW_ROWS = 20
FEW_CLUSTERS_IN_AN_ARM = 10
FEW_EVENTS = 5


def thin_arms(sample: Sample, group: Group, received: Mapping[Arm, Mask]) -> list[Notice]:
    """Warnings for the arms with too few rows, clusters or events in a group for a large-sample interval."""
    warnings, seen = [], sample.seen[group.members]
    for arm, got in received.items():
        inside, having = got[group.members] & seen, f"{sample.label(arm)}{group.place}"
        if shortage := too_few(group.rows, inside, having):
            warnings.append(shortage)
        elif found := few_events(sample, group, inside):
            verb = "is carried by a few" if sample.event is None else "hardly varies among"
            message = f"{sample.plan.estimand.on} {verb} rows with {having} ({found})"
            warnings.append(Notice("few_rows", f"{message}, so that interval may be too narrow."))
    return warnings


def few_events(sample: Sample, group: Group, inside: Mask) -> str | None:
    """What is amiss, if few of the group's rows `inside` carry the outcome's spread.

    For a rare event, rows over squared skewness is the number of events. That serves any outcome. Rows that
    happen to hold none of the extremes look tame, so the skewness of the other rows counts too.
    """
    outcome, seen = sample.recorded[group.members], sample.seen[group.members]
    count = group.rows.independent
    size = count[inside].sum()
    if sample.event is not None:
        events = float(count[inside] @ outcome[inside])
        return (
            f"{counted(events, 'event')} in {size:,.0f}" if min(events, size - events) < FEW_EVENTS else None
        )
    skewness = max(_skewness(outcome[part], count[part]) for part in (inside, seen & ~inside))
    if size >= FEW_EVENTS * skewness**2:
        return None
    return f"so skewed an outcome takes about {FEW_EVENTS * skewness**2:,.0f} rows, and there are {size:,.0f}"


def _skewness(values: Floats, count: Floats) -> float:
    if not len(values) or not np.ptp(values):
        return 0.0
    gaps = (values - np.average(values, weights=count)) / np.ptp(values)
    return float(
        abs(np.average(gaps * gaps * gaps, weights=count)) / np.average(gaps**2, weights=count) ** 1.5
    )


def too_few(rows: Rows, inside: Mask, having: str) -> Notice | None:
    """A warning if the rows `inside` are few, or lie in few clusters, or a few have most of the weight."""
    size, effective, units = rows.count[inside].sum(), rows.effective_size(inside), rows.units(inside)
    if size < 2:
        message = f"With {counted(size, 'row')} of {having}, the estimate is a guess and has no interval."
        return Notice("no_interval", message)
    if units < min(effective, FEW_CLUSTERS_IN_AN_ARM):
        code, found = "few_clusters", f"The rows with {having} lie in only {counted(units, 'cluster')}"
    elif effective < min(size, FEW_ROWS):
        code, found = "few_rows", f"Uneven weights make the {size:,.0f} rows with {having} worth {effective}"
    elif size < FEW_ROWS:
        code, found = "few_rows", f"Only {counted(size, 'row')} have {having}"
    else:
        return None
    if units < 2:
        return Notice("no_interval", f"{found}, so the estimate is a guess and has no interval.")
    return Notice(code, f"{found}, so that interval may be too narrow.")
