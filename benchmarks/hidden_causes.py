"""Where a confounder is hidden: the coverage and the cost of bounds and of Anderson-Rubin sets."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.linear_model import LinearRegression, LogisticRegression
from speed import seconds

import askcause as ac

HIDDEN = "z -> t -> y; t <-> y"
GIVEN_X = f"{HIDDEN}; x -> z; x -> t; x -> y"
LINEAR = (LinearRegression(), LogisticRegression())


class World(NamedTuple):
    table: pl.DataFrame
    truth: float
    graph: str = HIDDEN
    options: dict[str, Any] = {}  # noqa: RUF012 (never changed)


def sloped(rng: np.random.Generator, strength: float, instruments: int = 1, clustered: bool = False) -> World:
    """A slope of 1, strong confounding, noise that grows with the instrument, and about that F."""
    rows, units = 1_000, 50 if clustered else 1_000
    unit = np.arange(rows) % units
    z, hidden = rng.normal(size=(instruments, units))[:, unit], rng.normal(size=units)[unit]
    t = np.sqrt(max(strength - 1, 0) / units) * z.sum(axis=0) + hidden
    y = t + (0.8 * hidden + 0.6 * rng.normal(size=rows)) * (0.5 + abs(z[0]))
    names = [f"z{at}" for at in range(instruments)]
    table = pl.DataFrame({**dict(zip(names, z, strict=True)), "t": t, "y": y, "unit": unit})
    graph = f"{{{' '.join(names)}}} -> t -> y; t <-> y"
    return World(table, 1, graph, {"cluster": "unit"} if clustered else {})


def judged(rng: np.random.Generator, strength: float) -> World:
    """A slope of 1, with 100 judges of 20 cases each, ten to a court."""
    z, hidden = rng.integers(100, size=2_000), rng.normal(size=2_000)
    court = rng.normal(size=10)[z // 10]
    t = np.sqrt(max(strength - 1, 0) / 20) * rng.normal(size=100)[z] + court + hidden
    y = t + court + 0.8 * hidden + 0.6 * rng.normal(size=2_000)
    return World(
        pl.DataFrame({"z": z.astype(str), "x": (z // 10).astype(str), "t": t, "y": y}), 1, GIVEN_X, _AS_CODES
    )


def curved(rng: np.random.Generator, strength: float, rows: int = 6_000) -> World:
    """A slope of 1, with an instrument that is one only given a curve in x."""
    x, own, hidden = rng.normal(size=(3, rows))
    t = np.sqrt(max(strength - 1, 0) / rows) * own + x**2 + hidden
    y = t + 2 * x**2 + 0.8 * hidden + 0.6 * rng.normal(size=rows)
    return World(pl.DataFrame({"x": x, "z": x**2 + own, "t": t, "y": y}), 1, GIVEN_X)


def at_the_edge(rng: np.random.Generator, values: int, sway: float, rows: int = 4_000, x: str = "") -> World:
    """The worst case: the effect is the lower bound itself, since each unseen outcome is the worst.

    The instrument has so many `values` (0: a number). With no `sway`, all its bounds tie.
    """
    covariate = {"": np.zeros(rows), "number": rng.uniform(-1, 1, rows)}.get(x)
    covariate = rng.integers(30, size=rows) / 14.5 - 1 if covariate is None else covariate
    if values == 2:
        z = 1.0 * (rng.random(rows) < 0.5 + 0.3 * covariate)
    else:
        z = rng.integers(values, size=rows) / (values - 1) if values else rng.random(rows)
    reluctance, least, most = rng.random(rows), 0.5 - sway / 2, 0.5 + sway / 2
    chance = 0.5 + 0.2 * covariate
    treated = (rng.random(rows) < chance) & (reluctance < most)
    untreated = (rng.random(rows) < chance) | (reluctance < least)
    t = reluctance < least + sway * z
    columns = {"z": z.round(3).astype(str) if values else z, "t": t, "y": np.where(t, treated, untreated)}
    table = pl.DataFrame({**columns, "x": covariate.round(3).astype(str) if x == "category" else covariate})
    types = dict.fromkeys(["z"] * bool(values) + ["x"] * (x == "category"), "category")
    options = {"types": types, "learner": LINEAR if x else None}
    return World(table, 0.5 * most - least - 0.5 * (1 - least), GIVEN_X if x else HIDDEN, options)


def selected(rng: np.random.Generator, rows: int) -> World:
    a, b, *noise = rng.normal(size=(5, 2 * rows))
    t = a + 2 * noise[0] > 0
    table = pl.DataFrame({"a": a, "t": t, "y": t + 2 * b + noise[1]}).filter(a + b + noise[2] / 2 > 0)
    return World(table, 1, "a -> t -> y; a -> s <- b -> y; s [selected]; b [latent]")


_AS_CODES = {"types": {"z": "category", "x": "category"}}
SLOPES: dict[str, tuple[Callable[..., World], int]] = {
    "One instrument": (sloped, 400),
    "Three instruments": (partial(sloped, instruments=3), 400),
    "50 clusters": (partial(sloped, clustered=True), 400),
    "100 judges in 10 courts": (judged, 200),
}
EDGES: dict[str, tuple[Callable[..., World], int]] = {
    "Two values": (partial(at_the_edge, values=2, sway=0.5), 300),
    "Two values, no sway": (partial(at_the_edge, values=2, sway=0), 300),
    "Six values, no sway": (partial(at_the_edge, values=6, sway=0), 300),
    "100 judges": (partial(at_the_edge, values=100, sway=0.8), 200),
    "100 judges, no sway": (partial(at_the_edge, values=100, sway=0), 200),
    "A number": (partial(at_the_edge, values=0, sway=0.8), 100),
    "Given 30 categories, no sway": (partial(at_the_edge, values=2, sway=0, rows=6_000, x="category"), 60),
    "Given a number": (partial(at_the_edge, values=2, sway=0.5, rows=6_000, x="number"), 60),
}


def slope_of(world: World) -> Any:
    instruments = [name for name in world.table.columns if name.startswith("z")]
    return _study(world).ask(ac.Effect("t", on="y", instrument=instruments))


def bounds_of(world: World) -> Any:
    return _study(world).ask(ac.Bounds("t", on="y"))


def holds(answer: Any, truth: float) -> bool:
    """Whether an Anderson-Rubin set holds the truth, in any of its pieces."""
    [pieces] = answer.first_stage["confidence_set"].to_list()
    return any((low is None or low <= truth) and (high is None or truth <= high) for low, high in pieces)


def slope_coverage(factor: float = 1) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for name, (design, samples) in SLOPES.items():
        rng, size = np.random.default_rng(0), round(samples * factor)
        rows.append({"Design": name, "Samples": size})
        for strength in (1, 3, 10, 100):
            covered = [holds(slope_of(design(rng, strength)), 1) for _ in range(size)]
            rows[-1][f"F = {strength}"] = f"{np.mean(covered):.1%}"
    return rows


def bounds_coverage(factor: float = 1) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for name, (design, samples) in EDGES.items():
        rng, found = np.random.default_rng(0), []
        for _ in range(round(samples * factor)):
            answer = bounds_of(world := design(rng))
            covered = answer.interval[0] <= world.truth <= answer.interval[1]
            disputed = any(warning.code == "graph_contradicted" for warning in answer.warnings)
            found.append((covered, answer.bounds[0] - world.truth, disputed))
        covered, excess, disputed = np.mean(found, axis=0)
        rows.append(
            {
                "Instrument": name,
                "Samples": len(found),
                "Covered": f"{covered:.1%}",
                "Lower bound less truth": f"{excess:+.3f}",
                "False alarms": f"{disputed:.1%}",
            }
        )
    return rows


def measure() -> list[dict[str, object]]:
    """CPU seconds with the default learner, beside the effect on the same table if nothing were hidden."""
    rng, rows = np.random.default_rng(0), []
    work = {
        "Bounds, two values, 1,000,000 rows": (bounds_of, at_the_edge(rng, 2, 0.5, 1_000_000)),
        "Bounds, given a number, 20,000 rows": (bounds_of, at_the_edge(rng, 2, 0.5, 20_000, "number")),
        "Bounds, 100 judges and a number, 20,000 rows": (
            bounds_of,
            at_the_edge(rng, 100, 0.8, 20_000, "number"),
        ),
        "A slope, given a curve, 20,000 rows": (slope_of, curved(rng, 100, 20_000)),
        "Selection, 20,000 rows": (_effect_of, selected(rng, 20_000)),
    }
    for name, (ask, drawn) in work.items():
        world = drawn._replace(options=drawn.options | {"learner": None})
        graph = "a -> t -> y; a -> y" if "a" in world.table else world.graph.replace("t <-> y", "")
        ask(world), _effect_of(plain := world._replace(graph=graph))
        own, usual = seconds(partial(ask, world), 3), seconds(partial(_effect_of, plain), 3)
        rows.append(
            {
                "Work": name,
                "CPU s": f"{own:.2f}",
                "A plain effect": f"{usual:.2f}",
                "Ratio": f"{own / usual:.1f}",
            }
        )
    return rows


def _study(world: World) -> ac.Study:
    return ac.Study(world.table, world.graph, **world.options)


def _effect_of(world: World) -> Any:
    return _study(world).ask(ac.Effect("t", on="y"))
