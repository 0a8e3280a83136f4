"""Designs with known answers for the routes beyond adjustment."""

import numpy as np
import polars as pl
from networks import Made, binary, with_random_tables

import askcause as ac


def network(edges, **options):
    """Random tables on edges such as `"AB BC"`, with U and V latent."""
    pairs = [tuple(edge) for edge in edges.split()]
    return with_random_tables(pairs, latent=sorted({"U", "V"}.intersection(edges)), **options)


FRONT_DOOR = network("XT XM XY UT UY TM MY")
NAPKIN = network("WZ ZT TY UW UT VW VY")
MEDIATED = network("XT XM XY TM MY TY")
SEQUENCE = network("AL LB BY AY UL UY")


def compliers(share):
    """U is never-taker, complier or always-taker. Compliers' means are 0.3 and 0.5; others feel nothing."""
    return Made(
        {
            "X": ([], binary(0.5)),
            "U": ([], [0.6 * (1 - share), share, 0.4 * (1 - share)]),
            "Z": (["X"], binary([0.3, 0.7])),
            "T": (["U", "Z"], binary([[0, 0], [0, 1], [1, 1]])),
            "Y": (
                ["U", "T", "X"],
                binary(np.array([[0.15, 0.15], [0.3, 0.5], [0.85, 0.85]])[..., None] + [-0.1, 0.1]),
            ),
        },
        latent=["U"],
    )


def drawn(counts, rows, seed):
    """A sample of the table of exact `counts`, as counts."""
    times = np.random.default_rng(seed).multinomial(rows, counts["rows"] / counts["rows"].sum())
    return counts.with_columns(rows=times).filter(pl.col("rows") > 0)


def counted(known, table=None, **options):
    return ac.Study(known.counts() if table is None else table, known.graph, counts="rows", **options)


def codes(answer):
    return {warning.code for warning in answer.warnings}


def _coin(random, log_odds):
    return (random.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds))).astype(int)


def _mediators(random, treatment, x):
    a = 0.6 * treatment + 0.5 * np.sin(2 * x) + random.normal(size=len(x))
    return a, _coin(random, 0.6 * treatment - 0.3 + 0.4 * a)


CURVED_FRONT_DOOR = "X -> T -> A -> Y; T -> B -> Y; A -> B; X -> A; X -> Y; T <-> Y"
CURVED_MEDIATION = "X -> T -> A -> Y; T -> B -> Y; A -> B; X -> A; X -> Y; T -> Y"


def curved_front_door(rows, seed, *, dose=False, set_to=None):
    random = np.random.default_rng(seed)
    x, u, noise, other = random.normal(size=(4, rows))
    t = 0.5 * x + 0.7 * u + 0.7 * noise if dose else _coin(random, 0.6 * x + u)
    a, b = _mediators(random, t if set_to is None else set_to, x)
    y = a + 0.3 * a**2 + b * (1 + 0.5 * x + 0.5 * u) + np.cos(x) + 1.5 * u + other
    return pl.DataFrame({"X": x, "T": t, "A": a, "B": b, "Y": y})


def curved_mediation(rows, seed, *, dose=False, set_to=None):
    """`set_to` is the treatment that the outcome sees, and the one that the mediators see."""
    random = np.random.default_rng(seed)
    x, noise, other = random.normal(size=(3, rows))
    t = 0.5 * np.sin(2 * x) + 0.3 * x + noise if dose else _coin(random, 0.6 * x)
    direct, mediated = set_to or (t, t)
    a, b = _mediators(random, mediated, x)
    y = direct + 0.3 * direct**2 + a * (1 + 0.5 * direct) + 0.3 * a**2 + b * (1 + 0.5 * x) + np.cos(x) + other
    return pl.DataFrame({"X": x, "T": t, "A": a, "B": b, "Y": y})


def curved_front_door_effect():
    """Of 1 against 0, from a million rows under each."""
    high, low = (curved_front_door(10**6, 0, set_to=value)["Y"].mean() for value in (1, 0))
    return high - low


def curved_mediation_effects():
    """Total, direct and indirect, of 1 against 0."""
    high, crossed, low = (
        curved_mediation(10**6, 0, set_to=to)["Y"].mean() for to in ((1, 1), (1, 0), (0, 0))
    )
    return [high - low, crossed - low, high - crossed]
