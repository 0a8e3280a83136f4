"""Exact answers against a population small enough to put each member through every world."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import Made

from askcause import Drivers, Effect, Mediation, Response
from askcause.core.errors import NotIdentifiable

NAMES = "ABCDEF"
LUCKS = 5


class Population:
    """Each variable is a random function of its parents and its luck. One member for each set of lucks."""

    def __init__(self, seed):
        random = np.random.default_rng(seed)
        self.luck = dict(zip(NAMES, np.indices([LUCKS] * len(NAMES)).reshape(len(NAMES), -1), strict=True))
        self.size = {name: int(random.integers(2, 4)) for name in NAMES}
        self.parents = {
            name: [p for p in NAMES[:i] if random.random() < 0.55] for i, name in enumerate(NAMES)
        }
        self.rules, nodes = {}, {}
        for name, parents in self.parents.items():
            rule = random.integers(self.size[name], size=[*(self.size[p] for p in parents), LUCKS])
            rule[..., : self.size[name]] = range(self.size[name])
            self.rules[name] = random.permuted(rule, axis=-1)
            nodes[name] = (parents, np.eye(self.size[name])[rule].mean(axis=-2))
        self.network = Made(nodes)

    def world(self, **forced):
        values = {}
        for name, parents in self.parents.items():
            own = self.rules[name][*(values[parent] for parent in parents), self.luck[name]]
            values[name] = np.broadcast_to(forced.get(name, own), own.shape)
        return values


populations = st.integers(0, 10**6).map(Population)


@settings(max_examples=60)
@given(populations, st.sampled_from("CDE"), st.sampled_from(["all", "treated"]))
def test_effects_in_a_context(people, treatment, among):
    question = Effect(treatment, on="F", by="A", where={"B": 1}, among=among, event=1)
    table, seen = people.network.ask(question).table, people.world()
    assert table.height == (people.size[treatment] - 1) * people.size["A"]
    for row in table.iter_rows(named=True):
        asked = (
            (seen["A"] == row["A"])
            & (seen["B"] == 1)
            & ((seen[treatment] == row["level"]) | (among == "all"))
        )
        means = [(people.world(**{treatment: value})["F"][asked] == 1).mean() for value in (row["level"], 0)]
        assert [row["mean_level"], row["mean_baseline"]] == pytest.approx(means, abs=1e-12)
        assert row["estimate"] == pytest.approx(means[0] - means[1], abs=1e-12)


@settings(max_examples=40)
@given(populations, st.permutations(NAMES))
def test_joint_responses(people, names):
    first, second, outcome = names[:3]
    table = people.network.ask(Response([first, second], on=outcome)).table
    arms = list(itertools.product(range(people.size[first]), range(people.size[second])))
    assert list(map(tuple, table["level"].to_list())) == arms
    means = [people.world(**{first: a, second: b})[outcome].mean() for a, b in arms]
    assert table["estimate"].to_list() == pytest.approx(means, abs=1e-12)


@settings(max_examples=20)
@given(populations, st.sampled_from(NAMES))
def test_drivers(people, outcome):
    table = people.network.ask(Drivers(outcome)).table
    assert table.height == sum(size - 1 for name, size in people.size.items() if name != outcome)
    assert table["estimate"].abs().is_sorted(descending=True)
    for name, level, estimate in table.select("treatment", "level", "estimate").rows():
        gain = people.world(**{name: level})[outcome] - people.world(**{name: 0})[outcome]
        assert estimate == pytest.approx(gain.mean(), abs=1e-12)


def test_natural_effects_are_right_or_the_remedy_makes_them_so():
    refused = 0
    for seed, through in itertools.product(range(25), ["C", "D", "E", "CE", "DE", "AD"]):
        people = Population(seed)
        while True:
            try:
                table = people.network.ask(
                    Mediation("B", on="F", through=list(through), level=1, baseline=0)
                ).table
                break
            except NotIdentifiable as refusal:
                refused += 1
                through += refusal.reason[0]
        untreated, treated = people.world(B=0), people.world(B=1)
        crossed = people.world(B=1, **{name: untreated[name] for name in through})
        low, middle, high = (world["F"].mean() for world in (untreated, crossed, treated))
        expected = {"total": high - low, "direct": middle - low, "indirect": high - middle}
        assert dict(table.select("term", "estimate").rows()) == pytest.approx(expected, abs=1e-12)
    assert 10 < refused < 100
