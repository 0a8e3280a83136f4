"""Response, against exact networks, and as it is shown."""

import json

import doses
import numpy as np
import polars as pl
import pytest
from known import RENEWAL_BIF
from networks import with_random_tables
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import askcause as ac

NETWORK = ac.Network(RENEWAL_BIF, latent=["Loyalty"])


@pytest.fixture(scope="module")
def study():
    return ac.Study(NETWORK.sample(50_000), NETWORK.graph)


@pytest.mark.parametrize(
    "question",
    [
        ac.Response("Discount", on="Renewal"),
        ac.Response("Usage", on="Renewal", by="Profile"),
        ac.Response("Usage", on="Renewal", at=["4", 0, 4.0], where={"Profile": 0}, event=0),
        ac.Response(["Discount", "Usage"], on="Renewal", at=[(1, 0), (0, 4)]),
        ac.Response("Visits", on="Renewal"),
    ],
    ids=str,
)
def test_a_sample_gives_the_networks_rows(study, question):
    answer, exact = study.ask(question), NETWORK.ask(question)
    assert answer.table.columns == exact.table.columns
    keys = answer.table.columns[: answer.table.columns.index("estimate")]
    assert answer.table.select(keys).rows() == exact.table.select(keys).rows()
    assert (
        (answer.table["estimate"] - exact.table["estimate"]).abs() < 3.5 * answer.table["std_error"]
    ).all()
    for one in (answer, exact):
        assert one.plot().axes[0].get_title("left").lower().count("the response of renewal") == 1


@pytest.mark.parametrize(
    ("route", "edges"),
    [
        ("frontdoor", ["XM", "MY", "LX", "LY"]),
        ("general", ["WZ", "ZX", "XY", "LW", "LX", "KW", "KY"]),
    ],
)
def test_other_routes_give_the_exact_response(route, edges):
    latent = {"L", "K"} & set("".join(edges))
    network = with_random_tables([tuple(edge) for edge in edges], seed=0, latent=sorted(latent))
    question, table = ac.Response("X", on="Y"), network.counts()
    answer, exact = ac.Study(table, network.graph, counts="rows").ask(question), network.ask(question)
    assert answer.plan.route == route
    assert answer.table["estimate"].to_numpy() == pytest.approx(exact.table["estimate"].to_numpy(), abs=1e-5)
    naive = ac.Study(table, "X -> Y", counts="rows").ask(question)
    assert (naive.table["estimate"] - exact.table["estimate"]).abs().max() > 1e-3


def test_ice_curves_are_the_models_predictions_within_each_group(study):
    answer = study.ask(ac.Response("Discount", on="Renewal", by=["Profile", "Usage"]))
    ice = answer._result.ice
    assert ice["prediction"].to_numpy() == pytest.approx(answer.table["estimate"][ice["row"]].to_numpy())
    assert "10 groups" in answer.finding
    assert "the first 6 of 10 groups" in answer.plot().axes[0].get_title("left")


def test_the_finding_gives_each_level():
    finding = NETWORK.ask(ac.Response("Discount", on="Renewal")).finding
    assert "would be 50.4% at 0 and 56.9% at 1" in finding


def test_a_curve_tells_its_peak_and_shows_its_band_and_rows():
    answer = ac.Study(doses.table(doses.uneven, 3_000, seed=0), doses.GRAPH).ask(ac.Response("T", on="Y"))
    assert "by way of a trough" in answer.finding
    assert answer.table.height == 19
    assert "holds for all the marked values at once" in answer.to_html()
    assert {"band_low", "band_high"} <= json.loads(answer.to_json())["rows"][0].keys()
    curve, histogram = answer.plot().axes
    assert len(curve.lines) > 30
    assert sum(bar.get_height() for bar in histogram.patches) == pytest.approx(0.98, abs=0.005)


def test_a_stored_curve_reads_the_same(tmp_path):
    table = doses.table(doses.count, 500, seed=0)
    answer = ac.Study(table, doses.GRAPH).ask(ac.Response("T", on="Y", by="C"))
    assert answer.table["level"].dtype.is_integer()
    answer.save(tmp_path / "curve.askcause")
    assert ac.load(tmp_path / "curve.askcause").to_html() == answer.to_html()


def test_probabilities_stay_between_0_and_1_and_say_so():
    t = np.linspace(-3, 3, 400)
    table = pl.DataFrame({"T": t, "Y": t + np.random.default_rng(0).normal(size=400) / 2 > 0})
    answer = ac.Study(table, "T -> Y").ask(ac.Response("T", on="Y"))
    assert (answer.table["band_low"].min(), answer.table["band_high"].max()) == (0, 1)
    assert "were cut there" in " ".join(answer.method)


@pytest.mark.parametrize(
    ("at", "message"),
    [(range(101), "the limit is 100"), ([7], "Usage has no value 7"), ([(0, 1)], "one value")],
)
def test_bad_values_are_refused(study, at, message):
    with pytest.raises(ac.InputError, match=message):
        study.ask(ac.Response("Usage", on="Renewal", at=list(at)))


def test_a_mean_beyond_the_outcomes_range_is_pointed_out():
    x, noise = np.random.default_rng(0).uniform(size=(2, 600))
    treated = x < 0.5
    table = pl.DataFrame({"X": x, "T": treated, "Y": np.where(treated, 20 * x, 0) + noise})
    study = ac.Study(
        table.filter(~treated | (x < 0.1)),
        "T <- X -> Y; T -> Y",
        learner=make_pipeline(PolynomialFeatures(), LinearRegression()),
    )
    answer = study.ask(ac.Response("T", on="Y"))
    assert answer.table["estimate"][1] > 5
    assert "impossible_mean" in {warning.code for warning in answer.warnings}
