"""Every route's formula gives the true number; where there is none, the refusal helps."""

import re
from collections import Counter

import numpy as np
import pytest
from identify.truth import Joint, Model, random_graph
from known import graph_cases

from askcause import Drivers, Effect, Uplift, plan
from askcause.core.errors import InputError, NotIdentifiable
from askcause.graph import Graph, as_graph
from askcause.identify.formula import P, Product, Sum
from askcause.identify.plans import Stage

NAPKIN = "W -> Z -> T -> Y; W <-> T; W <-> Y"
FRONT_DOOR = "T -> M -> Y; T <-> Y"
EFFECT = Effect("T", on="Y")


def refusal_of(question, graph):
    with pytest.raises(NotIdentifiable) as caught:
        plan(question, graph)
    return caught.value


def test_every_case_has_its_route_and_its_value():
    for case in graph_cases("admg"):
        question = Effect(case["treatment"], on=case["outcome"])
        if case["route"] == "none":
            assert refusal_of(question, case["graph"]).remedies[0].startswith("Measure")
            continue
        found, joint = plan(question, case["graph"]), Joint.of_case(case)
        # The cases count a front door that needs covariates as `general`.
        with_covariates = found.route == "frontdoor" and not case["frontdoor_sets"] and found.covariates
        assert ("general" if with_covariates else found.route) == case["route"], case["name"]
        for level, truth in enumerate(case["do"]):
            value = joint.at(joint.value(found.formula), **{case["treatment"]: level, case["outcome"]: 1})
            assert np.allclose(value, truth, atol=1e-8, rtol=0), case["name"]


def random_questions(count, treatments, contexts):
    rng = np.random.default_rng([treatments, contexts])
    for _ in range(count):
        graph, names = random_graph(rng, 7, latent=rng.integers(2, 6))
        treated = rng.choice(names[1:5], treatments, replace=False).tolist()
        before = [name for name in names[:-1] if name not in graph.descendants(treated)]
        yield Effect(treated, on=names[-1], by=rng.permutation(before)[:contexts].tolist()), Model(graph, rng)


@pytest.mark.parametrize("contexts", [0, 1, 2])
@pytest.mark.parametrize("treatments", [1, 2, 3])
@pytest.mark.parametrize("count", [120, pytest.param(3000, marks=pytest.mark.slow)])
def test_formulas_give_the_true_effect_in_random_networks(count, treatments, contexts):
    routes = Counter()
    for question, model in random_questions(count, treatments, contexts):
        try:
            found = plan(question, model.graph)
        except NotIdentifiable:
            continue
        routes[found.route] += 1
        assert np.allclose(model.joint.value(found.formula), model.answer(question)), (question, model.graph)
        assert found.formula.free <= set(question.variables)
        assert found.formula.variables <= set(found.columns) <= set(model.graph.observed)
        assert set(found.reasons) == set(model.graph.nodes)
        assert set(question.given) <= set(found.covariates)
    assert routes["adjustment"]
    assert routes["general"] + routes["frontdoor"]


@pytest.mark.parametrize("treatments", [1, 2])
def test_each_suggested_measurement_and_instrument_works(treatments):
    tried = 0
    for question, model in random_questions(150, treatments, contexts=1):
        try:
            plan(question, model.graph)
        except NotIdentifiable as refusal:
            remedies = refusal.remedies
        else:
            continue
        assert remedies[0].startswith("Measure")
        for remedy in remedies:
            if remedy.startswith("Measure"):
                latent = model.graph.latent - set(re.findall(r"L\d", remedy))
                found = plan(question, Graph.of(model.graph.edges, nodes=model.names, latent=latent))
                assert np.allclose(model.joint.value(found.formula), model.answer(question))
                tried += 1
            elif named := re.search(r"instrument='(\w)'", remedy):
                local = Effect(**question.arguments() | {"instrument": named[1]})
                assert plan(local, model.graph).route == "instrument"
    assert tried > 20


def test_the_napkin_is_not_a_plain_conditional():
    graph = as_graph("W -> Z -> T -> Y; W <- U -> T; W <- V -> Y; U [latent]; V [latent]")
    model = Model(graph, np.random.default_rng(0))
    assert np.allclose(model.joint.value(plan(EFFECT, graph).formula), model.answer(EFFECT))
    assert not np.allclose(model.joint.p(["Y"], ["T"]), model.answer(EFFECT))


def test_a_general_formula_leaves_out_what_it_does_not_need():
    assert plan(EFFECT, f"{NAPKIN}; A -> W; B -> Y; Y -> C").features == ("T", "W", "Z")


def test_the_front_door_takes_covariates_and_several_mediators():
    found = plan(EFFECT, "T -> A -> Y; T -> B -> Y; T <-> Y; A <- C -> Y")
    assert (found.route, found.mediators, found.covariates) == ("frontdoor", ("A", "B"), ("C",))
    assert found.adjustment == ()


def test_a_summed_copy_prints_with_a_prime():
    formula = plan(EFFECT, FRONT_DOOR).formula
    assert str(formula) == "Σ[M] P(M | T) Σ[T'] P(T') P(Y | T', M)"
    assert r"\sum_{\text{T}'} P(\text{T}')" in formula.latex()


def test_names_stay_text_in_latex_and_sums_are_bracketed():
    formula = Product((Sum(("a_1",), P(("a_1", "$x"))), P(("{}",))))
    assert str(formula) == "(Σ[a_1] P(a_1, $x)) P({})"
    assert r"P(\text{a\_1}, \text{\$x})" in formula.latex()


def test_treatments_that_follow_each_other_are_set_in_stages():
    found = plan(Effect(["Second", "First"], on="Y"), "First -> L -> Second -> Y; First -> Y; L <-> Y")
    assert (found.route, found.stages) == ("general", (Stage("First", ()), Stage("Second", ("L",))))
    assert "Second <- L <-> Y" in found.reasons["L"]


def test_a_refusal_names_the_hidden_cause_and_what_would_help():
    refusal = refusal_of(EFFECT, "Z -> T -> Y; T <- Drive -> Y; Drive [latent]")
    assert "T <- Drive -> Y" in refusal.reason
    assert [remedy[:11] for remedy in refusal.remedies] == [
        "Measure Dri",
        "Use Z as an",
        "Ask for Bou",
        "Randomise T",
    ]


def test_a_context_that_spoils_the_answer_is_named():
    refusal = refusal_of(Effect("T", on="Y", by="C"), "T -> Y; T <-> C <-> Y")
    assert "T <-> C <-> Y" in refusal.reason
    assert any("without holding C fixed" in remedy for remedy in refusal.remedies)


@pytest.mark.parametrize(
    ("question", "graph", "adjust", "message"),
    [
        (
            Effect("T", on="Y", among="treated"),
            FRONT_DOOR,
            "optimal",
            "among='treated' needs an adjustment set",
        ),
        (Uplift("T", on="Y"), FRONT_DOOR, "optimal", "uplift needs an adjustment set"),
        (EFFECT, FRONT_DOOR, ["M"], "cannot adjust for M.*front door"),
        (EFFECT, NAPKIN, "minimal", "Leave adjust out"),
        (EFFECT, "Y -> T", [], "T <- Y.*the effect is 0"),
        (Drivers("Y"), FRONT_DOOR, "optimal", "not Drivers"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(question, graph, adjust, message):
    with pytest.raises(InputError, match=message):
        plan(question, graph, adjust=adjust)
