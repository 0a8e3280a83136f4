"""Effects and responses of a continuous treatment, against curves known in closed form."""

import doses
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import askcause as ac
from askcause.infer.dose.splines import Spline, heaps
from askcause.infer.intervals import interval

EFFECT, RESPONSE = ac.Effect("T", on="Y"), ac.Response("T", on="Y")


def ask(table, question=EFFECT, *, graph=doses.GRAPH, estimator="auto", **options):
    return ac.Study(table, graph, **options).ask(question, estimator=estimator)


def codes(answer):
    return {warning.code for warning in answer.warnings}


def errors(table, truth):
    """In standard errors."""
    return np.abs(table["estimate"].to_numpy() - truth) / table["std_error"].to_numpy()


@pytest.fixture(scope="module")
def plain():
    return doses.table(doses.linear, 600, seed=0)


@pytest.fixture(scope="module")
def plain_answer(plain):
    return ask(plain)


def test_a_curved_response_is_recovered_under_nonlinear_confounding():
    table = doses.table(doses.curved, 8_000, seed=0)
    answer = ask(table, RESPONSE)
    found, truth = answer.table, doses.truth(doses.curved, answer.table["level"])
    assert ((found["band_low"].to_numpy() < truth) & (truth < found["band_high"].to_numpy())).all()
    assert (found["band_low"] < found["conf_low"]).all()
    assert found["std_error"].max() < 0.15
    assert "cubic spline" in " ".join(answer.method)
    unadjusted = ask(table, ac.Response("T", on="Y", at=found["level"].to_list()), graph="T -> Y")
    assert errors(unadjusted.table, truth).max() > 10


def test_the_correction_rescues_an_outcome_model_that_is_straight():
    from sklearn.linear_model import LinearRegression

    table, question = doses.table(doses.skewed, 8_000, seed=0), ac.Response("T", on="Y", at=[0.4, 1, 3])
    truth = doses.truth(doses.skewed, question.at)
    assert errors(ask(table, question, learner=LinearRegression()).table, truth).max() < 3.5
    plug_in = ask(table, question, learner=LinearRegression(), estimator="pdp")
    assert np.abs(plug_in.table["estimate"].to_numpy() - truth).max() > 0.5
    assert plug_in.table["conf_low"].is_null().all()
    assert "no_interval" in codes(plug_in)


def test_a_straight_response_gets_an_interval_near_a_regressions():
    table = doses.table(doses.linear, 5_000, seed=0)
    answer = ask(table)
    row = answer.table.row(0, named=True)
    step = row["level"] - row["baseline"]
    assert (row["baseline"], row["level"]) == pytest.approx(np.quantile(table["T"], (0.25, 0.75)), abs=0.01)
    assert abs(row["estimate"] - 0.5 * step) < 3 * row["std_error"]
    assert row["std_error"] < 2 * step / np.sqrt(5_000)
    assert not answer.warnings


def test_a_heap_at_zero_gets_a_step_of_its_own():
    answer = ask(doses.table(doses.heaped, 6_000, seed=0), ac.Response("T", on="Y", at=[0, 0.3, 1, 2]))
    assert errors(answer.table, doses.truth(doses.heaped, [0, 0.3, 1, 2])).max() < 3.5
    assert "a step at 0" in " ".join(answer.method)
    assert not answer.warnings


def test_groups_and_ratios_have_curves_of_their_own():
    table, truth = doses.table(doses.uneven, 6_000, seed=0), []
    for c in (0, 1):
        low, high = doses.truth(doses.uneven, [0, 1.2], c)
        truth.append((high - low, high / low))
    by = ask(table, ac.Effect("T", on="Y", level=1.2, baseline=0, by="C")).table
    assert errors(by, [difference for difference, _ in truth]).max() < 3
    ratio = ask(table, ac.Effect("T", on="Y", level=1.2, baseline=0, where={"C": 1}, scale="ratio"))
    assert abs(np.log(ratio.estimate / truth[1][1])) < 3 * ratio.table["std_error"][0]


def test_survey_weights_restore_the_population():
    table = doses.table(doses.linear, 8_000, seed=0).with_row_index()
    drawn = table.filter((pl.col("C") == 0) | (pl.col("index") % 5 == 0)).with_columns(w=1 + 4 * pl.col("C"))
    question, truth = ac.Response("T", on="Y", at=[0]), doses.truth(doses.linear, [0])
    assert errors(ask(drawn, question, weights="w").table, truth) < 3
    assert errors(ask(drawn, question).table, truth) > 3


def test_copies_within_a_cluster_add_no_certainty(plain, plain_answer):
    copied = pl.concat([plain.with_row_index("unit")] * 4)
    error = plain_answer.table["std_error"][0]
    assert ask(copied, cluster="unit").table["std_error"][0] > 0.8 * error


