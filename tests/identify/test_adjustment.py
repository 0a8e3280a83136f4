"""Adjustment sets, against the cases' exhaustive lists."""

import itertools

import pytest
from known import RENEWAL_GRAPH, graph_cases

from askcause import Effect, Uplift, plan
from askcause.core.errors import AskcauseError, InputError
from askcause.graph import as_graph

ADJUSTABLE = [case for case in graph_cases("admg") if case["route"] == "adjustment"]
DISCOUNT = Effect("Discount", on="Renewal")


def question_of(case):
    return Effect(case["treatment"], on=case["outcome"])


def subsets(names):
    return [
        chosen for size in range(len(names) + 1) for chosen in itertools.combinations(sorted(names), size)
    ]


def accepts(question, graph, names):
    try:
        return plan(question, graph, adjust=names).adjustment == names
    except AskcauseError:
        return False


def test_the_plan_and_its_alternatives_are_all_the_valid_sets():
    for case in ADJUSTABLE:
        found = plan(question_of(case), case["graph"])
        assert sorted([found.adjustment, *found.alternatives(1000)]) == sorted(map(tuple, case["valid_sets"]))


def test_nothing_can_be_dropped_from_a_minimal_set():
    for case in ADJUSTABLE:
        found = plan(question_of(case), case["graph"], adjust="minimal").adjustment
        assert [names for names in case["valid_sets"] if set(names) <= set(found)] == [list(found)]


def test_a_set_is_accepted_just_when_it_is_valid():
    for case in graph_cases("admg")[:60]:
        graph = as_graph(case["graph"])
        others = set(case["nodes"]) - {case["treatment"], case["outcome"]}
        accepted = [list(names) for names in subsets(others) if accepts(question_of(case), graph, names)]
        assert sorted(accepted) == sorted(case["valid_sets"])


def test_the_optimal_set_takes_predictors_of_the_outcome_and_leaves_instruments():
    graph = "I -> T -> M -> Y; A -> T; A -> B -> Y; P -> M; C <-> Y; D -> C"
    assert plan(Effect("T", on="Y"), graph).adjustment == ("B", "C", "D", "P")
    assert plan(Effect("T", on="Y"), graph, adjust="minimal").adjustment == ("B",)


def test_every_variable_has_a_reason_with_its_path():
    found = plan(DISCOUNT, RENEWAL_GRAPH)
    assert found.roles == {
        "Discount": "treatment",
        "Economy": "unneeded",
        "Loyalty": "latent",
        "Profile": "adjusted",
        "Renewal": "outcome",
        "Usage": "adjusted",
        "Visits": "barred",
    }
    assert "Discount -> Visits <- Loyalty -> Renewal" in found.reasons["Visits"]
    assert "Discount <- Usage -> Renewal" in found.reasons["Usage"]
    assert found.features == ("Discount", "Profile", "Usage")
    assert "Adjust for Profile and Usage." in str(found)


@pytest.mark.parametrize(
    ("graph", "names", "message"),
    [
        ("T -> M -> Y", ["M"], "adjust for M.*mediator.*T -> M -> Y"),
        ("T -> Y -> D", ["D"], "adjust for D.*consequence of Y.*Y -> D"),
        ("T -> M -> Y; M -> D", ["D"], "adjust for D.*follows the mediator M.*M -> D"),
        ("T -> Y; T <-> C <-> Y", ["C"], "Holding C fixed opens the path T <-> C <-> Y"),
        ("T -> Y; T <-> C <-> Y; C -> D", ["D"], "Holding D fixed opens the path T <-> C <-> Y"),
        ("T -> Y; T <- Z -> Y", [], r"leaves the path T <- Z -> Y open.*adjust=\['Z'\]"),
        ("T -> Y; T <- Age -> Y", ["Agee"], "Did you mean 'Age'"),
        ("T -> Y; L -> Y; L [latent]", ["L"], "L latent"),
        ("T -> Y", ["T"], "another role"),
        ("T -> Y; Z -> Y", "Z", r"write \['Z'\]"),
    ],
)
def test_a_bad_set_is_refused_with_the_variable_and_the_path(graph, names, message):
    with pytest.raises(InputError, match=message):
        plan(Effect("T", on="Y"), graph, adjust=names)


def test_a_context_that_follows_the_treatment_is_refused():
    with pytest.raises(InputError, match=r"Discount -> Visits.*different people"):
        plan(Effect("Discount", on="Renewal", by="Visits"), RENEWAL_GRAPH)


def test_a_collider_in_the_context_is_made_up_for():
    graph = "T -> Y; T <- A -> C <-> Y"
    assert plan(Effect("T", on="Y"), graph, adjust="minimal").adjustment == ()
    assert plan(Effect("T", on="Y", where={"C": 1}), graph, adjust="minimal").adjustment == ("A", "C")


def test_no_causal_path_is_no_effect():
    found = plan(Effect("C", on="A"), "A -> C <- B")
    assert (found.route, found.adjustment, found.alternatives()) == ("no_effect", (), [])
    assert "C <- A" in found.reasons["C"]


@pytest.mark.parametrize(
    ("graph", "given", "context", "covariates"),
    [
        ("E -> Z -> T -> Y; Z -> Y; T -> V", None, ("E", "Z"), ("E", "Z")),
        ("Z -> T -> Y; Z -> Y; T <-> C <-> Y", None, ("Z",), ("Z",)),
        ("Z -> T -> Y; Z -> Y; P -> Y", ["Z"], ("Z",), ("Z",)),
        ("Z -> T -> Y; Z -> Y; P -> Y", ["P"], ("P",), ("P", "Z")),
        ("Z -> T -> Y; Z -> Y", [], (), ("Z",)),
    ],
)
def test_an_uplift_has_a_context_within_a_valid_set(graph, given, context, covariates):
    found = plan(Uplift("T", on="Y", context=given), graph)
    assert (found.context, found.covariates) == (context, covariates)
