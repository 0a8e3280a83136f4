"""Choices against known gains, and what is claimed for them."""

import itertools
from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import with_random_tables
from simulated import codes, message

import askcause as ac
from askcause.infer.decision.allocation import allocate

GRAPH = "Kind -> {Offer Spend}; Size -> Spend; Offer -> Spend"
OFFERS = ["None", "Call", "Gift"]
COSTS = {"Call": 1, "Gift": 2}
EFFECTS = np.array([[0, 3, 1], [0, 0, 5], [0, 0.5, 1]])  # by kind and offer
GAINS = EFFECTS - [0, 1, 2]


def customers(rows=9_000, effects=EFFECTS, seed=0):
    """The third kind spends most, and most often gets the gift."""
    rng = np.random.default_rng(seed)
    kind, size = rng.integers(3, size=rows), rng.integers(1, 3, rows)
    offer = np.where((kind == 2) & (rng.random(rows) < 0.5), 2, rng.integers(3, size=rows))
    spend = 10 + 4 * kind + size + effects[kind, offer] + 2 * rng.normal(size=rows)
    return pl.DataFrame({"Kind": kind, "Size": size, "Offer": np.array(OFFERS)[offer], "Spend": spend})


TABLE = customers()


def ask(table=TABLE, graph=GRAPH, **terms):
    return ac.Study(table, graph).ask(ac.BestAction("Offer", on="Spend", **{"costs": COSTS, **terms}))


usual = cache(ask)


def earned(actions, table=TABLE):
    return GAINS[table["Kind"], [OFFERS.index(one) for one in actions]].mean()


def holds(answer, truth):
    """Within about three standard errors."""
    return abs(answer.estimate - truth) < 0.8 * (answer.interval[1] - answer.interval[0])


def test_each_kind_gets_its_best_action_and_the_gain_is_the_true_one():
    answer = usual()
    assert (answer.choose() == np.array(["Call", "Gift", "None"])[TABLE["Kind"]]).all()
    assert holds(answer, earned(answer.choose()))
    assert answer.table["estimate"].sum() == pytest.approx(answer.estimate)
    assert answer.table["share"].sum() == pytest.approx(1)
    assert answer.personalised
    assert answer.rules[-1] == "Otherwise: None"
    means = dict(TABLE.group_by("Offer").agg(pl.col("Spend").mean()).rows())
    assert means["Gift"] - means["None"] - 2 > GAINS[:, 2].mean() + 1  # the crude gain of a gift for all


def test_predictions_are_each_rows_mean_under_each_action():
    new = pl.DataFrame({"Size": [1, 2], "Kind": [0, 1]})
    expected = np.array([11, 16])[:, None] + EFFECTS[:2]
    assert usual().predict(new)[OFFERS].to_numpy() == pytest.approx(expected, abs=0.4)
    assert usual().cheapest(new, goal=13).to_list() == ["Call", "None"]
    assert usual().cheapest(new, goal=19).to_list() == [None, "Gift"]


@pytest.mark.parametrize("budget", [0, 1_000, 4_500.5])
def test_a_budget_goes_where_it_returns_most_and_is_never_exceeded(budget):
    """A call to the first kind returns 2 for each unit, and a gift to the second 1.5."""
    answer, first = ask(budget=budget), (TABLE["Kind"] == 0).sum()
    for chosen in (answer.choose(), usual().choose(budget=budget)):
        assert budget - 2 < sum(COSTS.get(one, 0) for one in chosen) <= budget
        best = 2 * min(budget, first) + 3 * (max(budget - first, 0) // 2)
        assert earned(chosen) * TABLE.height == pytest.approx(best, abs=3)
    assert budget == 0 or holds(answer, earned(answer.choose()))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.floats(0, 12))
def test_an_allocation_is_within_one_step_of_the_best_of_all(seed, budget):
    rng = np.random.default_rng(seed)
    worth, cost = rng.normal(size=(5, 3)), rng.integers(4, size=(5, 3)) * [0, 1, 1.0]
    rows, plans = np.arange(5), np.array(list(itertools.product(range(3), repeat=5)))
    best = worth[rows, plans].sum(axis=1)[cost[rows, plans].sum(axis=1) <= budget].max()
    chosen = allocate(worth, cost, np.ones(5), budget)
    assert cost[rows, chosen].sum() <= budget + 1e-9
    assert worth[rows, chosen].sum() >= best - np.ptp(worth, axis=1).max()


