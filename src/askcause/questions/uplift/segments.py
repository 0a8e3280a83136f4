"""What a fitted uplift depends on: how much each column matters, and a small tree that mimics it."""

from dataclasses import asdict

import numpy as np
import polars as pl

from askcause.data.columns import encode
from askcause.data.rows import Rows
from askcause.infer.uplift.model import Scorer
from askcause.infer.uplift.rules import describe
from askcause.infer.uplift.tree import binned, grown, mimicked
from askcause.infer.weighted import drawn, quantiles

SHUFFLED_ROWS = 1_000
SPREAD_POINTS = 50


def dependence(scorer: Scorer, rows: Rows, seed: int) -> pl.DataFrame:
    """For each column, the standard deviation of the uplift as that column alone varies; largest first."""
    rng = np.random.default_rng(seed)
    context = encode(rows.frame[drawn(rows.weight, SHUFFLED_ROWS, rng)], scorer.reader.columns)
    parts = [(part, part.predict(context)) for part in scorer.blend.parts]
    spreads = np.zeros(len(scorer.reader.columns))
    for column in scorer.blend.columns:
        shuffled = context.copy()
        shuffled[:, column] = rng.permutation(context[:, column])
        moved = sum(part.predict(shuffled) - before for part, before in parts if column in part.columns)
        spreads[column] = scorer.blend.trust * np.sqrt(np.mean(np.square(moved)) / 2)
    names = pl.Series([column.name for column in scorer.reader.columns], dtype=pl.String)
    found = pl.DataFrame({"variable": names, "spread": spreads})
    return found.sort("spread", descending=True, maintain_order=True)


def segments_of(scorer: Scorer, rows: Rows, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A tree's nodes with parents first, and the bins that their rules speak of.

    A node's `spread` holds evenly spaced quantiles of the uplift that is predicted within it.
    """
    some, weight = mimicked(rows.weight, seed)
    frame = rows.frame[some]
    uplift = scorer.predict(encode(frame, scorer.reader.columns))[:, 0]
    used = [scorer.reader.columns[position] for position in scorer.blend.columns]
    columns = [binned(column, frame[column.name], weight) for column in used]
    bins = [column for column, _ in columns]
    levels = (np.arange(SPREAD_POINTS) + 0.5) / SPREAD_POINTS
    nodes = [
        {
            "parent": node.parent,
            "rule": describe(node.rule, bins),
            "allowed": [[column, *sorted(allowed)] for column, allowed in node.rule.items()],
            "share": float(weight[node.inside].sum()),
            "uplift": float(np.average(uplift[node.inside], weights=weight[node.inside])),
            "spread": quantiles(uplift[node.inside], weight[node.inside], levels).tolist(),
        }
        for node in grown(columns, uplift[:, None], weight)
    ]
    types = {"parent": pl.Int64(), "allowed": pl.List(pl.List(pl.Int64))}
    schema = {
        "name": pl.String(),
        "kind": pl.String(),
        "labels": pl.List(pl.String),
        "has_blanks": pl.Boolean(),
    }
    return pl.DataFrame(nodes, schema_overrides=types), pl.DataFrame(list(map(asdict, bins)), schema)
