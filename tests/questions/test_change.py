"""The shares of a change, against enumeration and closed forms."""

import datetime
import itertools
import json
import math

import numpy as np
import polars as pl
import pytest
from change import CURVED, DISCRETE, line
from networks import with_random_tables
from simulated import codes, message

import askcause as ac
from askcause.cli import main

QUESTION = ac.Change("y", between="period")


def shares(answer, column="estimate"):
    return dict(answer.table.select("variable", column).rows())


def enumerated(network):
    """By the definition: the mean of y in every mixed world, and then every order of switching."""
    names = [name for name in network.tables if name != "period"]

    def mean(switched):
        total = 0
        for values in itertools.product(*(network.states[name] for name in names)):
            state, chance = dict(zip(names, values, strict=True)), 1
            for name in names:
                given = state | {"period": int(name in switched)}
                chance *= network.tables[name][(*(given[one] for one in network.parents[name]), state[name])]
            total += chance * state["y"]
        return total

    found = dict.fromkeys(names, 0)
    for order in itertools.permutations(names):
        for place, name in enumerate(order):
            found[name] += (mean(order[: place + 1]) - mean(order[:place])) / math.factorial(len(names))
    return found


@pytest.mark.parametrize(
    ("edges", "moved"),
    [("ab by ay", "ab"), ("ab by ay", "aby"), ("ac bc cy by ad dy", "bcy"), ("ab bc cy", "c")],
)
def test_a_network_and_its_table_equal_enumeration(edges, moved):
    pairs = [tuple(edge) for edge in edges.split()]
    network = with_random_tables([*pairs, *(("period", name) for name in moved)], sizes={"a": 3})
    truth = enumerated(network)
    graph = "; ".join(f"{cause} -> {effect}" for cause, effect in pairs)
    estimated = ac.Study(network.counts(), graph, counts="rows").ask(QUESTION)
    assert shares(network.ask(QUESTION)) == pytest.approx(truth, abs=1e-12)
    assert shares(estimated) == pytest.approx(truth, abs=1e-5)
    assert all(abs(share) < 1e-12 for name, share in truth.items() if name not in moved)


def test_a_variable_that_only_follows_its_cause_gets_no_share():
    """The mean of b moves as much as that of a, so its move times its slope would give it 1."""
    rng = np.random.default_rng(0)
    period = rng.integers(2, size=6_000)
    a = period + rng.normal(size=6_000)
    b = a + rng.normal(size=6_000)
    table = pl.DataFrame({"period": period, "a": a, "b": b, "y": b - 0.5 * period + rng.normal(size=6_000)})
    answer = ac.Study(table, "a -> b -> y").ask(QUESTION)
    assert shares(answer) == pytest.approx({"a": 1, "b": 0, "y": -0.5}, abs=0.1)
    means = table.group_by("period").mean().sort("period")
    assert means["b"][1] - means["b"][0] > 0.9
    assert answer.table["estimate"].sum() == pytest.approx(means["y"][1] - means["y"][0], abs=1e-9)
    assert answer.estimate == pytest.approx(answer.table["estimate"].sum())
    for words in ("mix of rows changed", "the mean of a went", "behaves differently", "graph leaves out"):
        assert words in answer.finding


def test_curved_mechanisms():
    answer = ac.Study(CURVED.table(10_000, 0), CURVED.graph).ask(QUESTION)
    errors = shares(answer, "std_error")
    assert all(abs(one - CURVED.truth[name]) < 3 * errors[name] for name, one in shares(answer).items())


def test_intervals_cover():
    table = pl.concat(
        ac.Study(DISCRETE.table(3_000, s), DISCRETE.graph).ask(QUESTION).table for s in range(40)
    )
    truth = table["variable"].replace_strict(DISCRETE.truth, return_dtype=pl.Float64)
    assert 0.92 <= ((table["conf_low"] <= truth) & (truth <= table["conf_high"])).mean() < 0.995


def test_many_variables_take_sampled_orders_and_still_add_up():
    design = line(13)
    answer = ac.Study(design.table(1_500, 0), design.graph).ask(QUESTION)
    assert "random orders" in " ".join(answer.method)
    assert answer.table["estimate"].sum() == pytest.approx(answer.estimate)
    unchanged = answer.table.filter(pl.col("variable").is_in([f"x{at}" for at in range(1, 12, 2)]))
    assert (unchanged["estimate"].abs() < 3.5 * unchanged["std_error"]).all()


