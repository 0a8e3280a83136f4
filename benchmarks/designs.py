"""Simulated tables whose average effect is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Simulated:
    """`table` has a treatment `t`, an outcome `y` and their confounders.

    `oracle` is the doubly robust estimate from the true models: no method can be expected to do better.
    """

    table: pl.DataFrame
    effect: float
    oracle: float

    @property
    def confounders(self) -> list[str]:
        return [name for name in self.table.columns if name not in ("t", "y")]


def confounded_by(names: Sequence[str]) -> str:
    """The graph in which every one of `names` causes both `t` and `y`."""
    return "; ".join([*(f"t <- {name} -> y" for name in names), "t -> y"])


def mixed(rows: int, seed: int) -> Simulated:
    """Twelve confounders (eight numbers, two marks, two categories) with curves, steps and products."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(8, rows))
    marks, kinds = rng.integers(2, size=(2, rows)), rng.integers(5, size=(2, rows))
    by_kind = np.array([-0.6, 0.4, 0.0, 0.7, -0.5])[kinds]
    shared = np.sin(2 * x[0]) + 0.5 * np.tanh(x[1] * x[2]) + 0.7 * (np.abs(x[3]) - 0.8) + by_kind[0]
    step = (x[5] > 0.5) * marks[0]
    log_odds = 0.7 * shared + 0.3 * x[4] + 0.5 * step - 0.2 * marks[1]
    base = 1.5 * shared + 0.5 * x[4] ** 2 + x[4] + step + 0.5 * x[6] * marks[1] + 0.3 * x[7] * by_kind[1]
    letters = [pl.Series(list("abcde")).gather(kind) for kind in kinds]
    columns = _named("x", x) | _named("mark", marks) | _named("kind", letters)
    return _drawn(rng, columns, log_odds, base, 0.5 + 0.5 * x[0] + marks[0], effect=1.0, noise=1.0)


def kang_schafer(rows: int, seed: int) -> Simulated:
    """After Kang and Schafer (2007): both models are linear in four causes that are seen only distorted."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(4, rows))
    seen = [
        np.exp(z[0] / 2),
        z[1] / (1 + np.exp(z[0])) + 10,
        (z[0] * z[2] / 25 + 0.6) ** 3,
        (z[1] + z[3] + 20) ** 2,
    ]
    log_odds, base = np.array([[-1, 0.5, -0.25, -0.1], [27.4, 13.7, 13.7, 13.7]]) @ z
    return _drawn(rng, _named("x", seen), log_odds, 210 + base, np.full(rows, 10.0), effect=10.0, noise=20.0)


def yes_or_no(rows: int, seed: int) -> Simulated:
    """A binary outcome, a treatment that one in five gets, and five confounders with a ridge and a corner."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, size=(5, rows))
    shared = np.cos(np.pi * (x[0] + x[1]) / 2) + (x[2] > 0) * (x[3] > 0)
    log_odds, base = -2.5 + 1.3 * shared + 0.5 * x[4], 0.04 + 0.05 * (1 + shared) ** 2
    return _drawn(rng, _named("x", x), log_odds, base, 0.08 + 0.05 * x[4], effect=0.08, noise=None)


def rules(rows: int, seed: int) -> Simulated:
    """Seven confounders that act only through thresholds, one of them between two columns."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(7, rows))
    met = np.array([x[0] > 0.4, (x[1] > -0.3) & (x[2] < 0.6), np.abs(x[3]) > 1, x[5] > x[6]], dtype=float)
    log_odds, base = np.array([[1.0, 1.0, -0.8, 0.7], [2.0, 1.5, -1.5, 1.0]]) @ met
    return _drawn(rng, _named("x", x), log_odds - 1, base, np.ones(rows), effect=1.0, noise=1.0)


def nie_wager(rows: int, seed: int) -> Simulated:
    """Setup A of Nie and Wager (2021): Friedman's function, and chances that follow its hardest term."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(size=(6, rows))
    wave, uplift = np.sin(np.pi * x[0] * x[1]), (x[0] + x[1]) / 2
    chance = np.clip(wave, 0.1, 0.9)
    base = wave + 2 * (x[2] - 0.5) ** 2 + x[3] + 0.5 * x[4] - uplift / 2
    return _drawn(rng, _named("x", x), np.log(chance / (1 - chance)), base, uplift, effect=0.5, noise=1.0)


DESIGNS: dict[str, Callable[[int, int], Simulated]] = {
    "mixed": mixed,
    "kang_schafer": kang_schafer,
    "yes_or_no": yes_or_no,
    "rules": rules,
    "nie_wager": nie_wager,
}


def _named(stem: str, columns: Sequence[object] | np.ndarray) -> dict[str, object]:
    return {f"{stem}{number}": column for number, column in enumerate(columns)}


def _drawn(
    rng: np.random.Generator,
    columns: Mapping[str, object],
    log_odds: np.ndarray,
    base: np.ndarray,
    uplift: np.ndarray,
    effect: float,
    noise: float | None,
) -> Simulated:
    """Draw the treatment and the outcome. With no `noise`, the outcome is binary."""
    chance = 1 / (1 + np.exp(-log_odds))
    t = rng.binomial(1, chance)
    mean = base + t * uplift
    y = rng.binomial(1, mean) if noise is None else rng.normal(mean, noise)
    oracle = np.mean(uplift + (t / chance - (1 - t) / (1 - chance)) * (y - mean))
    return Simulated(pl.DataFrame({**columns, "t": t, "y": y}), effect, float(oracle))
