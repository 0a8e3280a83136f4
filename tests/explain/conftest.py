import numpy as np
import pandas as pd
import polars as pl
import pytest


@pytest.fixture(scope="session")
def shop():
    """Features as a model was trained on them (unsorted categories), and the table as a study reads it."""
    random = np.random.default_rng(0)
    features = pd.DataFrame(
        {
            "monthly bill": random.normal(size=600),
            "plan": pd.Categorical(random.choice(["zinc", "basic", "plus"], 600), ["zinc", "basic", "plus"]),
            "store": pd.Categorical(random.choice([30, 10, 20], 600)),
            "calls": random.poisson(2, 600),
            "member": random.random(600) < 0.5,
        }
    )
    spend = features.eval("`monthly bill` * (1 + member) + 2 * (plan == 'basic') - (store == 10) + calls / 4")
    spend = spend.to_numpy() + random.normal(size=600)
    outcomes = {"spend": spend, "left": np.where(spend > 1, "Yes", "No"), "tier": np.digitize(spend, [0, 2])}
    columns = {name: features[name].tolist() for name in reversed(features.columns)}
    return features, pl.DataFrame(columns | outcomes)
