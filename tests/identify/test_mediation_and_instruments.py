import numpy as np
import pytest
from identify.truth import Joint, Model, random_graph

from askcause import Effect, Mediation, plan
from askcause.core.errors import AskcauseError, InputError, NotIdentifiable

THROUGH_M = Mediation("T", on="Y", through="M")
BY_Z = Effect("T", on="Y", instrument="Z")


def crossed_truth(model, treatment, mediators, outcome):
    """P(Y = 1) when the mediators see treatment 0 and all else sees 1; None if a variable must see both."""
    graph = model.graph
    to_mediators = graph.ancestors(mediators)
    beside, waiting = set(), [outcome]
    while waiting:
        beside.add(name := waiting.pop())
        waiting += [parent for parent in graph.parents[name] if parent not in (treatment, *mediators)]
    if beside & to_mediators & graph.descendants([treatment]):
        return None
    table = np.full([2] * len(model.names), 0.5)
    for name, factor in model.factors.items():
        if name != treatment:
            table = table * model.joint.at(factor, **{treatment: int(name not in to_mediators)})
    return model.joint.at(Joint(model.names, table).p([outcome]), **{outcome: 1})


def test_the_mediation_formula_holds_with_the_planned_covariates():
    rng, answered = np.random.default_rng(0), 0
    for _ in range(400):
        graph, names = random_graph(rng, 7, latent=rng.integers(3), density=0.5)
        treatment, outcome = names[2], names[-1]
        mediators = rng.choice(names[3:6], rng.integers(1, 4), replace=False).tolist()
        try:
            found = plan(Mediation(treatment, on=outcome, through=mediators), graph)
        except AskcauseError:
            continue
        if found.route == "no_effect":
            continue
        answered += 1
        model = Model(graph, rng)
        joint, truth = model.joint, crossed_truth(model, treatment, mediators, outcome)
        for held in [found.covariates, *found.alternatives(2)]:
            terms = (
                joint.p(held)
                * joint.at(joint.p(mediators, [treatment, *held]), **{treatment: 0})
                * joint.at(joint.p([outcome], [treatment, *mediators, *held]), **{treatment: 1, outcome: 1})
            )
            assert np.allclose(joint.total(terms, [*mediators, *held]), truth), graph
    assert answered > 100


def test_a_recanting_witness_is_named_and_can_join_the_mediators():
    graph = "T -> W -> M -> Y; W -> Y; T -> Y"
    with pytest.raises(NotIdentifiable, match=r"(?s)W follows.*recanting witness.*through=\['M', 'W'\]"):
        plan(THROUGH_M, graph)
    assert plan(Mediation("T", on="Y", through=["W", "M"]), graph).mediators == ("M", "W")


def test_a_hidden_cause_of_mediator_and_outcome_is_named():
    with pytest.raises(NotIdentifiable, match=r"(?s)M <- Mood -> Y.*Measure Mood"):
        plan(THROUGH_M, "T -> M -> Y; T -> Y; M <- Mood -> Y; Mood [latent]")


def test_a_mediation_checks_a_named_set_against_both_steps():
    graph = "T -> M -> Y; T -> Y; M <- C -> Y"
    assert plan(THROUGH_M, graph, adjust=["C"]).covariates == ("C",)
    with pytest.raises(InputError, match="M <- C -> Y open"):
        plan(THROUGH_M, graph, adjust=[])


def test_a_mediator_on_no_causal_path_is_pointed_out():
    assert "passes M" in plan(THROUGH_M, "M <- T -> Y").warnings[0].message
    with pytest.raises(InputError, match="passes M"):
        plan(THROUGH_M, "T -> Y -> M")


def test_an_instrument_is_used_only_when_asked_for():
    graph = "Z -> T -> Y; T <-> Y; Z <- W -> Y"
    found = plan(BY_Z, graph)
    assert (found.route, found.covariates, found.features) == ("instrument", ("W",), ("T", "W", "Z"))
    assert "monotonicity" in found.assumptions[0]
    with pytest.raises(NotIdentifiable, match="instrument='Z'"):
        plan(Effect("T", on="Y"), graph)


def test_an_accepted_instrument_recovers_a_linear_effect():
    rng, accepted, confounded = np.random.default_rng(0), 0, 0
    for _ in range(300):
        graph, names = random_graph(rng, 6, latent=3, density=0.45)
        instrument, treatment, outcome = names[2], names[4], names[5]
        try:
            found = plan(Effect(treatment, on=outcome, instrument=instrument), graph)
        except InputError:
            continue
        arrows = np.array([[a in graph.parents[b] for a in graph.nodes] for b in graph.nodes])
        effects = np.linalg.inv(np.eye(len(arrows)) - arrows * rng.uniform(0.5, 1, arrows.shape))
        z, t, y, *held = map(graph.nodes.index, [instrument, treatment, outcome, *found.covariates])
        covariance = effects @ effects.T
        partial = covariance - covariance[:, held] @ np.linalg.solve(
            covariance[held][:, held], covariance[held]
        )
        if found.route == "instrument":
            accepted += 1
            confounded += not np.isclose(partial[t, y] / partial[t, t], effects[y, t])
            assert partial[z, y] / partial[z, t] == pytest.approx(effects[y, t])
    assert accepted > confounded > 0


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ("Z -> T -> Y; Z -> Y; I -> T", "along Z -> Y. The graph allows I"),
        ("Z -> T -> Y; Z <-> Y", "path Z <-> Y"),
        ("T -> Y; T -> Z", "no causal path from it to T"),
    ],
)
def test_a_false_instrument_is_refused_with_its_path(graph, message):
    with pytest.raises(InputError, match=message):
        plan(BY_Z, graph)
