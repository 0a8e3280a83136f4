"""`BestAction` on tables with known gains: what its choices earn, and whether its interval holds that."""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from designs import confounded_by
from scale import timed
from scipy.special import expit, softmax

import askcause as ac

NAMES = [f"x{at}" for at in range(6)]
NEW_ROWS = 50_000


@dataclass(frozen=True)
class Design:
    """`effects` gives those of actions 1, 2, ... over action 0. The table's own actions were confounded."""

    effects: Callable[[np.ndarray], list]
    costs: tuple[float, ...]
    binary: bool = False
    value: float = 1

    def draw(self, rows: int, seed: int) -> tuple[pl.DataFrame, np.ndarray]:
        """The table, and what each action gains each row after its cost."""
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(len(NAMES), rows))
        x[5] = x[5] > 0
        base = np.sin(2 * x[0]) + 0.5 * x[1] * x[2] + 0.5 * x[3] + 0.5 * x[5]
        means = base + np.array(np.broadcast_arrays(0 * base, *self.effects(x)))
        means = expit(means - 1) if self.binary else means
        appeal = [0.5 * np.cos(at) * x[0] + 0.4 * np.sin(2 * at) * x[3] for at in range(len(means))]
        action = (softmax(appeal, axis=0).cumsum(axis=0) < rng.random(rows)).sum(axis=0)
        own = means[action, np.arange(rows)]
        y = rng.random(rows) < own if self.binary else own + rng.normal(size=rows)
        table = pl.DataFrame({**dict(zip(NAMES, x, strict=True)), "t": action, "y": y})
        return table, (self.value * (means - means[0])).T - (0, *self.costs)

    def ask(self, table: pl.DataFrame, budget: float | None = None):
        costs = dict(enumerate(self.costs, 1))
        question = ac.BestAction("t", on="y", costs=costs, value=self.value, budget=budget)
        return ac.Study(table, confounded_by(NAMES), types={"t": "category"}).ask(question)


DESIGNS = {
    "Two offers, straight effects": Design(lambda x: [0.3 + 0.5 * x[0], 0.4 - 0.4 * x[1]], (0.2, 0.3)),
    "Three offers, steps and curves": Design(
        lambda x: [0.8 * (x[0] > 0) * x[5], 0.7 * np.cos(1.5 * x[1]), 0.5 * x[2] * (x[4] > 0)],
        (0.2, 0.2, 0.1),
    ),
    "A yes or no outcome": Design(lambda x: [0.5 + x[0], 1.5 * x[5] - 0.3], (0.5, 1), binary=True, value=10),
    "The same effects for all": Design(lambda x: [0.3, 0.2], (0.1, 0.15)),
    "No action does anything": Design(lambda x: [0, 0], (0, 0)),
}


def earned(gains: np.ndarray, actions: np.ndarray) -> float:
    return float(gains[np.arange(len(gains)), actions.astype(int)].mean())


def policy_forest(design: Design, table: pl.DataFrame, new: pl.DataFrame) -> np.ndarray:
    """EconML's, on each row's worth, with the LightGBM models that the other peers get."""
    from econml.policy import DRPolicyForest
    from tools import lightgbm

    action, (outcome, treatment) = table["t"].to_numpy(), lightgbm(table.height)
    worth = design.value * table["y"].to_numpy() - np.array([0, *design.costs])[action]
    forest = DRPolicyForest(model_regression=outcome, model_propensity=treatment, n_jobs=1, random_state=0)
    return forest.fit(worth, action, X=table[NAMES].to_numpy()).predict(new[NAMES].to_numpy())


def measure(samples: float = 1) -> list[dict[str, object]]:
    """The share of the best possible gain that each earns on new rows, having learnt from 30,000."""
    rows = []
    for name, design in list(DESIGNS.items())[:-1]:
        new, gains = design.draw(NEW_ROWS, 1_000)
        tables = [design.draw(30_000, seed)[0] for seed in range(max(round(3 * samples), 1))]
        chosen = {
            "askcause": [design.ask(table).choose(new) for table in tables],
            "EconML": [policy_forest(design, table, new) for table in tables],
        }
        shares = {
            tool: f"{np.mean([earned(gains, one) for one in actions]) / gains.max(axis=1).mean():.1%}"
            for tool, actions in chosen.items()
        }
        rows.append({"Design": name, "Samples": len(tables), **shares})
    return rows


def coverage(samples: float = 1, rows: int = 6_000) -> list[dict[str, object]]:
    """How often the interval holds what the recommended choices truly gain on new rows."""
    found = []
    for name, design in DESIGNS.items():
        (new, gains), covers, personalised = design.draw(NEW_ROWS, 1_000), [], []
        for seed in range(round(40 * samples)):
            answer = design.ask(design.draw(rows, seed)[0])
            covers.append(answer.interval[0] <= earned(gains, answer.choose(new)) <= answer.interval[1])
            personalised.append(answer.personalised)
        found.append(
            {"Design": name, "Covers": f"{sum(covers)} of {len(covers)}", "Personalised": sum(personalised)}
        )
    return found


def scoring() -> list[dict[str, object]]:
    """The whole command, from a stored answer and a million rows of CSV to a list within a budget."""
    design = DESIGNS["Three offers, steps and curves"]
    with tempfile.TemporaryDirectory() as folder:
        stored, new, out = (Path(folder, name) for name in ("stored", "new.csv", "list.csv"))
        design.ask(design.draw(30_000, 0)[0]).save(stored)
        design.draw(1_000_000, 1)[0].write_csv(new)
        command = [sys.executable, "-m", "askcause", "predict", stored, new, "--budget=50000", "--out", out]
        return [{"Work": "Scoring a million rows", **timed(command)[1]}]
