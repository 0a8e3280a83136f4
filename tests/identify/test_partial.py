"""Partly directed graphs, against every DAG that they stand for."""

import itertools

import numpy as np
import pytest
from identify.truth import Joint, Model, random_graph
from known import graph_cases

from askcause import Effect, Mediation, PossibleEffects, Uplift, plan
from askcause.core.errors import AskcauseError, InputError, NotIdentifiable
from askcause.graph import Graph
from askcause.graph.model import Edge, Mark
from askcause.graph.orientation import direct
from askcause.graph.separation import open_path, separated
from askcause.questions.possible_effects import possible_plans

EFFECT = Effect("T", on="Y")


def effect_of(found, joint):
    value, question = joint.value(found.formula), found.question
    low, high = (joint.at(value, **{question.treatment: level, question.on: 1}).mean() for level in (0, 1))
    return high - low


def test_every_case_is_right_in_identifiability_sets_and_possible_effects():
    for case in graph_cases("cpdag", "mpdag"):
        treatment, outcome, joint = case["treatment"], case["outcome"], Joint.of_case(case)
        plans = possible_plans(PossibleEffects(treatment, on=outcome), case["graph"])
        effects = sorted(effect_of(found, joint) for found in plans.values())
        assert effects == pytest.approx(sorted(case["possible"]), abs=1e-8), case["name"]
        if not case["identifiable"]:
            with pytest.raises(NotIdentifiable, match="or the reverse"):
                plan(Effect(treatment, on=outcome), case["graph"])
            continue
        found = plan(Effect(treatment, on=outcome), case["graph"])
        assert effect_of(found, joint) == pytest.approx(case["do"][1] - case["do"][0], abs=1e-8)
        if found.route == "adjustment":
            sets = sorted([found.adjustment, *found.alternatives(1000)])
            assert sets == sorted(map(tuple, case["valid_sets"])), case["name"]


def blurred(dag, rng):
    """The DAG's colliders and a few other arrows; the rest is undirected."""

    def shown(edge):
        beside = {other.b for other in dag.edges_at[edge.a]} | {edge.a}
        return not beside.issuperset(dag.parents[edge.b]) or rng.random() < 0.25

    edges = [edge if shown(edge) else Edge(edge.a, edge.b, Mark.TAIL, Mark.TAIL) for edge in dag.edges]
    return Graph.of(edges, nodes=dag.nodes, kind="pdag")


def members(graph):
    edge = next((edge for edge in graph.edges if edge.symbol == "--"), None)
    if edge is None:
        return [Graph.of(graph.edges, nodes=graph.nodes)]
    return members(direct(graph, edge.a, edge.b)) + members(direct(graph, edge.b, edge.a))


def answer_in(dag, joint, question):
    table = np.ones(joint.table.shape)
    for name in set(dag.nodes) - set(question.treatments):
        table = table * joint.p([name], dag.parents[name])
    return Joint(joint.names, table).p([question.on], question.treatments + question.given)


@pytest.mark.parametrize(("treatments", "contexts"), [(1, 0), (1, 1), (2, 0), (2, 1)])
@pytest.mark.parametrize("count", [60, pytest.param(1000, marks=pytest.mark.slow)])
def test_a_question_is_answered_just_when_all_members_agree(count, treatments, contexts):
    rng, outcomes = np.random.default_rng([treatments, contexts]), set()
    for _ in range(count):
        dag, names = random_graph(rng, 6, density=0.5)
        graph, joint = blurred(dag, rng), Model(dag, rng).joint
        rest = rng.permutation(names[:-1]).tolist()
        question = Effect(rest[:treatments], on=names[-1], by=rest[treatments : treatments + contexts])
        dags = members(graph)
        answers = [answer_in(member, joint, question) for member in dags]
        sound = all(member.descendants(question.treatments).isdisjoint(question.given) for member in dags)
        agreed = sound and all(np.allclose(answer, answers[0], atol=1e-12, rtol=0) for answer in answers)
        outcomes.add(agreed)
        if agreed:
            assert np.allclose(joint.value(plan(question, graph).formula), answers[0]), (question, graph)
        else:
            with pytest.raises(AskcauseError):
                plan(question, graph)
    assert outcomes == {True, False}


def test_a_mediation_plan_holds_in_every_member():
    rng, answered = np.random.default_rng(0), 0
    for _ in range(150):
        dag, names = random_graph(rng, 6, density=0.5)
        graph, question = blurred(dag, rng), Mediation(names[2], on=names[5], through=names[4])
        try:
            found = plan(question, graph)
        except AskcauseError:
            continue
        if found.route == "adjustment":
            answered += 1
            for member in members(graph):
                assert plan(question, member, adjust=found.covariates).covariates == found.covariates
    assert answered > 10


def test_the_edges_to_direct_are_asked_as_questions():
    graph = "T -- Z; Z -> Y; T -> Y; T -- Idle"
    with pytest.raises(NotIdentifiable, match="T -- Z -> Y") as caught:
        plan(EFFECT, graph)
    assert [remedy.split("?")[0] for remedy in caught.value.remedies[:-1]] == [
        "Does T cause Z, or the reverse"
    ]
    plans = possible_plans(PossibleEffects("T", on="Y", level=1), graph)
    assert {text: found.adjustment for text, found in plans.items()} == {"T -> Z": (), "Z -> T": ("Z",)}
    assert plans["Z -> T"].question == Effect("T", on="Y", level=1)


def test_too_many_possible_effects_are_refused():
    graph = "; ".join(f"{a} -- {b}" for a, b in itertools.combinations("TYABCDEFG", 2))
    with pytest.raises(InputError, match="more than 64"):
        possible_plans(PossibleEffects("T", on="Y"), graph)


def test_an_uplift_context_leaves_out_what_may_follow_the_treatment():
    assert plan(Uplift("T", on="Y"), "A -- T; T -> Y; P -> Y").context == ("P",)


def test_separation_reads_a_partly_directed_graph_as_its_members():
    graph = Graph.parse("A -- B -- C; C -> D <- E")
    assert separated(graph, ["A"], ["C"], ["B"])
    assert str(open_path(graph, ["A"], ["E"], ["D"])) == "A -- B -- C -> D <- E"


@pytest.mark.parametrize(
    ("edges", "route", "adjustment"),
    [
        ("V @-> T; Z @-> T; T -> Y; Z -> Y", "adjustment", ("Z",)),
        ("V @-> C; C <-> T; C -> Y; T -> Y; W @-> C", "adjustment", ("C",)),
        ("Y @-> T; V @-> T", "no_effect", ()),
    ],
)
def test_a_pag_is_answered_when_its_causal_edges_are_visible(edges, route, adjustment):
    found = plan(EFFECT, f"pag {{ {edges} }}")
    assert (found.route, found.adjustment) == (route, adjustment)


@pytest.mark.parametrize("edges", ["T @-@ Y", "T @-> Y; V @-> Y", "T -> Y", "Z @-> T; T -> Y; Z -> Y"])
def test_a_pag_that_allows_a_hidden_cause_is_refused(edges):
    with pytest.raises(NotIdentifiable, match="hidden common cause of T and Y"):
        plan(EFFECT, f"pag {{ {edges} }}")
    with pytest.raises(InputError, match="PAG"):
        possible_plans(PossibleEffects("T", on="Y"), f"pag {{ {edges} }}")
