"""A few plain conditions that say where some rows lie."""

from collections.abc import Iterator, Sequence

import numpy as np

from askcause.core.kinds import Mask
from askcause.core.words import shown
from askcause.data.rows import Rows
from askcause.infer.features import features_of
from askcause.infer.groups import spelled
from askcause.infer.weighted import quantiles

MOST_CONDITIONS = 3
LEAST_GAIN = 0.05


def describe_region(rows: Rows, names: Sequence[str], marked: Mask) -> str:
    """`age > 40 and region = North`: conditions added one at a time while they fit the marked rows better."""
    inside, chosen, fit = np.ones(len(rows), dtype=bool), [], 0.0
    centred = rows.weight * (marked - np.average(marked, weights=rows.weight))
    spread = np.sqrt((centred * marked).sum()) or 1.0

    def correlation(region: Mask) -> float:
        size = rows.weight[region].sum()
        return float(
            centred[region].sum() / spread / np.sqrt(max(size * (1 - size / rows.weight.sum()), 1e-12))
        )

    for _ in range(MOST_CONDITIONS):
        options = (
            (correlation(inside & met), text, met) for name in names for text, met in _conditions(rows, name)
        )
        best = max(options, key=lambda option: option[0], default=None)
        if best is None or best[0] < fit + LEAST_GAIN:
            break
        fit, inside = best[0], inside & best[2]
        chosen.append(best[1])
    return " and ".join(chosen)


def _conditions(rows: Rows, name: str) -> Iterator[tuple[str, Mask]]:
    column, values = rows.columns[name], rows.frame[name]
    numbers = features_of(rows, [name]).values[:, 0]
    if np.isnan(numbers).any():
        yield spelled({name: None}), np.isnan(numbers)
    if np.isnan(numbers).all():
        return
    if column.kind == "category" or len(column.levels or ()) == 2:
        codes, position = np.unique(numbers, return_inverse=True)
        commonest = codes[np.argsort(-np.bincount(position, rows.weight), kind="stable")[:20]]
        for code in commonest[~np.isnan(commonest)]:
            yield spelled({name: values[int(np.argmax(numbers == code))]}), numbers == code
        return
    for cut in np.unique(quantiles(numbers, rows.weight, np.linspace(0.025, 0.975, 20))):
        value = values[int(np.argmax(numbers == cut))]
        text = shown(float(f"{value:.4g}") if isinstance(value, float) else value)
        yield f"{name} <= {text}", numbers <= cut
        yield f"{name} > {text}", numbers > cut
