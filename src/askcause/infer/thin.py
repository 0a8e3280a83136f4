"""Whether an arm has the rows, clusters and events that a large-sample interval needs."""

from collections.abc import Mapping

from askcause.core.kinds import Mask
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
    warnings = []
    for arm, got in received.items():
        inside, having = got[group.members], f"{sample.label(arm)}{group.place}"
        count = group.rows.count * inside
        rows, events = count.sum(), (count * sample.outcome[group.members]).sum()
        if shortage := too_few(group.rows, inside, having):
            warnings.append(shortage)
        elif sample.event is not None and min(events, rows - events) < FEW_EVENTS:
            message = (
                f"{sample.plan.estimand.on} hardly varies among rows with {having} "
                f"({counted(events, 'event')} in {rows:,.0f}), so that interval may be too narrow."
            )
            warnings.append(Notice("few_rows", message))
    return warnings


def too_few(rows: Rows, inside: Mask, having: str) -> Notice | None:
    """A warning if the rows `inside` are few, or lie in few clusters, or a few have most of the weight."""
    size, worth, units = rows.count[inside].sum(), rows.worth(inside), rows.units(inside)
    if size < 2:
        message = f"With {counted(size, 'row')} of {having}, the estimate is a guess and has no interval."
        return Notice("no_interval", message)
    if units < min(worth, FEW_CLUSTERS_IN_AN_ARM):
        code, found = "few_clusters", f"The rows with {having} lie in only {counted(units, 'cluster')}"
    elif worth < min(size, FEW_ROWS):
        code, found = "few_rows", f"Uneven weights make the {size:,.0f} rows with {having} worth {worth}"
    elif size < FEW_ROWS:
        code, found = "few_rows", f"Only {counted(size, 'row')} have {having}"
    else:
        return None
    if units < 2:
        return Notice("no_interval", f"{found}, so the estimate is a guess and has no interval.")
    return Notice(code, f"{found}, so that interval may be too narrow.")
