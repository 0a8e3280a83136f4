"""Questions put to stages: against the same edges drawn one by one, and against exact networks."""

import pickle
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import Made, binary

import askcause as ac
from askcause.cli import main

# Mood, which nobody recorded, moves both peers. Visit then acts on Churn, so it confounds Call.
NETWORK = Made(
    {
        "Age": ([], binary(0.5)),
        "Mood": ([], binary(0.5)),
        "Call": (["Age", "Mood"], binary([[0.1, 0.7], [0.3, 0.9]])),
        "Visit": (["Age", "Mood"], binary([[0.1, 0.8], [0.2, 0.9]])),
        "Use": (["Call", "Visit"], binary([[0.2, 0.5], [0.5, 0.7]])),
        "Churn": (
            ["Age", "Call", "Visit", "Use"],
            binary([[[[0.1, 0.3], [0.5, 0.7]], [[0.2, 0.3], [0.5, 0.8]]], [[[0.2, 0.4], [0.6, 0.8]]] * 2]),
        ),
    },
    latent=["Mood"],
)
STAGES = "stages { Age; Call Visit; Use; Churn }"
WIDE = "stages { Age Sex; Plan; Offer [randomised] Call Visit; Use Bill; Spend; Churn Rating; Refund }"


def study(graph=STAGES):
    return ac.Study(NETWORK.counts(1e7), graph, counts="rows")


@pytest.mark.parametrize(
    "question",
    [
        ac.Effect("Call", on="Churn"),
        ac.Effect("Visit", on="Churn", by="Age"),
        ac.Effect(["Call", "Visit"], on="Churn"),
        ac.Effect(["Age", "Use"], on="Churn"),
        ac.Response("Call", on="Churn"),
        ac.Mediation("Call", on="Churn", through="Use"),
        ac.Drivers(on="Churn"),
    ],
    ids=str,
)
def test_with_a_hidden_cause_among_peers_the_answer_is_the_networks(question):
    exact, found = NETWORK.ask(question).table, study().ask(question).table
    assert found["estimate"].to_list() == pytest.approx(exact["estimate"].to_list(), abs=0.002)


def test_adjusting_without_the_peers_fails():
    question = ac.Effect("Call", on="Churn")
    without = study("stages { Age; Call; Use; Churn }").ask(question)
    assert without.plan.adjustment == ("Age",)
    assert without.interval[0] > NETWORK.ask(question).estimate + 0.1
    with pytest.raises(ac.InputError, match=r"The set lacks Visit\..*its peer in stage 2"):
        study().ask(question, adjust=["Age"])


@st.composite
def staged_questions(draw):
    names = draw(st.permutations("ABCDEFG"))
    cuts = [0, *sorted(draw(st.sets(st.integers(1, 6), min_size=1))), 7]
    randomised = draw(st.sets(st.sampled_from(names), max_size=3))
    graph = ac.Graph.staged([names[a:b] for a, b in pairwise(cuts)], randomised=randomised)
    first, second, other = draw(st.permutations(names[:-1]))[:3]
    on = draw(st.sampled_from([name for name in names[:2:-1] if name not in (first, second, other)]))
    questions = [
        ac.Effect(first, on=on),
        ac.Effect([first, second], on=on),
        ac.Effect(first, on=on, by=other),
        ac.Uplift(first, on=on),
    ]
    if between := [
        name for name in names if graph.stage_of[first] < graph.stage_of[name] < graph.stage_of[on]
    ]:
        through = sorted(draw(st.sets(st.sampled_from(between), min_size=1)))
        questions.append(ac.Mediation(first, on=on, through=through))
    return graph, draw(st.sampled_from(questions)), draw(st.sampled_from(["optimal", "minimal", [other]]))


def outcome_of(question, graph, adjust):
    try:
        plan = ac.plan(question, graph, adjust=adjust)
    except ac.AskcauseError:
        return None
    assert str(plan)
    return plan.route, plan.formula, plan.roles, plan.context, sorted(plan.alternatives(64))


