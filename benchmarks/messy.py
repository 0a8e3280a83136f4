"""Tables as they really come, each with a known effect of `T` on `Y`, and how far the answer lies from it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy.special import expit

import askcause as ac


@dataclass(frozen=True)
class Case:
    """`ideal` is what the true models, or a fixed-effects regression, make of the same rows.

    The distance from it shows a bias in far fewer samples than coverage does.
    """

    table: pl.DataFrame
    truth: float
    ideal: float | None = None
    options: dict = field(default_factory=dict)
    contrast: dict = field(default_factory=dict)

    def study(self, **options) -> ac.Study:
        causes = self.table.drop("T", "Y", "city", "weight", strict=False).columns
        graph = "; ".join([*(f"T <- {name} -> Y" for name in causes), "T -> Y"])
        return ac.Study(self.table, graph, **self.options | options)

    def ask(self, **options):
        return self.study(**options).ask(ac.Effect("T", on="Y", **self.contrast))

    def distance(self, answer) -> float:
        """In standard errors."""
        return (answer.estimate - (self.truth if self.ideal is None else self.ideal)) / answer.table[
            "std_error"
        ][0]


def two_arms(rng, causes, propensity, untreated, effect, *, binary=False, noise=1.0, **options) -> Case:
    t = rng.binomial(1, propensity)
    mean = untreated + effect * t
    y = rng.binomial(1, mean) if binary else rng.normal(mean, noise)
    scores = (t / propensity - (1 - t) / (1 - propensity)) * (y - mean)
    table = pl.DataFrame({**causes, "T": t, "Y": y}, nan_to_null=True)
    return Case(table, effect, effect + np.average(scores, weights=causes.get("weight")), options)


def debt_ratio(rng, rows=40_000) -> Case:
    """Counselling is mostly offered above debt / income = 0.4, where a penalty rate also raises defaults."""
    wealth = rng.normal(size=rows)
    income = np.round(50_000 * np.exp(0.6 * wealth))
    debt = np.round(income * 0.35 * np.exp(0.4 * rng.normal(size=rows)))
    score, age = np.round(rng.normal(680 + 15 * wealth, 50)), rng.integers(21, 75, rows)
    owner, high, standing = rng.binomial(1, 0.5, rows), debt / income > 0.4, (score - 680) / 50
    risk = 0.10 + 0.20 * high + 0.2 * expit(-standing - 1) + 0.03 * (age < 30) - 0.02 * owner
    causes = {"income": income, "debt": debt, "score": score, "age": age, "owner": owner}
    return two_arms(rng, causes, expit(-1.3 + 2.2 * high - 0.3 * standing), risk, -0.05, binary=True)


def scorecard(rng, rows=20_000) -> Case:
    """A cut-off on a weighted sum of four columns."""
    age, score, used = rng.integers(20, 70, rows), np.round(rng.normal(680, 50, rows)), rng.beta(2, 3, rows)
    years, income = np.round(rng.gamma(3, 2, rows), 1), np.round(np.exp(rng.normal(10.8, 0.5, rows)))
    points = (score - 680) / 70 - 2.5 * (used - 0.4) + 0.12 * (years - 6) + 0.02 * (age - 45)
    causes, passed = (
        {"age": age, "score": score, "used": used, "years": years, "income": income},
        points > 0.3,
    )
    return two_arms(
        rng, causes, expit(-1.3 + 2.4 * passed), 0.3 * points + 0.3 * np.log(income) + passed, 0.25
    )


def two_ratios(rng, rows=20_000) -> Case:
    """(debt + rent) / income above 0.6, and loan / value above 0.8."""
    income = 50_000 * np.exp(0.5 * rng.normal(size=rows))
    debt, rent, value = income * np.array([[0.3], [0.28], [4]]) * np.exp(0.4 * rng.normal(size=(3, rows)))
    loan = value * rng.uniform(0.6, 1.1, rows)
    flagged = ((debt + rent) / income > 0.6) & (loan / value > 0.8)
    causes = {"income": income, "debt": debt, "rent": rent, "value": value, "loan": loan}
    risk = 0.1 + 0.2 * flagged + 0.1 * loan / value
    return two_arms(rng, causes, expit(-1.3 + 2.2 * flagged), risk, -0.05, binary=True)


def low_stock_price(rng, rows=40_000) -> Case:
    """A continuous price, raised when stock is below the forecast."""
    cost, rival, week = rng.normal(10, 1.2, rows), rng.normal(20, 2, rows), rng.integers(1, 53, rows)
    forecast = np.round(100 * np.exp(0.5 * rng.normal(size=rows)))
    stock = np.round(forecast * np.exp(0.15 + 0.3 * rng.normal(size=rows)))
    season, short = np.sin(2 * np.pi * week / 52), stock < forecast
    price = rng.normal(19.4 + 0.6 * (cost - 10) + 0.3 * (rival - 20) + 0.7 * season + 2 * short, 1.8)
    sales = 40 - 2 * (price - 20) - 0.1 * (price - 20) ** 2 + rival + 5 * season + 6 * short
    causes = {"cost": cost, "rival": rival, "week": week, "forecast": forecast, "stock": stock}
    table = pl.DataFrame({**causes, "T": price, "Y": rng.normal(sales + 8 * np.log(forecast / 100), 8)})
    return Case(table, -8, contrast={"level": 22, "baseline": 18})


def body_mass(rng, rows=10_000) -> Case:
    """Mass over height squared above 30, with survey weights, and blanks that the rule's user saw too."""
    height, age = rng.normal(1.7, 0.1, rows), rng.integers(18, 80, rows)
    mass = np.where(rng.random(rows) < 0.1, np.nan, np.round(height**2 * rng.lognormal(3.3, 0.18, rows), 1))
    obese = mass / height**2 > 30
    causes = {"height": height, "mass": mass, "age": age, "weight": rng.uniform(0.5, 2, rows)}
    return two_arms(rng, causes, expit(-1.2 + 2.4 * obese), 1.5 * obese + age / 50, 0.5, weights="weight")


