"""How often a what-if's interval holds the truth, and a row's bounds the chance of ending the other way."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

import askcause as ac
from askcause import Between, Shift

ROWS, SAMPLES, POPULATION = 5_100, 40, 2_000_000
GRAPH = "Z -> A; W -> A; Z -> Y; W -> Y; A -> Y"


class World:
    """Draws a table. With `changes`, the same rows as the changes would have left them."""

    def __init__(self, seed, rows, changes=None):
        self.rng, self.rows, self.changes, self.columns = np.random.default_rng(seed), rows, changes or {}, {}

    def normal(self):
        return self.rng.normal(size=self.rows)

    def chance(self, log_odds):
        return 1 * (self.rng.logistic(size=self.rows) < log_odds)

    def let(self, name, values):
        change = self.changes.get(name)
        if isinstance(change, Shift):
            limits = (change.within.low, change.within.high) if change.within else (-np.inf, np.inf)
            values = np.clip(values * change.times + change.plus, *limits)
        elif change is not None:
            values = np.full(self.rows, change)
        self.columns[name] = values
        return values

    def causes(self):
        return self.let("Z", self.normal()), self.let("W", self.normal())


def curved(world):
    z, w = world.causes()
    a = world.let("A", z + 0.5 * w + world.normal())
    world.let("Y", a - 0.2 * a**2 + 0.5 * a * z + 2 * z + np.sin(2 * w) + world.normal())


def idle(world):
    z, w = world.causes()
    world.let("A", z + 0.5 * w**2 + world.normal())
    world.let("Y", 2 * z + w**2 + world.normal())


def skewed(world):
    z, w = world.causes()
    a = world.let("A", np.exp(3 + 0.4 * z + 0.4 * world.normal()))
    world.let("Y", 10 - 3 * np.log(a) + 2 * z + w + world.normal())


def whole(world):
    z, w = world.causes()
    a = world.let("A", np.round(10 + z + 1.5 * world.normal()))
    world.let("Y", world.chance(0.5 - 0.5 * (a - 10) + z + 0.5 * w))


def zeros(world):
    z, w = world.causes()
    a = world.let("A", world.chance(z - 0.4) * np.exp(1 + 0.3 * w + 0.5 * world.normal()))
    world.let("Y", 2 * np.sqrt(a) + (a > 0) + z + w + world.normal())


def bounded(world):
    z, w = world.causes()
    a = world.let("A", np.clip(6 + 1.5 * z + 2.5 * world.normal(), 0, 10))
    world.let("Y", 4 * (1 - np.exp(-a / 4)) + z + z * w + world.normal())


def in_turn(world):
    z = world.let("Z", world.normal())
    b = world.let("B", world.chance(z))
    w = world.let("W", b + 0.5 * z + world.normal())
    a = world.let("A", 0.7 * w - b + world.normal())
    world.let("Y", a * (1 + b) + w + z + 0.2 * w**2 + world.normal())


def two_shifts(world):
    z = world.let("Z", world.normal())
    b = world.let("B", z + world.normal())
    w = world.let("W", 0.8 * b + world.normal())
    a = world.let("A", 0.5 * w + 0.3 * b + world.normal())
    world.let("Y", a + 0.2 * a * b + w + z + world.normal())


def together(world):
    z, w = world.causes()
    hidden = world.normal()
    b = world.let("B", world.chance(0.5 * z + hidden))
    a = world.let("A", 0.5 * z + 0.6 * hidden + world.normal())
    world.let("Y", np.tanh(a) * (1 + b) + b + z + w + world.normal())


def by_store(world):
    store = world.let("Store", np.arange(world.rows) // 50)
    z, w = world.let("Z", world.normal()[store]), world.let("W", world.normal())
    a = world.let("A", 0.6 * z + world.normal()[store])
    world.let("Y", a + z + w + 0.5 * world.normal()[store] + world.normal())


class Design(NamedTuple):
    make: Callable
    changes: dict
    graph: str = GRAPH

    def table(self, seed, rows=ROWS, *, changed=False):
        self.make(world := World(seed, rows, self.changes if changed else None))
        return pl.DataFrame(world.columns)

    def truth(self):
        now, then = (self.table(10**6, POPULATION, changed=changed)["Y"].mean() for changed in (False, True))
        return then - now

    def ask(self, seed, rows=ROWS, **options):
        table = self.table(seed, rows)
        study = ac.Study(table, self.graph, cluster="Store" if "Store" in table.columns else None, **options)
        return study.ask(ac.WhatIf(self.changes, on="Y"))


IN_TURN = "Z -> B -> W -> A -> Y; Z -> W; B -> A; B -> Y; W -> Y; Z -> Y"
PEERS = "Z -> A; Z -> B; A <-> B; A -> Y; B -> Y; Z -> Y; W -> Y"
DESIGNS = {
    "a curved response, up 0.5": Design(curved, {"A": Shift(plus=0.5)}),
    "no effect, up 0.5": Design(idle, {"A": Shift(plus=0.5)}),
    "a skewed price, up 1%": Design(skewed, {"A": Shift(times=1.01)}),
    "whole prices and an event, up 3%": Design(whole, {"A": Shift(times=1.03)}),
    "mostly zeros, up 20%": Design(zeros, {"A": Shift(times=1.2)}),
    "a dose from 0 to 10, up 1 within that": Design(bounded, {"A": Shift(plus=1, within=Between(0, 10))}),
    "set, then shifted, a confounder between": Design(in_turn, {"B": 1, "A": Shift(plus=0.3)}, IN_TURN),
    "two shifts, a confounder between": Design(
        two_shifts, {"B": Shift(plus=0.3), "A": Shift(plus=0.3)}, IN_TURN
    ),
    "a level and a number, both set": Design(together, {"B": 1, "A": 0.5}, PEERS),
    "a price for each of 102 stores, up 0.3": Design(by_store, {"A": Shift(plus=0.3)}),
}


def coverage(name, samples=SAMPLES, **options):
    design = DESIGNS[name]
    truth, answers = design.truth(), [design.ask(seed, **options) for seed in range(samples)]
    table = pl.concat([answer.table for answer in answers])
    return {
        "design": name,
        "samples": samples,
        "truth": truth,
        "bias": table["estimate"].mean() - truth,
        "spread": table["estimate"].std(),
        "std_error": table["std_error"].mean(),
        "coverage": ((table["conf_low"] <= truth) & (truth <= table["conf_high"])).mean(),
        "warned": dict(Counter(code for one in answers for code in {notice.code for notice in one.warnings})),
    }


def measure(factor=1):
    return [coverage(name, round(SAMPLES * factor)) for name in DESIGNS]


def row_bounds(rows=30_000):
    """Each row's true chance of ending the other way, beside the bounds that the fitted models give it."""
    table = Design(whole, {}).table(0, rows)
    z, w, a, y = (table[name].to_numpy() for name in "ZWAY")
    scored = ac.Study(table, GRAPH).ask(ac.WhatIf({"A": Shift(plus=1)}, on="Y")).predict()
    low, high = scored["differs_low"].to_numpy(), scored["differs_high"].to_numpy()
    now, then = (expit(0.5 - 0.5 * (price - 10) + z + 0.5 * w) for price in (a, a + 1))
    both = {
        "the same in both worlds": np.minimum(now, then),
        "unrelated": now * then,
        "reversed": np.maximum(now + then - 1, 0),
    }
    found = []
    for luck, twice in both.items():
        truth = np.where(y, 1 - twice / now, (then - twice) / (1 - now))
        miss = np.maximum(low - truth, truth - high).clip(0)
        shares = {"held": np.mean(miss < 1e-9), "within 0.05": np.mean(miss < 0.05)}
        found.append({"a row's luck is": luck, **shares, "mean miss": miss.mean()})
    return found


def best_value(factor=1):
    """How often a response's interval holds the dose at which it peaks."""
    peak, samples, found = 0.3, round(SAMPLES * factor), []
    for seed in range(samples):
        world = World(seed, ROWS)
        z, w = world.causes()
        a = world.let("A", 0.6 * z + world.normal())
        world.let("Y", z + w - 0.3 * (a - peak) ** 2 + world.normal())
        [best] = ac.Study(pl.DataFrame(world.columns), GRAPH).ask(ac.Response("A", on="Y")).best().to_dicts()
        found.append([best[end] for end in ("level_low", "level_high", "conf_low", "conf_high")])
    low, high, least, most = np.array(found, dtype=float).T
    low, high = np.nan_to_num(low, nan=-np.inf), np.nan_to_num(high, nan=np.inf)
    held = {
        "the dose": np.mean((low < peak) & (peak < high)),
        "the outcome": np.mean((least < 0) & (most > 0)),
    }
    return [{"samples": samples, **held, "median width": np.median(high - low)}]
