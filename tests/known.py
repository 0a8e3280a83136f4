"""Cases whose answers are known without askcause."""

import itertools
import json
from importlib.resources import files
from pathlib import Path

import polars as pl

# A reconstruction of the paper's Figure 3; Loyalty is latent.
RENEWAL_BIF = Path(str(files("askcause.examples") / "renewal.bif"))
RENEWAL_GRAPH = """
Economy -> Usage <- Profile; Usage -> Discount -> Renewal; Discount -> Visits <- Loyalty -> Renewal
Usage -> Renewal <- Profile; Loyalty [latent]
"""
DISCOUNT_EFFECT = 0.065099
DISCOUNT_EFFECT_BY_PROFILE = {0: 0.100152, 1: 0.0}
ECONOMY_EFFECT = -0.027999


def graph_cases(*kinds):
    """Small graphs, each with a random binary model and its exact answers."""
    lines = (Path(__file__).parent / "cases" / "graphs.jsonl").read_text().splitlines()
    return [case for case in map(json.loads, lines) if case["kind"] in kinds]


def exact_counts(case):
    """The case's joint distribution as a table of 10^12 rows, counted in the column `rows`."""
    states = list(itertools.product((0, 1), repeat=len(case["nodes"])))
    table = pl.DataFrame(states, schema=case["nodes"], orient="row")
    return table.with_columns(rows=pl.Series([round(share * 1e12) for share in case["observed"]]))
