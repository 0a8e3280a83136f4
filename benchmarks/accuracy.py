"""Errors against known effects, and how often intervals cover them."""

import itertools
import math
import multiprocessing
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib.resources import files
from pathlib import Path

import messy
import numpy as np
import polars as pl
import tools
from designs import DESIGNS

SAMPLES_BY_ROWS = {1_000: 200, 10_000: 100, 100_000: 40}
MESSY_SAMPLES = 8


def acic() -> list[dict[str, object]]:
    """The defaults were chosen on instances 1 to 5, so 6 to 10 are shown apart."""
    errors = np.array(on_every_core(_acic_errors, range(1, 11)))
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


def acic_instance(instance: int) -> tuple[pl.DataFrame, np.ndarray]:
    """The table, and each row's true effect."""
    folder = Path(str(files("causallib") / "datasets/data/acic_challenge_2016"))
    drawn = pl.read_csv(folder / f"zymu_{instance}.csv")
    table = pl.read_csv(folder / "x.csv", infer_schema_length=None)
    table = table.with_columns(t=drawn["z"], y=np.where(drawn["z"] == 1, drawn["y1"], drawn["y0"]))
    return table, (drawn["mu1"] - drawn["mu0"]).to_numpy()


def _acic_errors(instance: int) -> list[float]:
    table, truth = acic_instance(instance)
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
        on_every_core(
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


def coverage(factor: float, peers: bool) -> list[dict[str, object]]:
    """DoubleML is slower and misses by more, so a quarter of the samples tell its story."""
    rows = []
    for design, (size, samples) in itertools.product(DESIGNS, SAMPLES_BY_ROWS.items()):
        jobs = [(design, size, seed) for seed in range(math.ceil(samples * factor))]
        errors, covers, warns = np.array(on_every_core(_covered, jobs)).T
        rows.append({"Design": design, "Rows": f"{size:,}", "Covers": f"{covers.sum():.0f} of {len(jobs)}"})
        rows[-1] |= {"Or warns": f"{np.maximum(covers, warns).sum():.0f}", "Warns": f"{warns.sum():.0f}"}
        rows[-1]["Error"] = f"{np.sqrt(np.mean(errors**2)):.3g}"
        if peers:
            errors, covers = np.array(on_every_core(_covered_by_doubleml, jobs[: math.ceil(len(jobs) / 4)])).T
            rows[-1]["DoubleML covers"] = f"{covers.sum():.0f} of {len(covers)}"
            rows[-1]["Its error"] = f"{np.sqrt(np.mean(errors**2)):.3g}"
        print(*rows[-1].values(), file=sys.stderr)
    return rows


def _covered(job: tuple[str, int, int]) -> tuple[float, bool, bool]:
    """The error, whether the interval holds the truth, and whether the answer warns of a bias."""
    sample = DESIGNS[job[0]](*job[1:])
    answer = tools.askcause_effect(sample.table)
    (low, high), codes = answer.interval, {warning.code for warning in answer.warnings}
    return answer.estimate - sample.effect, low <= sample.effect <= high, "model_bias" in codes


def _covered_by_doubleml(job: tuple[str, int, int]) -> tuple[float, bool]:
    sample = DESIGNS[job[0]](*job[1:])
    estimate, low, high = tools.doubleml(sample.table)
    return estimate - sample.effect, low <= sample.effect <= high


def messy_tables(factor: float) -> list[dict[str, object]]:
    rows = []
    for name in messy.CASES:
        seeds = range(100, 100 + math.ceil(MESSY_SAMPLES * factor))
        distances, covers, codes = zip(
            *on_every_core(messy.sampled, [(name, seed) for seed in seeds]), strict=True
        )
        warned = Counter(code for sample in codes for code in sample)
        rows.append(
            {
                "Case": name,
                "Mean distance": f"{np.mean(distances):.2f}",
                "Its standard error": f"{np.std(distances, ddof=1) / np.sqrt(len(seeds)):.2f}",
                "Covers": f"{sum(covers)} of {len(seeds)}",
                "Warnings": ", ".join(f"`{code}` {times}" for code, times in sorted(warned.items())),
            }
        )
        print(*rows[-1].values(), file=sys.stderr)
    return rows


def on_every_core(work, jobs) -> list:
    return list(_workers().map(work, jobs))


@cache
def _workers() -> ProcessPoolExecutor:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    return ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"))
