"""Errors against known effects, and how often intervals cover them."""

import itertools
import math
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl
import tools
from designs import DESIGNS

SAMPLES_BY_ROWS = {1_000: 200, 10_000: 100, 100_000: 40}


def acic() -> list[dict[str, object]]:
    """The defaults were chosen on instances 1 to 5, so 6 to 10 are shown apart."""
    errors = np.array(_on_every_core(_acic_errors, range(1, 11)))
    measures = [
        ("Average effect, mean absolute error", "askcause"),
        ("Average effect, mean absolute error", "DoubleML, LightGBM"),
        ("Average effect, mean absolute error", "EconML, causal forest"),
        ("Uplift, root mean squared error", "askcause"),
        ("Uplift, root mean squared error", "EconML, causal forest"),
    ]
    parts = {"1 to 5": errors[:5], "6 to 10": errors[5:], "All ten": errors}
    return [
        {
            "Measure": measure,
            "Tool": tool,
            **{name: f"{part[:, at].mean():.3f}" for name, part in parts.items()},
        }
        for at, (measure, tool) in enumerate(measures)
    ]


def _acic_errors(instance: int) -> list[float]:
    folder = Path(str(files("causallib") / "datasets/data/acic_challenge_2016"))
    drawn = pl.read_csv(folder / f"zymu_{instance}.csv")
    table = pl.read_csv(folder / "x.csv", infer_schema_length=None)
    table = table.with_columns(t=drawn["z"], y=np.where(drawn["z"] == 1, drawn["y1"], drawn["y0"]))
    truth = (drawn["mu1"] - drawn["mu0"]).to_numpy()
    forest = tools.causal_forest_uplift(table)
    effects = [tools.askcause(table)[0], tools.doubleml(table)[0], forest.mean()]
    uplifts = [tools.askcause_uplift(table), forest]
    return [abs(one - truth.mean()) for one in effects] + [
        np.sqrt(np.mean((one - truth) ** 2)) for one in uplifts
    ]


def ihdp(folder: Path) -> list[dict[str, object]]:
    children = pl.read_csv(folder / "ihdp_covariates.csv", infer_schema_length=None)
    outcomes = pl.read_csv(folder / "ihdp_outcomes.csv.gz", infer_schema_length=None)
    errors = np.array(
        _on_every_core(
            _ihdp_errors, [children.join(one, on="unit") for one in outcomes.partition_by("replication")]
        )
    )
    return [
        {
            "Tool": tool,
            "Mean absolute error": f"{error.mean():.3f}",
            "Its standard error": f"{error.std(ddof=1) / np.sqrt(len(error)):.3f}",
        }
        for tool, error in zip(
            ["askcause", "DoubleML, LightGBM", "One linear model for each arm"], errors.T, strict=True
        )
    ]


def _ihdp_errors(joined: pl.DataFrame) -> list[float]:
    table = joined.select(r"^x\d+$", t="treatment", y="y_factual")
    effects = [tools.askcause(table)[0], tools.doubleml(table)[0], tools.line_for_each_arm(table)]
    return [abs(one - (joined["mu1"] - joined["mu0"]).mean()) for one in effects]


def coverage(factor: float) -> list[dict[str, object]]:
    """DoubleML is slower and misses by more, so a quarter of the samples tell its story."""
    rows = []
    for design, (size, samples) in itertools.product(DESIGNS, SAMPLES_BY_ROWS.items()):
        rows.append({"Design": design, "Rows": f"{size:,}"})
        for name, tool, share in (("askcause", tools.askcause, 1), ("DoubleML", tools.doubleml, 0.25)):
            jobs = [(tool, design, size, seed) for seed in range(math.ceil(samples * factor * share))]
            errors, lows, highs = np.array(_on_every_core(_errors, jobs)).T
            rows[-1][f"{name} covers"] = f"{((lows <= 0) & (highs >= 0)).sum()} of {len(jobs)}"
            rows[-1][f"{name} error"] = f"{np.sqrt(np.mean(errors**2)):.3g}"
        print(*rows[-1].values(), file=sys.stderr)
    return rows


def _errors(job: tuple) -> np.ndarray:
    tool, design, size, seed = job
    sample = DESIGNS[design](size, seed)
    return np.array(tool(sample.table)) - sample.effect


def _on_every_core(work, jobs) -> list:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        return list(pool.map(work, jobs))