def tiers(rng, rows=10_000) -> Case:
    """Three arms, by the share of a credit limit that is used."""
    limit = np.round(rng.lognormal(8.5, 0.7, rows), -1)
    balance = np.round(limit * rng.beta(1.5, 1.5, rows))
    tier = np.digitize(balance / limit, [0.3, 0.7])
    arm = np.where(rng.random(rows) < 0.55, tier, rng.integers(3, size=rows))
    y = rng.normal(1.5 * tier + 0.4 * arm)
    scores = ((arm == 2) * 1 - (arm == 0)) / np.where(arm == tier, 0.7, 0.15) * (y - 1.5 * tier - 0.4 * arm)
    table = pl.DataFrame(
        {"limit": limit, "balance": balance, "T": np.array(["none", "email", "call"])[arm], "Y": y}
    )
    return Case(table, 0.8, 0.8 + scores.mean(), contrast={"level": "call"})


def delivery_radius(rng, rows=10_000) -> Case:
    """Within a distance of a depot: a circle, which is none of the forms that the search knows."""
    east, north, spend = rng.normal(size=(3, rows))
    near = np.hypot(east - 0.3, north) < 1.1
    causes = {"east": east, "north": north, "spend": spend}
    return two_arms(rng, causes, expit(-1.2 + 2.4 * near), 1.5 * near + spend, 0.5)


def _days(rng, rows):
    return np.datetime64("2024-01-01") + rng.integers(0, 730, rows)


def weekends(rng, rows=6_000) -> Case:
    weekend = ~np.is_busday(date := _days(rng, rows))
    return two_arms(rng, {"date": date}, 0.25 + 0.5 * weekend, 3.0 * weekend, 1)


def month_end(rng, rows=6_000) -> Case:
    """The last three days of each month."""
    date = _days(rng, rows)
    closing = (date + 3).astype("datetime64[M]") > date.astype("datetime64[M]")
    return two_arms(rng, {"date": date}, 0.25 + 0.5 * closing, 3.0 * closing, 1)


def trial_period(rng, rows=6_000) -> Case:
    """Within 30 days of signing up."""
    joined, gap = _days(rng, rows), rng.integers(0, 90, rows)
    return two_arms(
        rng, {"joined": joined, "ordered": joined + gap}, 0.25 + 0.5 * (gap <= 30), 3.0 * (gap <= 30), 1
    )


