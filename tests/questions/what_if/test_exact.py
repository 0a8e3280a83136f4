"""A what-if from a network, against a sum over all its worlds; and from its table, against the network."""

import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import Made, binary, random_network, with_random_tables
from polars.testing import assert_frame_equal

import askcause as ac
from askcause import Between, Shift, WhatIf

UP, DOWN = Shift(plus=1, within=Between(0, 2)), Shift(plus=-1, within=Between(0, 2))
BETWEEN = [("Z", "A"), ("A", "L"), ("L", "B"), ("A", "B"), ("Z", "Y"), ("L", "Y"), ("A", "Y"), ("B", "Y")]


def enumerated(network, changes, on, order):
    """The mean of `on`, from every combination of the values that the variables would take."""
    total = 0.0
    for natural in itertools.product(*(network.states[name] for name in order)):
        world, chance = {}, 1.0
        for name, value in zip(order, natural, strict=True):
            chance *= network.tables[name][(*(world[parent] for parent in network.parents[name]), value)]
            change = changes.get(name, value)
            world[name] = min(max(value + change.plus, 0), 2) if isinstance(change, Shift) else change
        total += chance * world[on]
    return total


def study_of(network):
    return ac.Study(network.counts(), network.graph, counts="rows")


@pytest.mark.parametrize(
    "changes",
    [{"A": 2}, {"A": UP}, {"A": 0, "B": 1}, {"A": UP, "B": 1}, {"A": 0, "B": UP}, {"A": UP, "B": DOWN}],
)
def test_changes_that_follow_each_other(changes):
    network = with_random_tables(BETWEEN, sizes={"A": 3, "B": 3})
    truth = enumerated(network, changes, "Y", "ZALBY") - enumerated(network, {}, "Y", "ZALBY")
    question = WhatIf(changes, on="Y")
    exact, estimated = network.ask(question), study_of(network).ask(question)
    assert exact.estimate == pytest.approx(truth, abs=1e-12)
    assert estimated.estimate == pytest.approx(truth, abs=1e-8)
    table = network.counts()
    for answer in (exact, estimated):
        assert np.average(answer.predict(table)["change"], weights=table["rows"]) == pytest.approx(
            truth, abs=1e-8
        )
    assert_frame_equal(exact.predict(table), estimated.predict(table), abs_tol=1e-6)


def test_holding_what_lies_between_fixed_would_be_wrong():
    network = with_random_tables(BETWEEN, sizes={"A": 3, "B": 3})
    question = WhatIf({"A": 0, "B": UP}, on="Y")
    flat = ac.Study(network.counts(), "stages { Z L; A B; Y }", counts="rows")
    assert abs(flat.ask(question).estimate - network.ask(question).estimate) > 0.005


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.lists(st.sampled_from([None, 0, 1, "up", "down"]), min_size=4, max_size=4))
def test_a_study_refuses_or_equals_the_network(seed, kinds):
    network = random_network(seed, latents=seed % 3, density=0.6, most_states=3)
    changes = {}
    for name, kind in zip(["V0", "V1", "V2", "V3"], kinds, strict=True):
        limits = Between(0, network.states[name][-1])
        shifts = {"up": Shift(plus=1, within=limits), "down": Shift(plus=-1, within=limits)}
        changes |= {} if kind is None else {name: shifts.get(kind, kind)}
    question = WhatIf(changes or {"V0": 1}, on="V4")
    try:
        estimate = study_of(network).ask(question).estimate
    except (ac.NotIdentifiable, ac.InputError):
        assert network.graph.latent
    else:
        assert estimate == pytest.approx(network.ask(question).estimate, abs=1e-7)


def test_peers_may_share_a_hidden_cause_after_an_earlier_change():
    edges = [("C", "A"), ("C", "B"), ("U", "A"), ("U", "B"), ("A", "Y"), ("B", "Y"), ("C", "Y")]
    network = with_random_tables(edges, latent=["U"], sizes={"A": 3, "B": 3})
    question = WhatIf({"C": 1, "A": 0, "B": UP}, on="Y")
    assert study_of(network).ask(question).estimate == pytest.approx(network.ask(question).estimate, abs=1e-8)


