"""Trees as plain arrays predict as LightGBM's own did, and arrays that are no tree are refused."""

import lightgbm
import msgspec
import numpy as np
import pytest

from askcause.fit.forest import Forest
from askcause.fit.trees import Trees

STUMP = {"feature": [0], "threshold": [0.5], "decision": [2], "left": [-1], "right": [-2], "leaves": [1, 2]}


@pytest.mark.parametrize(
    ("signal", "blanks", "leaves", "trees"),
    [(0, 0.1, 31, 3), (1, 0.1, 31, 10), (1, 0, 64, 5), (1, 0.1, 3, 300)],
)
def test_categories_blanks_and_bare_roots_predict_as_lightgbm_does(signal, blanks, leaves, trees):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=3_000), rng.integers(0, 70, 3_000), rng.normal(size=3_000)])
    x[rng.random(x.shape) < blanks] = np.nan
    y = signal * (np.isnan(x[:, 0]) + (x[:, 1] % 3 == 0) + (x[:, 2] > 0) + rng.normal(size=3_000)) + 1
    settings = {"verbosity": -1, "num_threads": 1, "min_data_per_group": 1, "num_leaves": leaves}
    booster = lightgbm.train(settings, lightgbm.Dataset(x, y, categorical_feature=[1]), trees)
    assert ("cat_boundaries" in booster.model_to_string()) == bool(signal)
    forest = Forest(msgspec.json.decode(msgspec.json.encode(Forest.of(booster).trees), type=Trees))
    on_edges = [[at, 1, at] for at in forest.trees.trees[0].threshold]
    x = np.vstack([x, *on_edges, [np.nan] * 3, [1e30, 500, -1e30], [0, 0, 0]])
    assert forest.sums(x) == pytest.approx(booster.predict(x), abs=1e-12)
    assert (forest.sums(x[-9:]) == forest.sums(x)[-9:]).all()


def read(**changes):
    return msgspec.convert({"features": 1, "trees": [{**STUMP, "categories": [], **changes}]}, Trees)


def test_a_stump_reads_as_documented():
    assert Forest(read()).sums(np.array([[0.5], [0.6]])).tolist() == [1, 2]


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
        {"decision": [4]},
        {"decision": [1], "threshold": [0], "categories": [[]]},
    ],
    ids=str,
)
def test_what_is_no_tree_is_refused(changes):
    with pytest.raises(msgspec.ValidationError):
        read(**changes)
