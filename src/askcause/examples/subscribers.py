"""A lifelike table whose true effects are known: the subscribers of an imaginary streaming service.

Offers went mostly to those who looked likely to leave, so in the table they seem to do little. Those who are
fond of the service, which no column records, log in more and leave less.
"""

from datetime import date
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from askcause.core.errors import InputError
from askcause.core.kinds import Value

Columns: TypeAlias = dict[str, NDArray[Any]]

STAGES = "stages { Year Age; Channel; Plan; Price; Offer; Logins Churned }"
AGES = ("18-29", "30-49", "50+")
CHANNELS = ("Search", "Referral", "Ads")
PLANS = ("Monthly", "Annual")
OFFERS = ("No offer", "Call", "Discount")
MOST_ROWS = 5_000_000

_FIRST_DAY, _LAST_SEEN = np.datetime64(date(2023, 1, 1)), np.datetime64(date(2026, 1, 1))
_DAYS_OF_JOINING = 731
_DAYS_IN_A_MONTH = 30.4
_CENTS = pl.Decimal(scale=2)
# A true effect compares the same people under two settings, so these leave it within about 0.0002.
_PEOPLE_FOR_THE_TRUTH = 200_000


def subscribers(rows: int, seed: int = 0) -> pl.DataFrame:
    """The table as a billing system would export it.

    `Churned` and `Revenue` are of each customer's first year, which all have had time to complete.
    `Cancelled`, `Months` and `LastSeen` are as of the export, 12 to 36 months after they joined.
    """
    if not 1 <= rows <= MOST_ROWS:
        raise InputError(f"rows must be from 1 to {MOST_ROWS:,} for the subscribers, not {rows:,}.")
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}.")
    random = np.random.default_rng(seed)
    people = _people(rows, random)
    would_stay = np.ceil(random.exponential(1 / people["hazard"]))
    followed = (_LAST_SEEN - people["Joined"]).astype(int) // _DAYS_IN_A_MONTH
    months = np.minimum(would_stay, followed).astype(int)
    offered = people["Offer"] != "No offer"
    table = pl.DataFrame(
        {
            **{name: people[name] for name in ("Joined", "Year", "Age", "Channel", "Plan", "Price", "Offer")},
            "Logins": random.poisson(np.exp(1.8 + 0.6 * people["fondness"] + 0.7 * offered)),
            "Churned": np.where(would_stay <= 12, "Yes", "No"),
            "Revenue": people["Price"] * np.minimum(months, 12),
            "Cancelled": np.where(would_stay <= followed, "Yes", "No"),
            "Months": months,
            "LastSeen": people["Joined"] + np.round(months * _DAYS_IN_A_MONTH).astype("timedelta64[D]"),
        }
    )
    customer = pl.format("C{}", pl.int_range(pl.len()) + 100_001).alias("Customer")
    dollars = [
        pl.format("${}", pl.col(name).round(2).cast(_CENTS)).alias(name) for name in ("Price", "Revenue")
    ]
    return table.sort("Joined", maintain_order=True).select(customer, pl.all()).with_columns(dollars)


def true_risk(months: int = 12, **settings: Value) -> float:
    """The chance of leaving within so many months, if everyone were given these settings: `Offer="Call"`."""
    hazard = _people(_PEOPLE_FOR_THE_TRUTH, np.random.default_rng(0), **settings)["hazard"]
    return float(np.mean(-np.expm1(-hazard * months)))


def true_effects() -> dict[tuple[str, str, str], float]:
    """The effect on `Churned` of each (variable, level, baseline) that the company could choose."""
    effects: dict[tuple[str, str, str], float] = {}
    for name, (baseline, *levels) in {"Offer": OFFERS, "Plan": PLANS, "Channel": CHANNELS}.items():
        risk = true_risk(12, **{name: baseline})
        effects |= {(name, level, baseline): true_risk(12, **{name: level}) - risk for level in levels}
    return effects


def _people(rows: int, random: np.random.Generator, **settings: Value) -> Columns:
    """Each variable from its causes, or as it is set. Either way the same numbers are drawn."""
    people: Columns = {}

    def settle(name: str, natural: NDArray[Any]) -> NDArray[Any]:
        people[name] = np.full(rows, settings[name]) if name in settings else natural
        return people[name]

    def choose(name: str, values: tuple[str, ...], *scores: Any) -> NDArray[Any]:
        """A multinomial logit, in which the first value's score is 0."""
        liking = np.column_stack(np.broadcast_arrays(np.zeros(rows), *scores))
        return settle(name, np.array(values)[np.argmax(liking + random.gumbel(size=liking.shape), axis=1)])

    joined = settle("Joined", _FIRST_DAY + random.integers(_DAYS_OF_JOINING, size=rows))
    later = settle("Year", np.where(joined < np.datetime64("2024-01-01"), 2023, 2024)) == 2024
    age = choose("Age", AGES, 0.2, -0.1)
    young, old = age == "18-29", age == "50+"
    channel = choose("Channel", CHANNELS, -0.2 + 0.3 * old, -0.6 + 0.5 * young + 0.9 * later)
    referred, from_ads = channel == "Referral", channel == "Ads"
    monthly = choose("Plan", PLANS, -0.4 + 0.4 * old + 0.4 * referred - 0.4 * from_ads) == "Monthly"
    price = settle("Price", np.round(21 + 3 * monthly + 2 * later + random.normal(0, 3, rows), 2))
    at_risk = 1.3 * monthly + 0.7 * from_ads + 0.4 * young
    offer = choose("Offer", OFFERS, -1.5 + 0.8 * at_risk, -1.7 + at_risk)
    call, discount = offer == "Call", offer == "Discount"
    fondness = settle("fondness", random.normal(size=rows))

    # A call works on the old and a discount on the others, but neither on those bound for a year.
    kept = monthly * (call * np.where(old, 0.9, 0.1) + discount * np.where(old, 0.2, 0.65))
    restless = 0.35 * young + 0.4 * from_ads - 0.3 * referred + 1.0 * monthly + 0.04 * (price - 24)
    settle("hazard", 0.014 * np.exp(restless - kept - 0.9 * fondness))
    return people
