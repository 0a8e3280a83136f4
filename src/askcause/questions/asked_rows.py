"""Scores for the rows that a question's `where` picks. The models know no others, so those are null."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from askcause.core.between import Condition, meets
from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.spec import from_tagged
from askcause.core.words import counted
from askcause.infer.groups import spelled
from askcause.infer.uplift.reader import Reader


def asked_rows(frame: pl.DataFrame, where: Mapping[str, Condition]) -> tuple[Mask, list[Notice]]:
    """Which rows meet the conditions, and a warning if not all do."""
    asked = np.ones(frame.height, dtype=bool)
    for name, condition in where.items():
        asked &= meets(frame[name], condition)
    others = counted((~asked).sum(), "other row")
    message = f"The question is about rows where {spelled(where)}, so {others} got no scores."
    return asked, [] if asked.all() else [Notice("scoring", message)]


def for_all_rows(found: Mapping[str, Floats], asked: Mask) -> pl.DataFrame:
    """Columns that cover the rows `asked` about, with nulls for the others."""
    columns = []
    for name, values in found.items():
        whole = np.full(len(asked), np.nan)
        whole[asked] = values
        columns.append(pl.Series(name, whole, nan_to_null=True))
    return pl.DataFrame(columns)


def read_conditions(tagged: Mapping[str, Any], reader: Reader) -> dict[str, Condition]:
    """From a stored answer."""
    if not tagged.keys() <= {column.name for column in reader.columns}:
        raise ValueError("its conditions name columns that its models lack")
    return {name: from_tagged(one) for name, one in tagged.items()}
