"""The crediting that both samplers of Shapley values share, against a plain loop."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from askcause.explain.walks import gains


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-9, 9), st.booleans())))
def test_each_step_gains_what_it_adds_to_the_last_one_kept(steps):
    steps.sort(key=lambda step: step[0])
    at_start = [10.0, 20.0, 30.0, 40.0]
    last, expected = list(at_start), []
    for walk, value, aside in steps:
        expected.append(value - last[walk])
        last[walk] = last[walk] if aside else value
    walk, reached, aside = np.array(steps, int).reshape(-1, 3).T
    assert gains(reached.astype(float), np.array(at_start), walk, aside > 0).tolist() == expected