def test_undeclared_copies_do_not_derail_the_estimate(plain, plain_answer):
    low, high = plain_answer.interval
    assert low < ask(plain.with_columns(n=20), counts="n").estimate < high


def test_the_answer_depends_on_neither_order_nor_units(plain, plain_answer):
    changed = plain.reverse().select("Y", "C", "T", "B", "A")
    assert ask(changed).table.equals(plain_answer.table)
    rescaled = ask(plain.with_columns(pl.col("T") * 1e-6 + 1, pl.col("Y") * 1e3 + 1e9))
    assert rescaled.interval == pytest.approx(1e3 * np.array(plain_answer.interval), rel=1e-3)


def test_a_dose_beyond_the_data_has_a_warning_and_no_interval(plain):
    answer = ask(plain, ac.Response("T", on="Y", at=[0, plain["T"].max() - 0.1, 50]))
    assert answer.table["conf_low"].is_null().to_list() == [False, False, True]
    assert codes(answer) == {"overlap", "no_interval"}
    said = " ".join(map(str, answer.warnings))
    assert "do not reach T = 50" in said
    assert "Few rows lie near" in said
    assert "Be careful" in answer.finding


def test_rows_that_never_come_near_a_dose_are_named(plain):
    answer = ask(plain.with_columns(T=pl.col("T") + 8 * pl.col("C")))
    [warning] = answer.warnings
    assert warning.code == "overlap"
    assert "mostly where C = " in warning.message


def test_a_handful_of_rows_get_no_interval(plain):
    answer = ask(plain.head(15))
    assert answer.interval == (None, None)
    assert "no_interval" in codes(answer)


def test_a_rare_event_draws_a_warning(plain):
    assert "few_rows" in codes(ask(plain.with_columns(pl.col("Y") > 4)))


@pytest.mark.parametrize("among", ["treated", "overlap"])
def test_other_populations_are_refused(plain, among):
    with pytest.raises(ac.InputError, match="needs a treatment with a few levels"):
        ask(plain, ac.Effect("T", on="Y", among=among))


@given(st.lists(st.integers(-1000, 1000), min_size=2, max_size=200, unique=True), st.integers(1, 20))
def test_bends_span_the_natural_cubic_splines(values, bends):
    from scipy.interpolate import CubicSpline

    values = np.array(values, dtype=float)
    spline = Spline.over(values, np.ones(len(values)), bends)
    x = np.linspace(spline.knots[0], spline.knots[-1], 2_001)
    wanted = CubicSpline(spline.knots, np.sin(spline.knots), bc_type="natural")(x)
    basis = np.vstack([np.ones(len(x)), spline.line(x), spline.bends(x)]).T
    assert basis @ np.linalg.lstsq(basis, wanted)[0] == pytest.approx(wanted, abs=1e-5)


def test_a_common_count_is_no_heap():
    counts = np.random.default_rng(0).poisson(4, 5_000).astype(float)
    assert not len(heaps(counts, np.ones(5_000)))
    counts[:2_000] = 0
    assert heaps(counts, np.ones(5_000)).tolist() == [0]


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "samples"), [(100_000, 3), (10_000, 8), (1_000, 40)])
def test_intervals_and_bands_cover(rows, samples):
    """Run with -s for each design's share of intervals, of whole bands and of quartile effects that cover."""
    shares = []
    for number, design in enumerate(doses.DESIGNS):
        usual = doses.table(design, 100_000, seed=10**6)["T"]
        at = np.unique(np.quantile(usual, np.arange(1, 20) / 20, method="inverted_cdf")).tolist()
        low, high = np.quantile(usual, (0.25, 0.75), method="inverted_cdf").tolist()
        truth, covered = doses.truth(design, at), []
        effect = truth[at.index(high)] - truth[at.index(low)]
        for sample in range(samples):
            answer = ask(doses.table(design, rows, 1_000 * number + sample), ac.Response("T", on="Y", at=at))
            found, technique = answer.table, answer._result.fitted
            level, baseline = technique.means(technique.sample.groups[0], [(high,), (low,)])
            bounds = interval(level - baseline, 0.95)
            each, band = (
                (found[f"{kind}_low"].to_numpy() <= truth) & (truth <= found[f"{kind}_high"].to_numpy())
                for kind in ("conf", "band")
            )
            covered.append((each.mean(), band.all(), bounds["conf_low"] <= effect <= bounds["conf_high"]))
        shares.append(np.mean(covered, axis=0))
        print(rows, design.__name__, shares[-1].round(3))
    print(rows, "all", np.mean(shares, axis=0).round(3))
    chance = 3 * np.sqrt(0.95 * 0.05 / (samples * len(doses.DESIGNS)))
    assert np.mean(shares, axis=0).min() > 0.95 - chance
    assert 0.92 < np.mean(shares, axis=0)[0] < 0.98