def _sixty_stores(rng, cluster, rows=3_000) -> Case:
    store = rng.integers(0, 60, rows)
    quality = rng.normal(size=60)[store]
    causes = {"store": np.char.add("s", store.astype(str)), "city": store // 3}
    return two_arms(rng, causes, expit(quality), 2 * quality, 1, cluster=cluster)


def store_is_cluster(rng) -> Case:
    return _sixty_stores(rng, "store")


def city_is_cluster(rng) -> Case:
    return _sixty_stores(rng, "city")


def many_stores(rng, rows=6_000, stores=600, *, named=True, dose=False, binary=False, **options) -> Case:
    """Stores of very uneven size, some with a single row."""
    size = rng.lognormal(size=stores)
    store = rng.choice(stores, rows, p=size / size.sum())
    quality, x = rng.normal(size=stores)[store], rng.normal(size=rows)
    t = rng.normal(quality + x / 2) if dose else rng.binomial(1, expit(0.8 * quality + x / 2))
    effect = 0.1 if binary else 1
    y = (
        rng.binomial(1, 0.1 + 0.7 * expit(2 * quality + x) + 0.1 * t)
        if binary
        else rng.normal(2 * quality + x + t)
    )
    table = pl.DataFrame(
        {"store": np.char.add("s", store.astype(str)) if named else store, "x": x, "T": t, "Y": y}
    )
    within = table.select(pl.col("T", "x", "Y") - pl.col("T", "x", "Y").mean().over("store")).to_numpy()
    fixed_effects = np.linalg.lstsq(within[:, :2], within[:, 2], rcond=None)[0][0]
    return Case(table, effect, fixed_effects, options, {"level": 0.5, "baseline": -0.5} if dose else {})


def store_numbers(rng) -> Case:
    return many_stores(rng, named=False, cluster="store")


def store_prices(rng) -> Case:
    return many_stores(rng, dose=True)


def store_purchases(rng) -> Case:
    return many_stores(rng, binary=True)


def taken_once(rng, rows=500) -> Case:
    income, age = np.round(rng.gamma(4, 300, rows), 2), rng.integers(18, 80, rows)
    return two_arms(rng, {"income": income, "age": age}, expit(income / 600 - 2), income / 100, 5, noise=4)


def stacked_twice(rng) -> Case:
    once = taken_once(rng)
    return Case(pl.concat([once.table] * 2), 5, once.ask().estimate)


def arm_without_buyers(rng) -> Case:
    """0 of 60 treated rows buy, and 100 of 5,000 others. With no effect, that happens 30% of the time."""
    row = np.arange(5_060)
    return Case(pl.DataFrame({"T": (row >= 5_000) * 1, "Y": (row < 100) * rng.lognormal(3, 1, 5_060)}), 0)


def blank_outcomes(rng, rows=8_000) -> Case:
    """The outcome is blank more often among the young, who gain more."""
    young = rng.binomial(1, 0.5, rows)
    t = rng.binomial(1, 0.3 + 0.4 * young)
    y = np.where(rng.random(rows) < 0.6 * young, np.nan, rng.normal(young + t * (1 + 2 * young)))
    return Case(pl.DataFrame({"young": young, "T": t, "Y": y}, nan_to_null=True), 2)


def many_weak_causes(rng, rows=5_000) -> Case:
    """A control: nothing here is sharp."""
    labs, flags = rng.normal(size=(20, rows)), rng.binomial(1, 0.15, (20, rows))
    total = labs.sum(axis=0) + ((flags - 0.15) / 0.357).sum(axis=0)
    causes = {f"lab{i}": np.exp(0.7 * lab) if i % 2 else lab for i, lab in enumerate(labs)}
    causes |= {f"dx{i}": flag for i, flag in enumerate(flags)}
    return two_arms(rng, causes, expit(-0.4 + 0.12 * total), 0.08 * total + 0.004 * total**2, 0.25)


CASES: dict[str, Callable[[np.random.Generator], Case]] = {
    make.__name__: make
    for make in (
        *(debt_ratio, scorecard, two_ratios, low_stock_price, body_mass, tiers, delivery_radius),
        *(weekends, month_end, trial_period),
        *(store_is_cluster, city_is_cluster, many_stores, store_numbers, store_prices, store_purchases),
        *(stacked_twice, arm_without_buyers, blank_outcomes, many_weak_causes),
    )
}


def sampled(job: tuple[str, int]) -> tuple[float, bool, set[str]]:
    """One sample's distance, whether its interval holds the truth, and its warnings."""
    name, seed = job
    case = CASES[name](np.random.default_rng(seed))
    answer = case.ask()
    low, high = answer.interval
    return case.distance(answer), low <= case.truth <= high, {warning.code for warning in answer.warnings}
