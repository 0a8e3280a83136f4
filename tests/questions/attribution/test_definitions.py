"""Each kind of share against its definition, worked out the slow way."""

import functools
import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import Made, binary, random_network, with_random_tables

import askcause as ac
from askcause.questions.attribution import summary, summed
from askcause.questions.attribution.orders import draw_pairs, joining_probabilities

FRONT_DOOR = [("T", "M"), ("M", "Y"), ("L", "T"), ("L", "Y")]
NAPKIN = [("W", "Z"), ("Z", "X"), ("X", "Y"), ("L", "W"), ("L", "X"), ("K", "W"), ("K", "Y")]
TIED_ROOTS = [("L", "A"), ("L", "B"), ("A", "C"), ("B", "Y"), ("C", "Y")]
TIED_MEDIATORS = [("A", "B"), ("A", "C"), ("L", "B"), ("L", "C"), ("B", "Y"), ("C", "Y")]
DIAMOND = [("A", "B"), ("A", "C"), ("B", "D"), ("C", "D"), ("D", "Y"), ("E", "Y"), ("A", "Y")]


def network_of(edges):
    return with_random_tables(edges, latent={"L", "K"} & {a for a, _ in edges}, sizes={"B": 3, "M": 3})


def ask(network, kind, model=None, on="Y"):
    study = ac.Study(network.counts(), network.graph, counts="rows")
    return study.ask(ac.Attribution(on, kind=kind), model=model)


def worlds(network, done=()):
    """Every state of the network with its chance, when `done` is set."""
    done, states = dict(done), network.states
    found = {
        name: np.array(values)
        for name, values in zip(states, zip(*itertools.product(*states.values()), strict=True), strict=True)
    }
    chance = np.ones(len(found["Y" if "Y" in found else "V0"]))
    for name, table in network.tables.items():
        drawn = table[tuple(found[other] for other in (*network.parents[name], name))]
        chance *= found[name] == done[name] if name in done else drawn
    return found, chance


def averaged_gains(orders, gain):
    orders = list(orders)
    return {name: np.mean([gain(frozenset(o[: o.index(name)]), name) for o in orders]) for name in orders[0]}


def shapley(orders, worth):
    worth = functools.cache(worth)
    return averaged_gains(orders, lambda before, name: worth(before | {name}) - worth(before))


def knotty(rows):
    """A model in which every pair and the whole set interact."""
    values = [
        np.asarray(rows[name])
        for name in sorted(rows.keys() if isinstance(rows, dict) else rows.columns)
        if name not in "YLK"
    ]
    total = sum((-1) ** i * (i + 1) * value for i, value in enumerate(values))
    return 0.5 + 0.4 * np.sin(total / 2 + 0.3)


def some_rows(network, on="Y"):
    return network.counts().drop("rows", on).unique(maintain_order=True).sample(2, seed=1).to_dicts()


def assert_shares(answer, row, truth, tolerance=1e-6, part="total"):
    found = answer.shares(row, part=part).row(0, named=True)
    assert {name: found[name] for name in truth} == pytest.approx(truth, abs=tolerance)


def do_truth(network, row, on="Y"):
    def worth(coalition):
        found, chance = worlds(network, {name: row[name] for name in coalition})
        return chance @ found[on]

    return shapley(itertools.permutations(row), worth) | {"base": worth(())}


@pytest.fixture(params=["summed", "sampled"])
def tolerance(request, monkeypatch):
    if request.param == "sampled":
        monkeypatch.setattr(summed, "MOST_PLAYERS", 0)
    return 1e-6 if request.param == "summed" else 0.02


@pytest.mark.parametrize("edges", [DIAMOND, FRONT_DOOR, TIED_ROOTS, TIED_MEDIATORS])
def test_do(edges, tolerance):
    network = network_of(edges)
    answer = ask(network, "do")
    for row in some_rows(network):
        assert_shares(answer, row, do_truth(network, row), tolerance)


def test_do_plans_each_coalition_of_the_napkin():
    network = network_of(NAPKIN)
    answer = ask(network, "do")
    assert set(answer.plans) == {"{W}", "{X}", "{Z}"}
    for row in some_rows(network):
        assert_shares(answer, row, do_truth(network, row))


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10_000), st.integers(0, 2))
def test_do_is_right_or_names_a_coalition(seed, latents):
    network = random_network(seed, latents=latents)
    try:
        answer = ask(network, "do", on="V4")
    except ac.NotIdentifiable as refusal:
        named = refusal.reason.split("{")[1].split("}")[0].split(", ")
        with pytest.raises(ac.NotIdentifiable):
            ac.plan(ac.Effect(named, on="V4"), network.graph)
    else:
        row = some_rows(network, "V4")[0]
        assert_shares(answer, row, do_truth(network, row, "V4"))


@pytest.mark.parametrize("edges", [DIAMOND, TIED_ROOTS, TIED_MEDIATORS, [("A", "Y"), ("Y", "B"), ("Y", "C")]])
def test_causal_with_its_parts(edges, tolerance):
    network = network_of(edges)
    answer, row = ask(network, "causal", knotty), some_rows(network)[0]

    @functools.cache
    def worth(coalition, shown=None):
        found, chance = worlds(network, {name: row[name] for name in coalition})
        return chance @ knotty(found | ({shown: row[shown]} if shown else {}))

    orders = list(itertools.permutations(row))
    direct = averaged_gains(orders, lambda before, name: worth(before, name) - worth(before))
    indirect = averaged_gains(orders, lambda before, name: worth(before | {name}) - worth(before, name))
    assert_shares(answer, row, shapley(orders, worth), tolerance)
    assert_shares(answer, row, direct, tolerance, "direct")
    assert_shares(answer, row, indirect, tolerance, "indirect")
    assert sum(answer.shares(row).row(0)) == pytest.approx(knotty(row))


