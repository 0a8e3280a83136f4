"""An outcome that takes time: coverage where censoring depends on treatment and covariates, and its cost."""

import time

import numpy as np
import polars as pl

import askcause as ac

HORIZON = 12


def _scale(offer, covariates):
    """Of a Weibull time to the event. The offer does more for some, and one cause acts along a curve."""
    first, second, third = covariates[:3]
    return 18 * np.exp(-0.45 * first - 0.3 * np.abs(second) - 0.3 * third + offer * (0.35 + 0.2 * third))


def _covariates(rng, rows, width, discrete):
    drawn = rng.normal(size=(width, rows))
    drawn[2] = drawn[2] > 0
    return np.sign(drawn) if discrete else drawn


def table(rows, seed, width=3, discrete=False):
    """Those with the offer, and those at high risk, are followed for less long."""
    rng = np.random.default_rng(seed)
    x = _covariates(rng, rows, width, discrete)
    offer = rng.random(rows) < 1 / (1 + np.exp(-0.6 * x[0] + 0.4 * x[1] - 0.5 * x[2] + 0.3))
    ends = _scale(offer, x) * rng.weibull(1.4, rows)
    leaves = 34 * np.exp(-0.4 * x[0] - 0.6 * offer + 0.2 * x[2]) * rng.weibull(1.1, rows)
    columns = {f"X{at}": values for at, values in enumerate(x)}
    return pl.DataFrame(
        {**columns, "Offer": offer * 1, "Churned": ends <= leaves, "Months": np.minimum(ends, leaves)}
    )


def graph(width=3):
    names = " ".join(f"X{at}" for at in range(width))
    return f"{{{names}}} -> {{Offer Churned}}; Offer -> Churned"


def truth(measure, discrete=False):
    """By the closed form of the Weibull curve, over many rows."""
    x = _covariates(np.random.default_rng(0), 400_000, 3, discrete)
    times = [HORIZON] if measure == "risk" else (np.arange(24) + 0.5) * HORIZON / 24
    surviving = [
        np.mean([np.exp(-((one / _scale(arm, x)) ** 1.4)).mean() for one in times]) for arm in (0, 1)
    ]
    return (surviving[1] - surviving[0]) * (-1 if measure == "risk" else HORIZON)


def effect(rows, measure, width=3, **options):
    on = ac.TimeTo("Churned", time="Months", horizon=HORIZON, measure=measure)
    return ac.Study(rows, graph(width), **options).ask(ac.Effect("Offer", on=on))


def without_censored(rows, measure, **options):
    """The tempting way: only the rows whose outcome at the horizon is known."""
    known = rows.filter(pl.col("Churned") | (pl.col("Months") >= HORIZON))
    outcome = pl.col("Months") <= HORIZON if measure == "risk" else pl.col("Months").clip(upper_bound=HORIZON)
    study = ac.Study(known.with_columns(Churned=outcome), graph(), **options)
    return study.ask(ac.Effect("Offer", on="Churned"))


def coverage(samples=1.0):
    found = []
    for rows, measure in ((rows, measure) for rows in (1_000, 10_000) for measure in ("risk", "time")):
        true, cell = truth(measure), {"rows": rows, "measure": measure}
        for name, ask, usual in (("TimeTo", effect, 400), ("censored rows dropped", without_censored, 40)):
            intervals = [ask(table(rows, seed), measure).interval for seed in range(round(usual * samples))]
            cell[name] = f"{sum(low <= true <= high for low, high in intervals)} of {len(intervals)}"
        found.append(cell)
    return found


def cost():
    rows = table(100_000, 0, 12)
    asks = {
        "a plain effect": lambda: ac.Study(rows, graph(12)).ask(ac.Effect("Offer", on="Churned")),
        "the risk": lambda: effect(rows, "risk", 12),
        "the restricted mean": lambda: effect(rows, "time", 12),
    }
    effect(table(6_000, 0), "risk")  # imports are no part of the cost
    found = []
    for name, ask in asks.items():
        start = time.process_time()
        ask()
        found.append(
            {"100,000 rows, 12 confounders": name, "CPU seconds": round(time.process_time() - start, 1)}
        )
    return found
