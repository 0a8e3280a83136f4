"""The command `paper`, and that its checks can fail."""

import sys
from dataclasses import replace

import polars as pl
import pytest
from known import DISCOUNT_EFFECT, RENEWAL_BIF

import askcause as ac
from askcause.cli import main
from askcause.examples import paper
from askcause.examples.paper.experiments import OBSERVED, counted_sample, fit_xgboost


@pytest.fixture(scope="module")
def findings():
    return paper.run_experiments(quick=True)


def run(monkeypatch, findings, folder):
    monkeypatch.setattr(paper, "run_experiments", lambda quick: findings)
    return main(["paper", "--quick", "--out", str(folder)])


def failed(findings):
    return [claim.claim for claim in paper.check_claims(findings) if not claim.holds]


def test_every_claim_holds_and_every_file_is_written(monkeypatch, findings, tmp_path, capsys):
    folder = tmp_path / "new" / "folder"
    assert run(monkeypatch, findings, folder) == 0
    assert "reconstruction" in capsys.readouterr().out
    assert sorted(path.stem for path in folder.glob("*.png")) == [f"figure{number}" for number in range(3, 8)]
    assert pl.read_csv(folder / "claims.csv")["holds"].to_list() == [True] * 15
    effects = pl.read_csv(folder / "effects.csv")
    assert effects["exact"][0] == pytest.approx(DISCOUNT_EFFECT, abs=1e-6)
    # What each feature set tends to in an endless sample, by summing over the network's tables.
    limits = {"minimal": DISCOUNT_EFFECT, "missing confounder": 0.115530, "all variables": -0.056830}
    for method, limit in limits.items():
        assert effects.filter(method=method)["estimate"].mean() == pytest.approx(limit, abs=0.012)


def test_a_claim_that_fails_sets_the_exit_status(monkeypatch, findings, tmp_path, capsys):
    flipped = replace(findings, shap=findings.shap.with_columns(-pl.col("shap")))
    assert run(monkeypatch, flipped, tmp_path) == 1
    assert "FAILS  4.1" in capsys.readouterr().out


def test_claims_fail_when_methods_are_swapped(findings):
    swap = pl.col("method").replace(
        ["minimal", "missing confounder", "all variables", "without Visits"],
        ["missing confounder", "minimal", "without Visits", "all variables"],
    )
    assert len(failed(replace(findings, uplifts=findings.uplifts.with_columns(swap)))) == 3
    effects = findings.effects.with_columns(swap.replace("without Visits", "all variables"))
    assert failed(replace(findings, effects=effects)) == [
        "The minimal set gives the exact effect",
        "Leaving Usage out overestimates it",
    ]


def test_counted_rows_give_the_model_of_the_whole_sample():
    from xgboost import XGBClassifier

    network = ac.Network(RENEWAL_BIF, latent=["Loyalty"])
    rows = network.sample(10_000, seed=3)
    whole = XGBClassifier(n_jobs=1).fit(rows.select(OBSERVED), rows["Renewal"].to_numpy())
    counted = fit_xgboost(counted_sample(network, 10_000, seed=3), OBSERVED)
    found, wanted = (model.predict_proba(rows.select(OBSERVED)) for model in (counted, whole))
    # On average, since rounding can decide between two late splits of equal gain.
    assert abs(found - wanted).mean() < 1e-4


def test_a_file_in_the_folders_place_is_refused(tmp_path, capsys):
    (tmp_path / "taken").write_text("mine")
    assert main(["paper", "--out", str(tmp_path / "taken")]) == 2
    assert "Cannot make the folder" in capsys.readouterr().err


def test_a_missing_extra_is_named(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    assert main(["paper", "--out", str(tmp_path)]) == 2
    assert "[paper]" in capsys.readouterr().err