def test_asymmetric(tolerance):
    network = network_of(DIAMOND)
    answer, (found, chance) = ask(network, "asymmetric", knotty), worlds(network)
    row = some_rows(network)[0]

    def worth(coalition):
        agrees = np.prod([found[name] == row[name] for name in coalition], axis=0)
        return np.average(knotty(found), weights=chance * agrees)

    orders = itertools.permutations(row)
    allowed = [o for o in orders if all(o.index(a) < o.index(b) for a, b in DIAMOND if b != "Y")]
    assert_shares(answer, row, shapley(allowed, worth), tolerance)


def test_drawn_orders_are_as_likely_as_each_other():
    before = np.triu(np.ones((5, 5), dtype=bool), 1)
    before[:, 4] = False  # a chain of four, and one free player that may stand in any of five places
    places = (draw_pairs(before, 2_000, np.random.default_rng(0)) == 4).mean(axis=(0, 1))
    assert places == pytest.approx(np.full(5, 0.2), abs=0.025)
    assert joining_probabilities(before)[[0, 1, 3, 7, 15], 4] == pytest.approx(np.full(5, 0.2))


def test_flow():
    chance_of_b = (0.2, 0.7)
    network = Made(
        {"A": ([], binary(0.4)), "B": (["A"], binary(chance_of_b)), "Y": (["B"], binary([0.3, 0.6]))}
    )
    answer = ask(network, "flow", knotty)
    points = np.arange(0.05, 1, 0.1)

    def b_at(a, noise):
        return int(noise > 1 - chance_of_b[a])

    def gains(start, end, order):
        now = {"direct": start[0], "through": start[0], "noise": start[1]}
        for path in order:
            before = knotty({"A": now["direct"], "B": b_at(now["through"], now["noise"])})
            now[path] = end[path == "noise"]
            yield path, knotty({"A": now["direct"], "B": b_at(now["through"], now["noise"])}) - before

    # A depth-first search finishes both paths from A before it turns to the other source.
    orders = [o for o in itertools.permutations(["direct", "through", "noise"]) if o[1] != "noise"]
    starts = list(itertools.product([0, 0, 0, 1, 1], points))
    for a, b in itertools.product((0, 1), repeat=2):
        ends = [(a, noise) for noise in points if b_at(a, noise) == b]
        runs = [dict(gains(*run)) for run in itertools.product(starts, ends, orders)]
        paths = pl.DataFrame(runs).mean().row(0, named=True)
        truth = {
            "A -> Y": paths["direct"],
            "A -> B": paths["through"],
            "(other causes) -> B": paths["noise"],
            "B -> Y": paths["through"] + paths["noise"],
        }
        assert_shares(answer, {"A": a, "B": b}, truth, 0.015)


def test_a_linear_chain_has_its_closed_forms(monkeypatch):
    monkeypatch.setattr(summary, "ROWS_DRAWN", 10)
    rng = np.random.default_rng(0)
    a, noise, other = rng.normal(size=(3, 4_000))
    b = 2 * a + noise
    data = pl.DataFrame({"A": a, "B": b, "Idle": other, "Y": a + 3 * b + rng.normal(size=4_000) / 10})
    study, row = ac.Study(data, "A -> B -> Y; A -> Y; Idle"), {"A": 0.5, "B": 0.0, "Idle": 1.0}
    x, e = row["A"] - a.mean(), row["B"] - 2 * row["A"] - noise.mean()
    expected = {
        "do": {"A": x + 3 * x, "B": 3 * x + 3 * e},
        "causal": {"A": x + 3 * x, "B": 3 * x + 3 * e},
        "asymmetric": {"A": 7 * x, "B": 3 * e},
        "flow": {"A -> Y": x, "A -> B": 6 * x, "(other causes) -> B": 3 * e, "B -> Y": 6 * x + 3 * e},
    }
    for kind, truth in expected.items():
        model = None if kind == "do" else lambda rows: rows["A"] + 3 * rows["B"]
        answer = study.ask(ac.Attribution("Y", kind=kind), model=model)
        alone = answer.shares(row)
        assert {name: alone[name].item() for name in truth} == pytest.approx(truth, abs=0.2)
        assert alone["Idle -> Y" if kind == "flow" else "Idle"].item() == 0
        among_others = answer.shares(pl.concat([data.drop("Y").head(9), pl.DataFrame(row)]))
        assert among_others.row(-1) == pytest.approx(alone.row(0), abs=1e-12)


@pytest.mark.parametrize("kind", ["do", "causal", "asymmetric", "flow"])
def test_independent_causes_give_interventional_shap(kind):
    shap = pytest.importorskip("shap")
    causes = pl.DataFrame(list(itertools.product([0, 1, 1], [0, 1, 2], [0, 0, 1])), list("ABC"), orient="row")
    data = pl.concat([causes.with_columns(Y=pl.Series(knotty(causes)))] * 100)
    study = ac.Study(data, "A -> Y; B -> Y; C -> Y")
    answer = study.ask(ac.Attribution("Y", kind=kind), model=None if kind == "do" else knotty)
    matrix = causes.to_numpy().astype(float)
    truth = shap.KernelExplainer(lambda x: knotty(dict(zip("ABC", x.T, strict=True))), matrix)(matrix)
    found = answer.to_shap(causes)
    assert found.values == pytest.approx(truth.values, abs=1e-9)
    assert found.base_values == pytest.approx(truth.base_values)