TABLE = DISCRETE.table(4_000, 1)


def ask(table=TABLE, graph=DISCRETE.graph, between="period", **sides):
    return ac.Study(table, graph).ask(ac.Change("y", between=between, **sides))


def test_swapping_the_sides_negates_every_share():
    assert shares(ask(level=0)) == pytest.approx({name: -one for name, one in shares(ask()).items()})


def test_variables_with_a_hidden_cause_have_one_row():
    joined, apart = shares(ask(graph=f"{DISCRETE.graph}; a <-> d")), shares(ask())
    assert list(joined) == ["a, d", "b", "c", "y"]
    assert joined["a, d"] == pytest.approx(apart["a"] + apart["d"], abs=0.003)


def test_sides_may_be_ranges_of_dates_or_named_periods():
    days = [datetime.date(2024, 4 + 3 * one, 1 + at % 28) for at, one in enumerate(TABLE["period"])]
    ranges = {"level": ac.Between("2024-07-01", None), "baseline": ac.Between(None, "2024-06-30")}
    named = TABLE.with_columns(period=pl.Series(["Q4 2023", "Q1 2024"]).gather(TABLE["period"]))
    for answer in (ask(TABLE.with_columns(period=pl.Series(days)), **ranges), ask(named)):
        assert shares(answer) == pytest.approx(shares(ask()))
        assert not answer.warnings


def test_two_files_give_what_one_table_does(tmp_path, capsys):
    files = [str(tmp_path / name) for name in ("spring.csv", "autumn.csv")]
    TABLE.filter(period=0).drop("period").write_csv(files[0])
    TABLE.filter(period=1).select("y", "d", "c", "b", "a").write_csv(files[1], separator=";")
    assert main(["change", *files, "--graph", DISCRETE.graph, "--on", "y", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert {row["variable"]: row["estimate"] for row in rows} == pytest.approx(shares(ask()))


def test_a_category_of_one_period_is_named():
    new = (pl.col("period") == 1) & (pl.int_range(pl.len()) % 10 == 0)
    table = TABLE.with_columns(d=pl.when(new).then(pl.lit("App")).otherwise(pl.format("Shop {}", "d")))
    assert "d is App only with period = 1" in message(ask(table), "overlap")


def test_a_missing_arrow_is_warned_of():
    assert "graph_contradicted" in codes(ask(graph="{a b c d} -> y"))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"between": "a", "graph": "b -> y"}, "a has 3 values.*level="),
        ({"level": ac.Between(5, None)}, "the level is empty"),
        ({"level": [0, 1]}, "the other side is empty"),
        ({"level": 1, "baseline": ac.Between(0, 1)}, "one side only"),
        ({"between": "perod"}, "period"),
        ({"table": TABLE.filter(period=1)}, "nothing to compare"),
    ],
)
def test_mistakes_are_named(options, said):
    with pytest.raises(ac.InputError, match=said):
        ask(**options)


def test_blank_outcomes_are_modelled():
    rng = np.random.default_rng(0)
    later = rng.random(4_000) < 0.5
    x = rng.normal(size=4_000) + later
    y = pl.Series(2 * x + rng.normal(size=4_000)).set(
        pl.Series(later & (x > 1) & (rng.random(4_000) < 0.6)), None
    )
    table = pl.DataFrame({"period": later * 1, "x": x, "y": y})
    assert shares(ask(table, "x -> y")) == pytest.approx({"x": 2, "y": 0}, abs=0.2)
    assert shares(ask(table.drop_nulls(), "x -> y"))["x"] < 1.5


def test_sides_with_no_rows_alike_have_an_interval_for_the_whole_alone():
    rng = np.random.default_rng(0)
    later = rng.random(2_000) < 0.5
    x = rng.random(2_000) + 2 * later
    answer = ask(pl.DataFrame({"period": later * 1, "x": x, "y": x + rng.normal(size=2_000)}), "x -> y")
    assert answer.interval[0] < 2 < answer.interval[1]
    assert answer.table["conf_low"].is_null().all()
    assert "shares are guesses" in message(answer, "no_interval")
    assert answer.plot().axes
    assert "no honest range" in answer.to_html().lower()
