"""A fit is made once, and never taken for another."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from askcause.fit import CrossFitter, Features
from askcause.fit.memory import MOST_KEPT, Memory

RNG = np.random.default_rng(0)
FEATURES = Features(RNG.integers(4, size=(200, 3)).astype(float), (0, 0, 0))
TARGET = RNG.normal(size=200)


def model(memory, features=FEATURES, target=TARGET, weight=None, seed=0, cluster=None):
    fitter = CrossFitter(np.ones(200), np.ones(200), cluster, None, seed, folds=2, memory=memory)
    return fitter.fit(features, target, weight).models[0]


def test_equal_work_is_done_once_and_a_copy_starts_empty():
    memory = Memory()
    first = model(memory)
    assert model(memory, replace(FEATURES, values=FEATURES.values.copy()), TARGET.copy()) is first
    assert model(pickle.loads(pickle.dumps(memory))) is not first


@pytest.mark.parametrize(
    "change",
    [
        {"features": replace(FEATURES, values=FEATURES.values + (np.arange(200) == 77)[:, None])},
        {"features": replace(FEATURES, categories=(4, 0, 0))},
        {"features": replace(FEATURES, treatments=1)},
        {"target": TARGET + 1e-9},
        {"weight": np.arange(200) > 0},
        {"seed": 1},
        {"cluster": np.arange(200) // 4},
    ],
)
def test_any_change_is_fitted_afresh(change):
    memory = Memory()
    assert model(memory) is not model(memory, **change)


def test_what_was_used_longest_ago_is_forgotten():
    memory, done = Memory(), []

    def work(number):
        done.append(number)
        return number

    for number in (*range(MOST_KEPT), 0, MOST_KEPT, 0, 1):
        assert memory.recall(work, number) == number
    assert done[MOST_KEPT:] == [MOST_KEPT, 1]
