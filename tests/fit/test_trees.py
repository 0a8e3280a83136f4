"""Trees as plain arrays predict as LightGBM's own did, and arrays that are no tree are refused."""

import json

import lightgbm
import msgspec
import numpy as np
import pytest

from askcause.fit.trees import Trees, parsed_trees

STUMP = {"feature": [0], "threshold": [0.5], "decision": [2], "left": [-1], "right": [-2], "leaves": [1, 2]}


def rebuilt(booster):
    return msgspec.json.decode(json.dumps(parsed_trees(booster.model_to_string())), type=Trees).booster()


@pytest.mark.parametrize("signal", [0, 1])
def test_categories_blanks_and_bare_roots_predict_the_same(signal):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=2_000), rng.integers(0, 70, 2_000), rng.normal(size=2_000)])
    x[rng.random(x.shape) < 0.1] = np.nan
    y = signal * (np.isnan(x[:, 0]) + (x[:, 1] % 3 == 0) + (x[:, 2] > 0)) + 1
    settings = {"verbosity": -1, "num_threads": 1, "min_data_per_group": 1}
    booster = lightgbm.train(settings, lightgbm.Dataset(x, y, categorical_feature=[1]), 10)
    assert ("cat_boundaries" in booster.model_to_string()) == bool(signal)
    assert (rebuilt(rebuilt(booster)).predict(x) == booster.predict(x)).all()


def read(**changes):
    return msgspec.convert({"features": 1, "trees": [{**STUMP, "categories": [], **changes}]}, Trees)


def test_a_stump_reads_as_documented():
    assert read().booster().predict(np.array([[0.5], [0.6]])).tolist() == [1, 2]


@pytest.mark.parametrize(
    "changes",
    [
        {"left": [0]},
        {"left": [-2]},
        {"right": [-3]},
        {"feature": [1]},
        {"feature": [-1]},
        {"leaves": []},
        {"leaves": [1, float("nan")]},
        {"decision": [1]},
        {"decision": [1], "threshold": [0], "categories": [[]]},
    ],
    ids=str,
)
def test_what_is_no_tree_is_refused(changes):
    with pytest.raises(msgspec.ValidationError):
        read(**changes)