@settings(max_examples=150)
@given(staged_questions())
def test_stages_are_planned_as_their_edges_are(case):
    graph, question, adjust = case
    assert outcome_of(question, graph, adjust) == outcome_of(
        question, ac.Graph.of(graph.edges, nodes=graph.nodes), adjust
    )


def test_a_plan_speaks_of_stages_and_is_short_however_wide_they_are():
    names = [f"c{number}" for number in range(200)]
    plan = ac.plan(
        ac.Effect("c100", on="c199"),
        ac.Graph.staged([names[:50], names[50:90], names[90:120], names[120:199], "c199"]),
    )
    assert plan.adjustment == tuple(sorted(set(names[:120]) - {"c100"}))
    assert plan.method == (
        "Adjust for stages 1 and 2 (90 variables), and hold the peers in stage 3 (29 variables) as they are."
    )
    assert any("split the stage" in assumption for assumption in plan.assumptions)
    assert len(set(plan.reasons.values())) == 5
    assert "->" not in str(plan)


def test_the_zero_between_peers_says_which_stage_to_split():
    assert "peers in stage 3" in ac.plan(ac.Effect("Call", on="Visit"), WIDE).method


@pytest.mark.parametrize(
    ("through", "remedy"),
    [
        ("Use", "Split stage 4, if Use can come before Bill."),
        ("Spend", "through=['Bill', 'Spend', 'Use']"),
        ("Visit", "Call and Visit are peers in stage 3"),
        ("Rating", "Rating and Churn are peers in stage 6"),
        ("Plan", "Plan is in stage 2"),
    ],
)
def test_a_mediation_that_stages_cannot_give_says_what_to_change(through, remedy):
    with pytest.raises(ac.AskcauseError) as error:
        ac.plan(ac.Mediation("Call", on="Churn", through=through), WIDE)
    assert remedy in str(error.value)


def test_a_latent_in_a_stage_confounds_all_later_ones():
    with pytest.raises(ac.NotIdentifiable, match="Measure Mood"):
        ac.plan(ac.Effect("Call", on="Churn"), "stages { Mood [latent]; Call; Churn }")


def test_the_command_draws_a_graph_when_there_is_no_question(tmp_path, capsys):
    assert main(["plan", "--graph", WIDE, "--plot", str(tmp_path / "graph.svg")]) == 0
    assert "Stage 7" in (tmp_path / "graph.svg").read_text(encoding="utf-8")
    assert main(["plan", "--graph", WIDE, "--on", "Churn"]) != 0
    assert "--treatment" in capsys.readouterr().err


def test_a_path_too_long_to_spell_is_still_there_to_look_up():
    names = [f"v{number}" for number in range(200)]
    plan = ac.plan(ac.Effect("v50", on="v150"), ac.Graph.of(pairwise(names)))
    assert plan.reasons["v70"].endswith("along a path of 100 edges.")
    assert plan.paths["v70"].nodes == tuple(names[50:151])
    assert plan.paths["v0"].nodes == tuple(names[:51])
    assert "consequence of v150" in plan.reasons["v199"]
    assert pickle.loads(pickle.dumps(plan)) == plan


def test_a_misspelt_column_is_shown_in_its_stage():
    with pytest.raises(
        ac.InputError, match=r"Did you mean 'Visit'\? The graph has it in stage 2, after Call"
    ):
        study("stages { Age; Call Vist; Churn }")


def test_a_study_with_no_graph_offers_stages_of_its_own_columns():
    with pytest.raises(ac.InputError) as error:
        ac.Study(NETWORK.counts(), counts="rows")
    assert str(error.value).split("\n")[1] == "Study(data, 'stages { Age Call Churn Use; Visit }')"


def test_a_stored_answer_keeps_its_stages(tmp_path):
    answer = study().ask(ac.Effect("Call", on="Churn"))
    answer.save(tmp_path / "effect.askcause")
    plan = ac.load(tmp_path / "effect.askcause").plan
    assert (plan.graph.stages, plan.method) == (answer.plan.graph.stages, answer.plan.method)
