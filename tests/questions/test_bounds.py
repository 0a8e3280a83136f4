"""Bounds against published figures, closed forms and models whose effect is known."""

import json

import numpy as np
import polars as pl
import pytest
from hidden_causes import at_the_edge, bounds_of
from known import exact_counts, graph_cases
from networks import with_random_tables
from simulated import codes, message

import askcause as ac
from askcause.cli import main

HIDDEN, INSTRUMENTED = "T -> Y; T <-> Y", "Z -> T -> Y; T <-> Y"
# The counts that Balke and Pearl (1997) give for Sommer and Zeger's trial of vitamin A.
VITAMIN_A = pl.DataFrame(
    [(0, 0, 0, 74), (0, 0, 1, 11_514), (1, 0, 0, 34), (1, 0, 1, 2_385), (1, 1, 0, 12), (1, 1, 1, 9_663)],
    schema=["Z", "T", "Y", "rows"],
    orient="row",
)


def ask(table=VITAMIN_A, graph=INSTRUMENTED, **options):
    return ac.Study(table, graph, counts="rows").ask(ac.Bounds("T", on="Y", **options))


@pytest.mark.parametrize(("graph", "known"), [(INSTRUMENTED, (-0.1946, 0.0054)), (HIDDEN, (-0.5874, 0.4126))])
def test_vitamin_a(graph, known):
    answer = ask(graph=graph)
    assert answer.bounds == pytest.approx(known, abs=5e-5)
    assert answer.interval[0] < answer.bounds[0] < answer.bounds[1] < answer.interval[1]
    assert answer.sharp
    with pytest.raises(ac.InputError, match="no estimate"):
        _ = answer.estimate


def test_the_bounds_hold_the_effect_on_every_graph_that_does_not_identify_it():
    cases = [case for case in graph_cases("admg", "cpdag", "mpdag") if not case["identifiable"]]
    for case in cases:
        study = ac.Study(exact_counts(case), case["graph"], counts="rows")
        low, high = study.ask(ac.Bounds(case["treatment"], on=case["outcome"])).bounds
        assert low - 1e-6 <= case["do"][1] - case["do"][0] <= high + 1e-6, case["name"]
        assert high - low <= 1 + 1e-9
    assert len(cases) > 50


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("sizes", [{}, {"Z": 3, "Y": 3}, {"T": 3, "X": 3}], ids=str)
def test_a_network_and_its_table_agree_and_hold_the_effect(seed, sizes):
    edges = [tuple(edge) for edge in ("ZT", "TY", "UT", "UY", "XZ", "XT", "XY")]
    network = with_random_tables(edges, seed=seed, latent=["U"], sizes=sizes)
    exact = network.ask(ac.Bounds("T", on="Y", level=1))
    assert exact.bounds[0] <= network.ask(ac.Effect("T", on="Y", level=1)).estimate <= exact.bounds[1]
    assert ask(network.counts(), network.graph, level=1).bounds == pytest.approx(exact.bounds, abs=1e-4)
    assert exact.steps["bound_low"].is_sorted()


def test_an_assumption_cuts_one_side_or_is_contradicted():
    assert ask(graph=HIDDEN, assume="never_lowers").bounds == pytest.approx((0, 0.4126), abs=5e-5)
    # With no harm, the effect is at least that of being assigned.
    assigned = 12_048 / 12_094 - 11_514 / 11_588
    assert ask(assume="never_lowers").bounds == pytest.approx((assigned, 0.0054), abs=5e-5)
    refuted = ask(assume="never_raises")
    assert "assumption_contradicted" in codes(refuted)
    assert refuted.bounds == ask().bounds


def test_a_number_is_bounded_within_its_limits():
    table = pl.DataFrame({"T": [0, 0, 1, 1], "Y": [2, 4, 5, 9], "rows": [300, 300, 200, 200]})
    # Treated, the mean lies from 0.4 * 7 to that plus 0.6 * 10; untreated, from 0.6 * 3 to that plus 4.
    assert ask(table, HIDDEN, limits=(0, 10)).bounds == pytest.approx((2.8 - 5.8, 8.8 - 1.8))
    assert "limits_guessed" in codes(ask(table, HIDDEN))
    with pytest.raises(ac.InputError, match="runs from 2 to 9, outside limits"):
        ask(table, HIDDEN, limits=(0, 8))


def test_a_blank_outcome_may_be_anything():
    table = pl.DataFrame({"T": [0, 0, 1, 1], "Y": [0, 1, 1, None], "rows": [250] * 4})
    assert ask(table, HIDDEN).bounds == pytest.approx((0.25 - 0.75, 1 - 0.25))


def test_an_identified_effect_is_both_bounds():
    effect = ac.Study(VITAMIN_A, "Z -> T -> Y", counts="rows").ask(ac.Effect("T", on="Y"))
    answer = ask(graph="Z -> T -> Y")
    assert (answer.bounds, answer.interval) == ((effect.estimate,) * 2, effect.interval)


def test_a_broken_instrumental_inequality_contradicts_the_graph():
    table = pl.DataFrame({"Z": [0, 0, 1, 1], "T": [0, 1, 0, 1], "Y": [0, 1, 1, 0], "rows": [800, 200] * 2})
    assert "instrumental inequality" in message(ask(table), "graph_contradicted")
    assert ask(table).bounds == ask(table, HIDDEN).bounds


def test_intervals_cover_an_effect_on_the_bound_and_the_bounds_alone_do_not():
    rng = np.random.default_rng(0)
    pairs = [(bounds_of(world := at_the_edge(rng, 2, 0.5)), world.truth) for _ in range(60)]
    assert sum(answer.interval[0] <= truth for answer, truth in pairs) >= 53
    assert sum(answer.bounds[0] <= truth for answer, truth in pairs) <= 40


def test_bounds_that_are_learnt_given_a_number_are_valid_and_not_called_sharp():
    answer = bounds_of(world := at_the_edge(np.random.default_rng(0), 2, 0.5, 6_000, "number"))
    assert answer.bounds[0] == pytest.approx(world.truth, abs=0.05)
    assert answer.bounds[1] - answer.bounds[0] < 0.6
    assert not answer.sharp


def test_a_refusal_offers_bounds_and_the_command_gives_them(tmp_path, capsys):
    VITAMIN_A.write_csv(path := tmp_path / "trial.csv")
    question = [str(path), "--graph", INSTRUMENTED, "--counts", "rows", "--treatment", "T", "--on", "Y"]
    assert main(["effect", *question]) == 3
    assert "Bounds" in capsys.readouterr().err
    assert main(["bounds", *question, "--limits", "0", "1", "--json"]) == 0
    [row] = json.loads(capsys.readouterr().out)["rows"]
    assert (row["bound_low"], row["bound_high"]) == ask().bounds


def test_too_many_programmes_are_refused():
    table = pl.DataFrame({"Z": [0, 1] * 25, "T": [f"v{at // 2}" for at in range(50)], "rows": 40})
    with pytest.raises(ac.InputError, match="the limit is 20"):
        ask(table.with_columns(Y=pl.col("Z")))


@pytest.mark.parametrize("options", [{"assume": "never"}, {"limits": (1, 0)}, {"limits": 5}])
def test_mistaken_arguments_are_named(options):
    with pytest.raises(ac.InputError, match=next(iter(options))):
        ac.Bounds("T", on="Y", **options)
