"""`Change` on simulated periods: its coverage, its speed beside DoWhy's, and a wide table."""

import itertools
import math
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scale import timed
from scipy.special import expit, ndtr

import askcause as ac

QUESTION = ac.Change("y", between="period")
TRUTH_ROWS = 1_000_000


@dataclass
class Design:
    """Each mechanism takes the variables so far, its period (0 or 1) and three normal noises."""

    graph: str
    mechanisms: dict[str, Callable[[dict[str, np.ndarray], np.ndarray, np.ndarray], object]]
    later: float = 0.5

    def draw(self, periods: list, noise: np.ndarray) -> dict[str, np.ndarray]:
        columns = {}
        for (row, mechanism), period, own in zip(self.mechanisms.items(), periods, noise, strict=True):
            drawn = mechanism(columns, period, own)
            columns |= zip(row.split(", "), drawn if ", " in row else [drawn], strict=True)
        return columns

    def table(self, rows: int, seed: int) -> pl.DataFrame:
        rng, size = np.random.default_rng(seed), len(self.mechanisms)
        period = (rng.random(rows) < self.later) * 1
        return pl.DataFrame(
            {"period": period, **self.draw([period] * size, rng.normal(size=(size, 3, rows)))}
        )

    @cached_property
    def truth(self) -> dict[str, float]:
        """By the definition: every coalition is simulated, all from the same noise."""
        size = len(self.mechanisms)
        noise = np.random.default_rng(1).standard_normal((size, 3, TRUTH_ROWS), dtype=np.float32)
        means = {
            c: self.draw(c, noise)["y"].mean(dtype=float) for c in itertools.product((0, 1), repeat=size)
        }
        return {
            row: sum(
                (means[(*c[:at], 1, *c[at + 1 :])] - mean) / (size * math.comb(size - 1, sum(c)))
                for c, mean in means.items()
                if not c[at]
            )
            for at, row in enumerate(self.mechanisms)
        }


def line(size: int) -> Design:
    """Linear and normal, so DoWhy's default models are right. Each variable follows the two before it."""
    names = [*(f"x{at}" for at in range(size - 1)), "y"]
    parents = {name: names[max(at - 2, 0) : at] for at, name in enumerate(names)} | {"y": names[:-1]}

    def mechanism(at: int, name: str) -> Callable:
        return lambda v, t, e: sum(0.4 * v[one] for one in parents[name]) + 0.3 * t * (at % 2 == 0) + e[0]

    graph = "; ".join(f"{one} -> {name}" for name in names for one in parents[name])
    return Design(graph, {name: mechanism(at, name) for at, name in enumerate(names)})


CURVED = Design(
    "a -> b; a -> c; b -> c; a -> y; b -> y; c -> y",
    {
        "a": lambda v, t, e: 0.3 * t + (1 + 0.15 * t) * e[0],
        "b": lambda v, t, e: np.sin(2 * v["a"]) + e[0],
        "c": lambda v, t, e: (0.5 + 0.3 * t) * np.tanh(v["a"] * v["b"]) + 0.2 * t + e[0],
        "y": lambda v, t, e: (
            0.5 * v["a"] ** 2 + 2 * (v["b"] > 0) * (v["a"] > 0.5) + abs(v["c"]) * (1 + 0.3 * t) + e[0]
        ),
    },
)
DISCRETE = Design(
    "a -> b; a -> y; b -> c; b -> y; c -> y; d -> c; d -> y",
    {
        "a": lambda v, t, e: np.digitize(e[0] + 0.3 * t, [-0.5, 0.5]),
        "d": lambda v, t, e: (e[0] > 0.3) * 1,
        "b": lambda v, t, e: (e[0] + 0.6 * v["a"] > 0.5) * 1,
        "c": lambda v, t, e: (e[0] + v["b"] * (0.3 + 0.6 * t) - v["d"] > 0) * 1,
        "y": lambda v, t, e: (e[0] + 0.4 * v["a"] * v["c"] - 0.5 * v["b"] + 0.6 * v["d"] + 0.1 * t > 0.8) * 1,
    },
)
STAGED = Design(
    "stages { age income region; plan; price calls; y }",
    {
        "age, income, region": lambda v, t, e: (
            40 + 10 * e[0] - 2 * t,
            np.exp(0.3 * e[0] + 0.5 * e[1] + 0.1 * t),
            np.array(list("NSEWC"))[np.digitize(e[2] + 0.3 * e[1], [-1, -0.3, 0.3, 1])],
        ),
        "plan": lambda v, t, e: np.where(e[0] + (v["age"] < 30) + 0.25 * t > 0.2, "monthly", "annual"),
        "price, calls": lambda v, t, e: (
            50 + 10 * (v["plan"] == "monthly") + 5 * np.log(v["income"]) + 8 * e[0],
            np.floor(np.exp(0.3 * e[0] + 0.6 * e[1] + 0.4 * (v["region"] == "S"))),
        ),
        "y": lambda v, t, e: (
            1
            * (
                ndtr(e[0])
                < expit(
                    (v["plan"] == "monthly") * (0.8 + 0.3 * v["calls"].clip(max=4))
                    + 1.0 * (v["price"] / v["income"] > 70)
                    - 0.03 * v["age"]
                    - 1
                )
            )
        ),
    },
)
DESIGNS = {
    "Linear": line(4),
    "Curved": CURVED,
    "Discrete": DISCRETE,
    "Staged": STAGED,
    "Curved, 1 row in 20 later": Design(CURVED.graph, CURVED.mechanisms, later=0.05),
}


