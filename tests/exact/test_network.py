import itertools

import numpy as np
import polars as pl
import pytest
from known import DISCOUNT_EFFECT, ECONOMY_EFFECT, RENEWAL_BIF
from networks import Made, binary, random_network, with_random_tables

from askcause import Drivers, Effect, Mediation, Response, Uplift
from askcause.core.errors import InputError, NotIdentifiable
from askcause.network import Network


@pytest.fixture(scope="module")
def renewal():
    return Network(RENEWAL_BIF, latent="Loyalty")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (Response("Discount", on="Renewal"), [0.504206, 0.569305]),
        (Response("Discount", on="Renewal", at=["yes"]), [0.569305]),
        (Effect("Discount", on="Renewal"), [DISCOUNT_EFFECT]),
        (Effect("Discount", on="Renewal", event=0), [-DISCOUNT_EFFECT]),
        (Effect("Discount", on="Renewal", by="Profile"), [0.100152, 0]),
        (
            Effect("Discount", on="Renewal", by="Usage", where={"Profile": "0"}),
            [0.14, 0.12, 0.10, 0.08, 0.06],
        ),
        (Effect("Discount", on="Renewal", scale="ratio"), [0.569305 / 0.504206]),
        (Effect("Discount", on="Renewal", scale="odds_ratio"), [0.569305 / 0.430695 / (0.504206 / 0.495794)]),
        (Effect("Economy", on="Renewal", by="Profile"), [-0.043076, 0]),
        (Drivers("Renewal", treatments=["Visits", "Economy", "Profile"]), [0.034610, ECONOMY_EFFECT, 0]),
    ],
)
def test_known_figures(renewal, question, expected):
    table = renewal.ask(question).table
    assert table["estimate"].to_list() == pytest.approx(expected, rel=4e-6, abs=1e-6)
    assert (table["estimate"] == 0).to_list() == [figure == 0 for figure in expected]


def test_an_exact_answer_has_no_uncertainty(renewal):
    answer = renewal.ask(Effect("Discount", on="Renewal"))
    assert answer.plan is None
    assert answer.interval == (answer.estimate, answer.estimate)
    assert answer.table.select("std_error", "n").row(0) == (0, None)


def test_drivers_leave_out_latents_and_explain_zeros(renewal):
    notes = dict(renewal.ask(Drivers("Renewal")).table.select("treatment", "note").rows())
    assert "No causal path" in notes.pop("Visits")
    assert notes == dict.fromkeys(["Usage", "Discount", "Profile", "Economy"])


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (Effect("Discont", on="Renewal"), "Did you mean 'Discount'"),
        (Effect("Discount", on="Renewal", level=7), "no value 7"),
        (Effect("Discount", on="Renewal", by="Visits"), "different people"),
        (Response("Economy", on="Renewal", where={"Visits": 1}), "different people"),
        (Effect("Discount", on="Renewal", among="overlap"), "adjustment set"),
        (Effect("Discount", on="Renewal", instrument="Economy"), "no local effect"),
        (Effect("Economy", on="Usage", scale="odds_ratio"), "needs a probability"),
        (Uplift("Discount", on="Renewal"), "not Uplift"),
    ],
)
def test_refusals(renewal, question, message):
    with pytest.raises(InputError, match=message):
        renewal.ask(question)


def test_what_the_tables_do_not_fix_is_refused(renewal):
    with pytest.raises(NotIdentifiable, match="Usage is a recanting witness"):
        renewal.ask(Mediation("Economy", on="Renewal", through="Discount"))
    with pytest.raises(NotIdentifiable, match="Discount follows Usage"):
        renewal.ask(Effect(["Discount", "Usage"], on="Renewal", among="treated"))


def test_impossible_groups_are_left_out_and_impossible_conditions_refused():
    network = Made({"C": ([], [0.5, 0, 0.5]), "T": ([], binary(0.5)), "Y": (["T"], binary([0, 0.5]))})
    assert network.ask(Effect("T", on="Y", by="C")).table["C"].to_list() == [0, 2]
    assert set(network.sample(1000)["C"]) == {0, 2}
    with pytest.raises(InputError, match="probability 0 to C = 1"):
        network.ask(Effect("T", on="Y", where={"C": 1}))
    with pytest.raises(InputError, match="above 0"):
        network.ask(Effect("T", on="Y", scale="ratio"))


def test_defaults_follow_sorted_values_and_not_the_file():
    network = Made(
        {"T": ([], [0.2, 0.8]), "N": ([], [0.3, 0.7]), "Y": (["T"], binary([0.9, 0.6]))},
        states={"T": ("red", "blue"), "N": ("10", "9"), "Y": ("yes", "no")},
    )
    answer = network.ask(Effect("T", on="Y"))
    assert answer.table.select("level", "baseline").row(0) == ("red", "blue")
    assert answer.estimate == pytest.approx(-0.3)
    assert [warning.code for warning in answer.warnings] == ["baseline_guessed"]
    rows = network.sample(20_000)
    assert rows.schema == {"T": pl.String, "N": pl.Int64, "Y": pl.String}
    assert [(rows["T"] == "red").mean(), rows["N"].mean()] == pytest.approx([0.2, 9.3], abs=0.01)


def test_a_number_with_many_values_goes_between_its_quartiles():
    network = Made({"T": ([], np.ones(13) / 13), "Y": (["T"], binary(np.arange(13) / 20))})
    row = network.ask(Effect("T", on="Y")).table.select("level", "baseline", "estimate").row(0)
    assert row == pytest.approx((9, 3, 0.3))


@pytest.mark.parametrize("seed", range(3))
def test_samples_follow_the_joint_distribution(seed):
    network = random_network(seed, observed=4, most_states=3)
    drawn = network.sample(200_000, seed).group_by(network.graph.observed).len()
    cells = network.counts().join(drawn, on=network.graph.observed, how="left").fill_null(0)
    expected = cells["rows"] / 1e12 * 200_000
    assert ((cells["len"] - expected) / expected.sqrt()).abs().max() < 4.5


def test_a_seed_fixes_the_sample(renewal):
    assert "Loyalty" not in renewal.sample(1).columns
    assert renewal.sample(50, seed=1).equals(renewal.sample(50, seed=1))
    assert not renewal.sample(50, seed=1).equals(renewal.sample(50, seed=2))


@pytest.mark.parametrize(("rows", "seed"), [(0, 0), (-3, 0), (2.5, 0), ("9", 0), (10**12, 0), (5, -1)])
def test_bad_sample_sizes_and_seeds(renewal, rows, seed):
    with pytest.raises(InputError, match=r"whole number|smaller samples"):
        renewal.sample(rows, seed)


def test_an_unknown_latent_is_refused():
    with pytest.raises(InputError, match="Did you mean 'Loyalty'"):
        Network(RENEWAL_BIF, latent=["loyalty"])


def test_a_long_chain_is_answered_and_a_wide_grid_refused():
    chain = {f"V{i + 1}": ([f"V{i}"], binary([0.001, 0.999])) for i in range(300)}
    network = Made({"V0": ([], binary(0.5)), **chain})
    assert network.ask(Effect("V0", on="V300")).estimate == pytest.approx(0.998**300)
    cells = list(itertools.product(range(12), repeat=2))
    edges = [(f"{r}_{c}", f"{r + down}_{c + 1 - down}") for r, c in cells for down in (0, 1)]
    grid = with_random_tables(edges, sizes={f"{r}_{c}": 6 for r, c in cells})
    with pytest.raises(InputError, match="the limit is"):
        grid.ask(Effect("0_0", on="11_11"))
