"""How often 95% intervals hold the truth on the routes beyond adjustment. `-s` prints the shares."""

import numpy as np
import pytest
import routes
from routes import counted, drawn

import askcause as ac

pytestmark = pytest.mark.slow

EFFECT = ac.Effect("T", on="Y", level=1, baseline=0)


def coverage(name, answers, truth):
    """The share of the intervals given that cover, for each row of the answer."""
    bounds = np.array([answer.table.select("conf_low", "conf_high").to_numpy() for answer in answers], float)
    given = ~np.isnan(bounds[..., 0])
    shares = ((bounds[..., 0] <= truth) & (truth <= bounds[..., 1])).sum(axis=0) / given.sum(axis=0)
    print(f"{name}: {shares.round(3)} of {given.sum(axis=0)} intervals in {len(bounds)} samples")
    return shares


def samples(known, question):
    counts = known.counts()
    return (counted(known, drawn(counts, 2_000, seed)).ask(question) for seed in range(500))


@pytest.mark.parametrize(
    ("design", "question"),
    [
        ("FRONT_DOOR", EFFECT),
        ("NAPKIN", EFFECT),
        ("MEDIATED", ac.Mediation("T", on="Y", through="M")),
        ("SEQUENCE", ac.Effect(["A", "B"], on="Y")),
    ],
)
def test_discrete_networks(design, question):
    known = getattr(routes, design)
    shares = coverage(design, samples(known, question), known.ask(question).table["estimate"].to_numpy())
    assert ((shares >= 0.92) & (shares <= 0.98)).all()


@pytest.mark.parametrize("share", [0.5, 0.12])
def test_an_instrument(share):
    answers = samples(routes.compliers(share), ac.Effect("T", on="Y", instrument="Z"))
    assert 0.92 <= coverage(f"compliers {share}", answers, 0.2)[0] <= 0.98


def near_95(shares, samples):
    return (shares >= 0.95 - 3 * np.sqrt(0.95 * 0.05 / samples)).all()


@pytest.mark.parametrize(("dose", "size"), [(False, 100), (True, 40)])
def test_a_curved_front_door(dose, size):
    tables = (routes.curved_front_door(2_000, seed, dose=dose) for seed in range(size))
    answers = (ac.Study(table, routes.CURVED_FRONT_DOOR).ask(EFFECT) for table in tables)
    assert near_95(coverage(f"curved front door, {dose=}", answers, routes.curved_front_door_effect()), size)


@pytest.mark.parametrize(("dose", "size"), [(False, 400), (True, 100)])
def test_a_curved_mediation(dose, size):
    question = ac.Mediation("T", on="Y", through=["A", "B"], level=1, baseline=0)
    tables = (routes.curved_mediation(2_000, seed, dose=dose) for seed in range(size))
    answers = (ac.Study(table, routes.CURVED_MEDIATION).ask(question) for table in tables)
    assert near_95(coverage(f"curved mediation, {dose=}", answers, routes.curved_mediation_effects()), size)
