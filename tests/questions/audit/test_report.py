import json
import os
import shutil
import subprocess
import sys

import polars as pl
import pytest
from known import DISCOUNT_EFFECT, RENEWAL_BIF, RENEWAL_GRAPH

import askcause as ac
from askcause.cli import main

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
ODD = {"Discount": "<script>", "Visits": "$x^$ [bold]", "Usage": "count", "Profile": "*", "Economy": "share"}


@pytest.fixture(scope="module")
def rows():
    return ac.Network(RENEWAL_BIF, latent=["Loyalty"]).sample(20_000)


@pytest.fixture(scope="module")
def odd_audit(rows):
    graph = RENEWAL_GRAPH
    for name, odd in ODD.items():
        graph = graph.replace(name, f'"{odd}"')
    table = rows.to_pandas().rename(columns=ODD)
    return ac.Study(table, graph).audit(
        lambda f: 0.4 + 0.3 * f["$x^$ [bold]"] - 0.06 * f["<script>"], on="Renewal"
    )


def test_a_saved_audit_shows_the_same_page(odd_audit, tmp_path):
    odd_audit.save(tmp_path / "audit.askcause")
    loaded = ac.load(tmp_path / "audit.askcause")
    assert loaded.to_html() == odd_audit.to_html()
    assert loaded.to_json() == odd_audit.to_json()


@pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
def test_a_browser_shows_the_report_with_names_as_text(odd_audit, tmp_path):
    page = tmp_path / "audit.html"
    page.write_text(odd_audit.to_html(), encoding="utf-8")
    options = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    options += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--no-sandbox")
    command = [CHROMIUM, "--headless", *options, "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert "gets &lt;script&gt; backwards" in dom
    assert "&lt;script&gt; -&gt; $x^$ [bold] &lt;- Loyalty -&gt; Renewal" in dom
    assert "mark the path in question" in dom
    assert "<script" not in dom
    assert "://" not in dom


def test_the_command_audits_a_model_file_and_does_not_write_over_it(rows, tmp_path, capsys):
    import lightgbm

    table, model = tmp_path / "customers.csv", tmp_path / "model.txt"
    rows.write_csv(table)
    training = lightgbm.Dataset(rows.select("Discount", "Usage").to_pandas(), rows["Renewal"].to_numpy())
    lightgbm.train({"objective": "binary", "verbose": -1, "num_threads": 1}, training).save_model(model)
    command = ["audit", str(table), "--graph", RENEWAL_GRAPH, "--on", "Renewal", "--model", str(model)]
    assert main([*command, "--json"]) == 0
    verdicts = {row["treatment"]: row["verdict"] for row in json.loads(capsys.readouterr().out)["rows"]}
    assert (verdicts["Discount"], verdicts["Visits"]) == ("agrees", "agrees")
    assert main([*command, "--save", str(model)]) == 2
    assert main([*command, "--treatments", "Visits", "--json", "--plot", str(tmp_path / "audit.png")]) == 0
    assert [row["treatment"] for row in json.loads(capsys.readouterr().out)["rows"]] == ["Visits"]


def test_the_plot_follows_a_categorys_order_and_keeps_labels_whole():
    name, order = "YearsSinceTheLastPromotionInThisRole", ["Low for a long while now", "Middling", "High"]
    grade = pl.Series([order[row % 3] for row in range(900)], dtype=pl.Enum(order))
    rows = pl.DataFrame({name: grade, "Y": grade.to_physical() + pl.int_range(900, eager=True) % 2})
    places = {value: float(place) for place, value in enumerate(order)}
    answer = ac.Study(rows, f"{name} -> Y").audit(lambda f: [places[value] for value in f[name]], on="Y")
    dots = answer._result.shap
    assert dots.sort("share")["value"].unique(maintain_order=True).to_list() == [0, 1, 2]
    labels = [text.get_text().replace("\n", "") for text in answer.plot().axes[0].texts]
    assert labels == [name, f"High vs {order[0]}"]


def test_the_demo_tells_the_paradox_with_the_core_alone(tmp_path):
    script = """if True:
        import sys
        from askcause.cli import main
        sys.modules.update(dict.fromkeys(["pandas", "pyarrow", "xgboost", "shap"]))
        sys.exit(main(["demo"]))"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    parts = [
        "reconstruction",
        "The discount hurts",
        "The discount helps",
        "+6.5 points",
        "Discount is reversed",
    ]
    assert sorted(parts, key=done.stdout.index) == parts
    assert "Why Discount is reversed" in (tmp_path / "askcause-demo.html").read_text(encoding="utf-8")


def test_the_demo_as_json(tmp_path, capsys):
    assert main(["demo", "--json", "--report", str(tmp_path / "page.html")]) == 0
    demo = json.loads(capsys.readouterr().out)["demo"]
    assert demo["exact"] == pytest.approx(DISCOUNT_EFFECT, abs=1e-6)
    assert demo["all_columns"] < 0 < demo["tailored"] == pytest.approx(DISCOUNT_EFFECT, abs=0.015)
    assert (tmp_path / "page.html").exists()