def test_groups_and_conditions():
    network = with_random_tables([*BETWEEN, ("R", "Y"), ("R", "B")], sizes={"A": 3, "B": 3, "Z": 3})
    question = WhatIf({"A": UP, "B": DOWN}, on="Y", by="R", where={"Z": [0, 2]})
    exact, estimated = (one.ask(question).table for one in (network, study_of(network)))
    columns = ["R", "estimate", "mean_now", "mean_then"]
    assert_frame_equal(exact[columns], estimated[columns], abs_tol=1e-8, check_dtypes=False)


def test_a_front_door_serves_a_value_that_is_set_and_no_shift():
    network = with_random_tables([("U", "A"), ("U", "Y"), ("A", "M"), ("M", "Y")], latent=["U"])
    question, study = WhatIf({"A": 1}, on="Y"), study_of(network)
    answer = study.ask(question)
    assert answer.estimate == pytest.approx(network.ask(question).estimate, abs=1e-8)
    with pytest.raises(ac.InputError, match="no expectation for one"):
        answer.predict()
    with pytest.raises(ac.InputError, match="A shift needs an adjustment set"):
        study.ask(WhatIf({"A": UP}, on="Y"))


def test_a_shift_after_a_confounded_change_is_refused():
    edges = [("U", "A"), ("U", "B"), ("A", "B"), ("A", "Y"), ("B", "Y")]
    study = study_of(with_random_tables(edges, latent=["U"], sizes={"B": 3}))
    assert study.ask(WhatIf({"A": 1, "B": 1}, on="Y")).plan.route == "adjustment"
    with pytest.raises(ac.NotIdentifiable, match="Set B to a value"):
        study.ask(WhatIf({"A": 1, "B": UP}, on="Y"))


def test_a_change_that_cannot_reach_the_outcome_plays_no_part():
    network = with_random_tables(
        [("A", "B"), ("B", "Y"), ("U", "C"), ("U", "Y")], latent=["U"], sizes={"A": 3}
    )
    study = study_of(network)
    answer = study.ask(WhatIf({"A": UP, "B": 1, "C": 0}, on="Y"))
    assert answer.estimate == study.ask(WhatIf({"B": 1}, on="Y")).estimate
    assert "the change of A or C plays no part" in answer.finding
    nothing = study.ask(WhatIf({"C": 0}, on="Y"))
    assert nothing.interval == (0, 0)
    assert nothing.predict().select("change", "differs_high").to_numpy().max() == 0


def test_a_network_refuses_a_shift_beyond_its_values():
    with pytest.raises(ac.InputError, match=r"within=Between\(0, 2\)"):
        with_random_tables(BETWEEN, sizes={"A": 3}).ask(WhatIf({"A": Shift(plus=1)}, on="Y"))
    never_top = Made({"A": ((), [0.5, 0.5, 0]), "Y": (("A",), binary([0.1, 0.2, 0.6]))})
    assert never_top.ask(WhatIf({"A": Shift(plus=1)}, on="Y")).estimate == pytest.approx(0.25)


@settings(max_examples=20)
@given(st.lists(st.floats(0.05, 1), min_size=4, max_size=4))
def test_a_rows_bounds_hold_however_the_two_outcomes_pair_up(shares):
    never, helped, hurt, always = np.array(shares) / sum(shares)
    network = Made({"A": ((), [0.5, 0.5]), "Y": (("A",), binary([hurt + always, helped + always]))})
    rows = network.ask(WhatIf({"A": 1}, on="Y")).predict(pl.DataFrame({"A": [0, 0, 1], "Y": [0, 1, 1]}))
    truth = np.array([helped / (helped + never), hurt / (hurt + always), 0])
    assert (rows["differs_low"].to_numpy() - 1e-9 <= truth).all()
    assert (truth <= rows["differs_high"].to_numpy() + 1e-9).all()
    assert rows["differs_low"][0] == pytest.approx(max(helped - hurt, 0) / (helped + never), abs=1e-9)
    assert rows["differs_high"][2] == 0
