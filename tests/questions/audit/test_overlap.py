"""A variable that another determines is judged in the rows where both of its values occur."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

import askcause as ac

GRAPH = "Service -> Extra -> Y <- Service"


def add_on(size=6_000, values=("No", "Yes"), lacking="No"):
    """Only those with the service can have the extra, which adds 1."""
    random = np.random.default_rng(0)
    service, wanted = random.random(size) < 0.6, random.random(size) < 0.4
    extra = np.where(service, np.array(values)[wanted.astype(int)], lacking)
    outcome = 2 * service + (service & wanted) + random.normal(0, 0.5, size)
    return pl.DataFrame({"Service": service.astype(int), "Extra": extra, "Y": outcome})


def wild_without_service(value, size=1):
    """Right where the extra can be had. Over all rows its effect would be near 5."""
    return lambda f: 2 * f["Service"] + (f["Extra"] == value) * (size + 10 * (1 - f["Service"]))


@pytest.mark.parametrize(
    ("values", "lacking", "apart"),
    [(("No", "Yes"), "No", 0), (("No", "Yes"), "No service", 1), (("Basic", "Gold"), "None", 1)],
)
def test_an_add_on_is_judged_among_those_with_the_service(values, lacking, apart, tmp_path):
    rows = add_on(values=values, lacking=lacking)
    study, having = ac.Study(rows, GRAPH), rows["Service"].sum()
    answer = study.audit(wild_without_service(values[1]), on="Y", treatments="Extra")
    [row] = answer.table.drop_nulls("estimate").to_dicts()
    assert (row["level"], row["baseline"], row["n"]) == (values[1], values[0], having)
    assert (row["estimate"], row["model_effect"]) == (pytest.approx(1, abs=0.05), pytest.approx(1))
    assert row["among"] == f"{having:,} of the 6,000 rows (the others lie where Service = 0)"
    assert answer.table["verdict"].to_list().count("unknown") == apart
    assert answer.verdicts == {"Extra": "agrees"}
    assert "overlap" not in [warning.code for warning in answer.warnings]
    assert f"Extra: {row['among']}" in answer.to_summary()
    answer.save(tmp_path / "audit")
    assert str(ac.load(tmp_path / "audit")) == str(answer)

    wrong = study.audit(wild_without_service(values[1], -1), on="Y", treatments="Extra")
    assert wrong.verdicts == {"Extra": "reversed"}
    assert "in the rows where both occur" in wrong.finding


def test_the_rows_are_found_though_the_model_lacks_the_service():
    rows = add_on().with_columns(Proxy=10 * pl.col("Service") + pl.int_range(pl.len()) % 3)
    answer = ac.Study(rows, GRAPH).audit(
        lambda f: (f["Extra"] == "Yes") * (1 + 10 * (f["Proxy"] < 10)), on="Y", treatments="Extra"
    )
    assert answer.table["model_effect"].to_list() == [pytest.approx(1)]


def test_a_threshold_on_a_number_is_such_a_service():
    random = np.random.default_rng(0)
    score = random.integers(100, size=20_000)
    loan = (score >= 40) & (random.random(len(score)) < 0.5)
    outcome = score / 50 + loan + random.normal(0, 0.5, len(score))
    study = ac.Study(
        pl.DataFrame({"Score": score, "Loan": loan, "Y": outcome}), "Score -> Loan -> Y <- Score"
    )
    answer = study.audit(lambda f: f["Loan"] * (1 + 10 * (f["Score"] < 35)), on="Y", treatments="Loan")
    [row] = answer.table.to_dicts()
    assert (row["verdict"], row["n"]) == ("agrees", pytest.approx(12_000, rel=0.05))
    assert "where Score <= " in row["among"]


def test_a_dose_that_needs_the_service_is_judged_between_its_quartiles_there():
    random = np.random.default_rng(0)
    service = random.integers(2, size=2_000)
    dose = service * random.uniform(1, 5, 2_000)
    rows = pl.DataFrame(
        {"Service": service, "Extra": dose, "Y": 3 * service + dose + random.normal(size=2_000)}
    )
    answer = ac.Study(rows, GRAPH, learner=LinearRegression()).audit(
        lambda f: f["Extra"] * (1 + 10 * (1 - f["Service"])), on="Y", treatments="Extra"
    )
    [row] = answer.table.to_dicts()
    assert (row["baseline"], row["level"], row["model_effect"]) == pytest.approx((2, 4, 2), abs=0.15)
    assert (row["verdict"], row["n"]) == ("agrees", service.sum())


def test_a_variable_that_another_wholly_determines_stays_unknown():
    rows = add_on().with_columns(Extra="Service")
    answer = ac.Study(rows, GRAPH).audit(lambda f: f["Extra"], on="Y", treatments="Extra")
    [row] = answer.table.to_dicts()
    assert (row["verdict"], row["estimate"]) == ("unknown", None)
    assert "No kind of row could have had either" in row["reason"]
