"""Tables with a continuous treatment T, confounders A, B and C, and a response curve known in closed form."""

import numpy as np
import polars as pl

GRAPH = "A -> T; B -> T; C -> T; A -> Y; B -> Y; C -> Y; T -> Y"


def linear(rng, a, b, c):
    t = 0.5 * a + 0.4 * b + rng.normal(size=len(a))
    return t, lambda t: 0.5 * t + a - b + 0.5 * c


def curved(rng, a, b, c):
    t = np.sin(1.5 * a) + 0.4 * (b**2 - 1).clip(max=3) + rng.normal(size=len(a))
    return t, lambda t: 2 * np.sin(t) + 2 * np.sin(1.5 * a) + b**2 + 0.5 * a * c + 0.5 * t * np.tanh(a)


def skewed(rng, a, b, c):
    t = np.exp(0.4 * a + 0.3 * np.abs(b) + 0.8 * rng.normal(size=len(a)))
    return t, lambda t: np.log(t) + a + np.abs(b)


def uneven(rng, a, b, c):
    t = 0.4 * a + (0.7 + 0.8 * c) * rng.normal(size=len(a))
    return t, lambda t: (0.1 + 0.4 * c) * t**2 + a + 2 * c


def count(rng, a, b, c):
    t = rng.poisson(np.exp(1.5 + 0.25 * np.tanh(a) + 0.2 * c))
    return t, lambda t: 1.5 * np.sqrt(t + 1) + np.tanh(a) + c


def heaped(rng, a, b, c):
    some = rng.random(len(a)) < 1 / (1 + np.exp(-0.5 - b))
    t = some * np.exp(0.3 * a + 0.7 * rng.normal(size=len(a)))
    return t, lambda t: (t > 0) * (1 + 0.4 * np.tanh(b)) + np.sqrt(t) + a + b


def determined(rng, a, b, c):
    t = a + b + 0.2 * rng.normal(size=len(a))
    return t, lambda t: 0.5 * t + a + np.tanh(b)


def chance(rng, a, b, c):
    t = 0.6 * np.tanh(a) + 0.5 * c + rng.normal(size=len(a))
    return t, lambda t: 1 / (1 + np.exp(-(0.8 * t - 0.3 * t**2 + a - c)))


def opposed(rng, a, b, c):
    """Rows bend opposite ways, and their mean is straight."""
    t = 0.3 * a + rng.normal(size=len(a))
    return t, lambda t: t + np.tanh(b) * np.cos(2 * t) + a


DESIGNS = (linear, curved, opposed, skewed, uneven, count, heaped, determined, chance)


def _drawn(design, rows, seed):
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(size=rows), rng.normal(size=rows), rng.integers(2, size=rows)
    return rng, {"A": a, "B": b, "C": c}, *design(rng, a, b, c)


def table(design, rows, seed):
    rng, columns, t, mean = _drawn(design, rows, seed)
    y = (rng.random(rows) < mean(t)).astype(int) if design is chance else mean(t) + rng.normal(size=rows)
    return pl.DataFrame({**columns, "T": t, "Y": y})


def truth(design, doses, c=None):
    """The mean outcome at each dose over a million rows, or over those of them with C = `c`."""
    _, columns, _, mean = _drawn(design, 1_000_000, 2**31)
    inside = slice(None) if c is None else columns["C"] == c
    return np.array([mean(dose)[inside].mean() for dose in doses])