def test_where_all_respond_alike_one_action_is_recommended():
    answer = ask(customers(effects=np.array([[0, 2, 2.5]] * 3)))
    assert set(answer.choose()) == {"Call"}
    assert not answer.personalised
    assert "Personalising gains nothing" in answer.finding
    assert holds(answer, 1)


def test_noise_is_not_sold_as_a_gain():
    """Choosing and judging on the same rows finds a gain in every sample."""
    covered, flattered = [], []
    for seed in range(30):
        table = customers(1_500, EFFECTS * 0, seed)
        low, high = ask(table, costs=None).interval
        covered.append(low <= 0 <= high)
        cells = table.pivot("Offer", index=["Kind", "Size"], values="Spend", aggregate_function="mean")
        flattered.append((cells[OFFERS].max_horizontal() - cells["None"]).mean() > 0)
    assert sum(covered) >= 27
    assert all(flattered)


def test_values_and_costs_may_differ_by_row():
    table = TABLE.with_columns(Margin=pl.col("Size") - 0.9, Postage=2.0)
    chosen = ask(table, costs={"Call": 1, "Gift": "Postage"}, value="Margin").choose()
    best = np.where(table["Size"] == 2, np.array(["Call", "Gift", "None"])[table["Kind"]], "None")
    assert (chosen == best).all()


def test_an_outcome_to_avoid_takes_a_negative_value():
    answer = ask(TABLE.with_columns(-pl.col("Spend")), value=-1)
    assert (answer.choose() == usual().choose()).all()
    assert holds(answer, earned(answer.choose()))


def test_no_row_gets_an_action_that_its_kind_never_had():
    table = TABLE.filter((pl.col("Kind") != 1) | (pl.col("Offer") != "Gift"))
    answer = ask(table, costs=None)
    assert "Gift" not in answer.choose()[table["Kind"].to_numpy() == 1]
    assert "Kind" in message(answer, "rare_action")
    with pytest.warns(UserWarning, match="extrapolated"):
        answer.predict()


def test_the_users_own_rule_is_judged_on_the_same_footing():
    today = np.where(TABLE["Kind"] == 2, "Gift", "Call")
    answer = ask(TABLE.with_columns(Today=today))
    by_name, by_list = answer.evaluate("Today"), answer.evaluate(list(today))
    assert by_name.interval == by_list.interval
    assert holds(by_name, earned(today))
    assert by_name.gap == pytest.approx(earned(answer.choose()) - earned(today), abs=0.25)
    assert by_name.gap_interval[0] > 0
    assert holds(answer.evaluate("Offer"), earned(TABLE["Offer"]))
    assert answer.evaluate(["None"] * TABLE.height).estimate == 0
    assert "in_sample" in codes(answer.evaluate(answer.choose()))


def test_several_levers_are_chosen_together():
    rng = np.random.default_rng(0)
    kind, mail, call = rng.integers(2, size=(3, 6_000))
    spend = 2 * mail * call * kind + mail * (1 - kind) + rng.normal(size=6_000)
    study = ac.Study(pl.DataFrame({"K": kind, "Mail": mail, "Call": call, "Y": spend}), "{K Mail Call} -> Y")
    answer = study.ask(ac.BestAction(["Mail", "Call"], on="Y", costs={"Mail": {1: 0.3}, "Call": {1: 0.5}}))
    assert list(answer.choose(pl.DataFrame({"K": [0, 1]}))) == [(1, 0), (1, 1)]
    assert holds(answer, (0.7 + 1.2) / 2)


def test_a_dose_is_chosen_for_each_row():
    """The best price is 2 for one kind and 4 for the other, who also tend to be charged more."""
    rng = np.random.default_rng(0)
    kind = rng.integers(2, size=6_000)
    price = rng.uniform(0.5, 5, 6_000) + 0.5 * kind
    profit = 3 * kind - (price - 2 - 2 * kind) ** 2 + rng.normal(size=6_000)
    study = ac.Study(pl.DataFrame({"K": kind, "Price": price, "Y": profit}), "K -> Price -> Y; K -> Y")
    answer = study.ask(ac.BestAction("Price", on="Y", at=[2, 3, 4], baseline=3))
    assert answer.choose(pl.DataFrame({"K": [0, 1]})).tolist() == [2, 4]
    assert holds(answer, 1)


