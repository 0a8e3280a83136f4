"""Small simulated tables, and a short way to ask them."""

from functools import cache

import numpy as np
import polars as pl
from known import RENEWAL_BIF, RENEWAL_GRAPH

import askcause as ac

CONFOUNDED = "T <- X -> Y; T -> Y"


@cache
def renewal():
    return ac.Network(RENEWAL_BIF, latent=["Loyalty"])


def renewal_study(rows=20_000, seed=0, **options):
    return ac.Study(renewal().sample(rows, seed=seed), RENEWAL_GRAPH, **options)


def strata(rows=2_000, seed=0):
    """X has three values. The effect of T is 1 + X: 2 on average, and 2.4 among the treated."""
    rng = np.random.default_rng(seed)
    x = rng.integers(3, size=rows)
    t = rng.binomial(1, 0.2 + 0.3 * x)
    return pl.DataFrame({"X": x, "T": t, "Y": 5 + 2 * x + t * (1 + x) + rng.normal(size=rows)})


def curved(rows=3_000, seed=0):
    """X is continuous, and confounds through its square alone. The effect of T is 1."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, size=rows)
    t = rng.binomial(1, 0.2 + 0.15 * x**2)
    return pl.DataFrame({"X": x, "T": t, "Y": 2 * x**2 + t + rng.normal(size=rows)})


def effect(table, graph=CONFOUNDED, study=None, ask=None, **question):
    return ac.Study(table, graph, **study or {}).ask(ac.Effect("T", on="Y", **question), **ask or {})


def near(row, truth, errors=4):
    """Whether a row of an answer lies within a few standard errors of the truth."""
    return abs(row["estimate"] - truth) < errors * row["std_error"]


def only(answer):
    [row] = answer.table.to_dicts()
    return row


def codes(answer):
    return {warning.code for warning in answer.warnings}


def message(answer, code):
    return " ".join(warning.message for warning in answer.warnings if warning.code == code)


def coverage(answers, truth):
    """The share of intervals that hold the truth, for each row of the answers."""
    covered = [
        (one.table["conf_low"].to_numpy() <= truth) & (truth <= one.table["conf_high"].to_numpy())
        for one in answers
    ]
    return np.mean(covered, axis=0)