def measure(samples: float = 1) -> list[dict[str, object]]:
    """How many of the shares' intervals cover, and how many of those of unchanged mechanisms cover 0."""
    sizes = ((3_000, round(100 * samples)), (30_000, round(30 * samples)))
    return [
        {"Design": name, "Rows": f"{rows:,}", "Samples": runs, **coverage(design, rows, runs)}
        for name, design in DESIGNS.items()
        for rows, runs in sizes
    ]


def coverage(design: Design, rows: int, runs: int) -> dict[str, str]:
    answers = [ac.Study(design.table(rows, seed), design.graph).ask(QUESTION) for seed in range(runs)]
    table = pl.concat(answer.table for answer in answers)
    truth = table["variable"].replace_strict(design.truth, return_dtype=pl.Float64)
    covers = (table["conf_low"] <= truth) & (truth <= table["conf_high"])
    by_share = table.with_columns(covers=covers).group_by("variable").agg(pl.col("covers").mean())
    return {
        "Covered": f"{covers.sum()} of {len(covers)}",
        "Worst share": f"{by_share['covers'].min():.0%}",
        "Unchanged covered": f"{covers.filter(truth == 0).sum()} of {(truth == 0).sum()}",
        "Warned": f"{np.mean([bool(answer.warnings) for answer in answers]):.0%}",
    }


def askcause(table: pl.DataFrame, design: Design) -> dict[str, float]:
    return dict(ac.Study(table, design.graph).ask(QUESTION).table.select("variable", "estimate").rows())


def dowhy(table: pl.DataFrame, design: Design) -> dict[str, float]:
    """With its default models, which are linear and logistic."""
    import networkx
    import pandas as pd
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    graph = networkx.DiGraph(edge.split(" -> ") for edge in design.graph.split("; "))
    sides = (table.filter(period=period).drop("period") for period in (0, 1))
    old, new = (pd.DataFrame({one.name: one.to_numpy().astype(float) for one in side}) for side in sides)
    return gcm.distribution_change_robust(gcm.ProbabilisticCausalModel(graph), old, new, "y")


def beside_dowhy(samples: float = 1) -> list[dict[str, object]]:
    """CPU seconds for one table, and the root mean squared error of the shares."""
    designs = {"Linear": line(4), "Curved": CURVED, "Discrete": DISCRETE, "Linear, wider": line(7)}
    for tool in (askcause, dowhy):
        tool(CURVED.table(500, 0), CURVED)  # imports are not timed
    found = []
    for (name, design), (rows, runs) in itertools.product(designs.items(), ((3_000, 20), (30_000, 8))):
        tables = [design.table(rows, seed) for seed in range(max(round(runs * samples), 1))]
        row = {"Design": name, "Variables": len(design.truth), "Rows": f"{rows:,}", "Samples": len(tables)}
        for tool in (askcause, dowhy):
            start = time.process_time()
            shares = [tool(table, design) for table in tables]
            row[f"{tool.__name__} s"] = f"{(time.process_time() - start) / len(tables):.2f}"
            errors = [one[variable] - true for one in shares for variable, true in design.truth.items()]
            row[f"{tool.__name__} error"] = f"{np.sqrt(np.mean(np.square(errors))):.4f}"
        found.append(row)
    return found


def wide() -> list[dict[str, object]]:
    """The whole command, on 15 variables and 100,000 rows."""
    design = line(15)
    with tempfile.TemporaryDirectory() as folder:
        design.table(100_000, 0).write_parquet(path := Path(folder, "wide.parquet"))
        flags = ["--graph", design.graph, "--on", "y", "--between", "period"]
        _, cost = timed([sys.executable, "-m", "askcause", "change", path, *flags])
    return [{"Variables": 15, "Rows": "100,000", **cost}]