def test_an_outcome_that_takes_time():
    rng = np.random.default_rng(0)
    kind, offer = rng.integers(2, size=(2, 8_000))
    ends, seen = rng.exponential(10 + 20 * offer * kind), rng.exponential(40 - 20 * offer)
    table = pl.DataFrame({"K": kind, "T": offer, "Left": ends < seen, "Months": np.minimum(ends, seen)})
    question = ac.BestAction("T", ac.TimeTo("Left", time="Months", horizon=12), costs={1: 10}, value=-100)
    answer = ac.Study(table, "K -> Left <- T").ask(question)
    assert answer.choose(pl.DataFrame({"K": [0, 1]})).tolist() == [0, 1]
    assert holds(answer, (100 * (np.exp(-0.4) - np.exp(-1.2)) - 10) / 2)


@pytest.mark.parametrize("seed", range(4))
def test_a_network_gives_the_exact_best_and_its_table_agrees(seed):
    network = with_random_tables([("X", "T"), ("X", "Y"), ("T", "Y")], seed=seed, sizes={"X": 3, "T": 3})
    means = network.tables["Y"][..., 1]  # by T and X
    gains = 10 * (means - means[0]) - np.array([0, 0.5, 1])[:, None]
    question = ac.BestAction("T", on="Y", costs={1: 0.5, 2: 1}, value=10)
    exact, study = network.ask(question), ac.Study(network.counts(1e9), network.graph, counts="rows")
    assert exact.estimate == pytest.approx(network.tables["X"] @ gains.max(axis=0))
    assert exact.choose(pl.DataFrame({"X": [0, 1, 2]})).tolist() == gains.argmax(axis=0).tolist()
    assert study.ask(question).estimate == pytest.approx(exact.estimate, abs=2e-3)


def test_with_two_actions_it_chooses_as_an_uplifts_policy_does():
    table = TABLE.filter(pl.col("Offer") != "Gift")
    policy = ac.Study(table, GRAPH).ask(ac.Uplift("Offer", on="Spend")).policy(cost=1)
    assert (policy.treat() == (ask(table, costs={"Call": 1}).choose() == "Call")).all()


@pytest.mark.parametrize(
    ("terms", "said"),
    [
        ({"costs": {"Gfit": 2}}, "does not exist.*Gift"),
        ({"costs": dict.fromkeys(OFFERS, 1), "budget": 100}, "below the cheapest plan, which costs 9,?000"),
        ({"costs": None, "budget": 100}, "no action costs anything"),
        ({"costs": {"Call": float("nan")}}, "finite number"),
        ({"costs": 2}, "Offer is not a number"),
        ({"value": 0}, "nothing to decide"),
        ({"value": "Spend"}, "not known until after Offer"),
        ({"value": "Margin"}, "Margin"),
        ({"at": ["None"]}, "nothing to choose"),
        ({"graph": "Offer -> Size -> Spend", "context": "Size"}, "Size"),
    ],
)
def test_mistakes_are_named(terms, said):
    with pytest.raises((ac.InputError, ac.NotIdentifiable), match=said):
        ask(**terms)


def test_too_many_joint_actions_are_refused():
    table = pl.DataFrame(np.random.default_rng(0).integers(5, size=(500, 4)), schema=list("ABCY"))
    with pytest.raises(ac.InputError, match="100"):
        ac.Study(table, "{A B C} -> Y").ask(ac.BestAction(["A", "B", "C"], on="Y"))


@pytest.mark.parametrize(
    ("actions", "said"), [(["Call"], "9,000"), (["Email"] * 9_000, "Email"), ([None] * 9_000, "blank")]
)
def test_a_faulty_assignment_is_named(actions, said):
    with pytest.raises(ac.InputError, match=said):
        usual().evaluate(actions)


def test_an_outlier_that_hides_every_gain_is_warned_of():
    answer = ask(TABLE.with_columns(TABLE["Spend"].clone().scatter(0, 1e6)))
    assert "carried by a few rows" in message(answer, "few_rows")
