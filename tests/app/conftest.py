import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def shop():
    """Age confounds the offer, which works directly and through visits."""
    rng = np.random.default_rng(0)
    age, region = rng.integers(0, 3, 1500), rng.choice(["North", "South, far"], 1500)
    offer = rng.random(1500) < 0.25 + 0.25 * age
    visits = rng.random(1500) < 0.3 + 0.4 * offer
    bought = rng.random(1500) < 0.1 + 0.15 * age + 0.25 * offer + 0.2 * visits
    columns = {"Age": age - 1, "Region": region, "Offer": np.where(offer, "Yes", "No")}
    columns["Month"] = rng.integers(1, 5, 1500)
    return pl.DataFrame(columns | {"Visits": visits.astype(int), "Bought": np.where(bought, "Yes", "No")})
