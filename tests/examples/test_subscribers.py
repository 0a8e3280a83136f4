"""The tutorial's table is what it claims to be, and its stages recover its true effects."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import askcause as ac
from askcause.cli import main
from askcause.examples.subscribers import MOST_ROWS, STAGES, subscribers, true_effects, true_risk

# Price sways no offer, so leaving it out confounds nothing, and every model is then cell means.
DISCRETE_STAGES = STAGES.replace(" Price;", "")


@pytest.fixture(scope="module")
def table():
    return subscribers(300_000, seed=1)


def share(table, column="Churned"):
    return (table[column] == "Yes").mean()


def test_the_stages_recover_the_true_effects(table):
    study = ac.Study(table, DISCRETE_STAGES)
    for (name, level, baseline), truth in true_effects().items():
        row = study.ask(ac.Effect(name, on="Churned", level=level, baseline=baseline)).table.row(
            0, named=True
        )
        assert row["std_error"] < 0.0025
        assert abs(row["estimate"] - truth) < 3 * row["std_error"], (name, level)


def test_a_plain_comparison_gets_both_offers_backwards(table):
    for offer in ("Call", "Discount"):
        assert true_risk(Offer=offer) < true_risk(Offer="No offer") - 0.03
        assert share(table.filter(Offer=offer)) > share(table.filter(Offer="No offer"))


def test_the_true_risk_is_that_of_the_rows(table):
    assert share(table) == pytest.approx(true_risk(), abs=0.003)
    # Those of 2023 were all followed for two years.
    early = table.filter(Year=2023)
    gone = early.filter(pl.col("Months") <= 24, Cancelled="Yes").height / early.height
    assert gone == pytest.approx(true_risk(24, Year=2023), abs=0.004)


def test_the_columns_agree_with_each_other(table):
    price, revenue = (table[name].str.strip_prefix("$").cast(float) for name in ("Price", "Revenue"))
    assert (revenue - price * table["Months"].clip(upper_bound=12)).abs().max() < 0.005
    assert ((table["Churned"] == "Yes") == ((table["Cancelled"] == "Yes") & (table["Months"] <= 12))).all()
    assert table.filter(Cancelled="No")["Months"].min() >= 12
    assert (table["Year"] == table["Joined"].dt.year()).all()
    assert (table["LastSeen"] > table["Joined"]).all()
    assert table["Customer"].is_unique().all()


def test_the_command_writes_the_table_and_tells_the_truth(tmp_path, capsys):
    path = tmp_path / "s.csv"
    assert main(["simulate", "subscribers", "--rows", "50", "--seed", "3", "--out", str(path)]) == 0
    assert_frame_equal(pl.read_csv(path, try_parse_dates=True), subscribers(50, seed=3))
    told = capsys.readouterr().err
    assert STAGES in told
    assert (
        f"Annual rather than Monthly: {100 * (true_risk(Plan='Annual') - true_risk(Plan='Monthly')):.1f}"
        in told
    )


@pytest.mark.parametrize(
    "flags", ["--rows 0", f"--rows {MOST_ROWS + 1}", "--rows 5 --seed=-1", "--rows 5 --latent Age"]
)
def test_the_command_refuses_by_name(flags, tmp_path, capsys):
    assert main(["simulate", "subscribers", "--out", str(tmp_path / "s.csv"), *flags.split()]) == 2
    assert flags.split("--")[-1][:4] in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
