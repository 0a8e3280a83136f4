"""The command line can say which number an XGBoost file took for a blank."""

import json

import numpy as np
import pandas as pd
import pytest
import xgboost

from askcause.cli import main


def test_the_audit_of_a_file_is_that_of_the_model_that_was_saved(tmp_path, capsys):
    """Blank scores go with high ones. As a number, -999 would go with the low, where T does nothing."""
    features = pd.DataFrame({"T": np.arange(300) % 2, "Score": np.tile([-999, 0, 1], 100)})
    outcome = 3.0 * features["T"] * (features["Score"] != 0) + np.random.default_rng(0).normal(0, 0.1, 300)
    model = xgboost.XGBRegressor(n_estimators=20, missing=-999, n_jobs=1).fit(features, outcome)
    model.save_model(tmp_path / "model.json")
    features.assign(Y=outcome).to_csv(tmp_path / "table.csv", index=False)

    def effect(*flags):
        files = [str(tmp_path / "table.csv"), "--model", str(tmp_path / "model.json")]
        assert main(["audit", *files, "--graph", "T -> Y <- Score", "--on", "Y", "--json", *flags]) == 0
        rows = json.loads(capsys.readouterr().out)["rows"]
        return next(row["model_effect"] for row in rows if row["treatment"] == "T")

    own = (model.predict(features.assign(T=1)) - model.predict(features.assign(T=0))).mean()
    assert effect("--missing", "-999") == pytest.approx(own, abs=1e-5)
    assert effect() == pytest.approx(own / 2, abs=0.1)
