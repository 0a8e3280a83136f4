"""Every question with every route, graph and option does what the table in docs/questions.md says."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression

import askcause as ac

REFUSALS = (ac.InputError, ac.NotIdentifiable)
INTERVAL = ["estimate", "std_error", "conf_low", "conf_high", "n"]


def documented():
    """`{row: {question: cell}}`, with the last column under `Not with`."""
    page = (Path(__file__).parents[1] / "docs" / "questions.md").read_text(encoding="utf-8")
    lines = [line for line in page.partition("## What works")[2].splitlines() if line.startswith("| ")]
    header, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    columns = [name.removeprefix("Attribution: ").split(", ") for name in header[1:]]
    return {
        row[0].strip("`"): {
            name: cell for names, cell in zip(columns, row[1:], strict=True) for name in names
        }
        for row in rows
        if not row[0].startswith("**")
    }


TABLE = documented()
QUESTIONS = [name for name in TABLE["adjustment"] if name != "Not with"]
SHARES = ("do", "causal", "asymmetric", "flow")


def simulated(size=500):
    """Each row comes four times, as one cluster. The weights favour rows in which T and Y agree."""
    rng = np.random.default_rng(0)
    w = rng.binomial(1, 0.5, size)
    z = rng.binomial(1, 0.35 + 0.3 * w)
    t = rng.binomial(1, 0.3 + 0.4 * z)
    m = rng.binomial(1, 0.35 + 0.3 * t)
    y = rng.binomial(1, 0.1 + 0.2 * (t + m + z + w))
    rows = pl.DataFrame({"W": w, "Z": z, "T": t, "M": m, "Y": y, "weight": 1 + 2 * (t == y)})
    rows = rows.with_row_index("unit").with_columns(dose=t + rng.integers(0, 8, size) / 8)
    return pl.concat([rows.with_columns(half=rng.binomial(1, 0.3 + 0.4 * z), months=3 - 2 * y)] * 4)


ROWS = simulated()
FULL = "Z -> T -> M -> Y; Z -> Y; T -> Y; W -> Y"


@dataclass(frozen=True)
class Case:
    graph: str
    route: str | None = "adjustment"
    valid: tuple = ("Z",)
    arguments: dict = field(default_factory=dict)
    dose: bool = False


CASES = {
    "adjustment": Case(FULL),
    "no causal path": Case("Z -> T -> M; Z -> Y; W -> Y", "no_effect"),
    "front door": Case("T -> M -> Y; T <-> Y; W -> Y; Z", "frontdoor"),
    "general formula": Case("W -> Z -> T -> M -> Y; W <-> T; W <-> Y; W <-> M", "general"),
    "instrument": Case("Z -> T -> Y; T <-> Y; W -> Y", "instrument", ("W",), {"instrument": "Z"}),
    "not identifiable": Case("Z -> T -> M -> Y; T -> Y; T <-> Y; W -> Y", None),
    "continuous": Case(FULL, dose=True),
    "several at once": Case(FULL, arguments={"treatment": ["T", "M"]}),
    "several in turn": Case(
        "T -> Z -> M -> Y; T -> Y; Z <-> Y; W -> Y", "general", arguments={"treatment": ["T", "M"]}
    ),
    "hidden causes, adjustable": Case("Z -> T -> M -> Y; Z <-> Y; T -> Y; W -> Y"),
    "undirected edges elsewhere": Case("Z -> T -> M -> Y; Z -> Y; T -> Y; W -- Z"),
    "undirected edges that matter": Case("Z -- T; T -> M -> Y; Z -> Y; T -> Y; W -> Y", None),
    "PAG, adjustable": Case("pag { W @-> T; Z @-> T; T -> M -> Y }", valid=("W", "Z")),
}


def ask(question, case, *, data=ROWS, study=None, asked=None, **options):
    case, asked = CASES[case], asked or {}
    study = ac.Study(data.with_columns(T="dose") if case.dose else data, case.graph, **study or {})
    one = {"treatment": "T", "on": "Y", **case.arguments, **asked}
    if question == "audit":
        return study.audit(**{"on": "Y", **asked}, **options)
    if question == "check":
        return study.check(ac.Effect(**one))
    if question in SHARES:
        return study.ask(ac.Attribution(**{"on": "Y", **asked}, kind=question), **options)
    changes = dict.fromkeys(case.arguments.get("treatment", "T"), ac.Shift(plus=0.1) if case.dose else 1)
    arguments = {
        "Drivers": {"on": "Y", **asked},
        "Mediation": {**one, "through": "M"},
        "WhatIf": {"changes": changes, "on": "Y", **asked},
        "Change": {"on": "Y", "between": "half", **asked},
    }.get(question, one)
    return study.ask(getattr(ac, question)(**arguments), **options)


plain = functools.cache(ask)


def numbers(answer, column="estimate"):
    """The column in an order that no option changes; 0 for a null."""
    table = answer.table
    names = [name for name in ("treatment", "variable", "edge", "x", "y") if name in table.columns]
    if column == "estimate" and "bound_low" in table.columns:
        column = "bound_low"  # the estimate itself, where there is one
    column = column if column in table.columns else "p_value"
    return (table.sort(names, maintain_order=True) if names else table)[column].fill_null(0).to_numpy()


def said(answer):
    return " ".join(answer.method)


def plans_of_t(answer):
    plans = answer.plans.values() if hasattr(answer, "plans") else [answer.plan]
    return [plan for plan in plans if "T" in plan.estimand.treatments]


def is_zero(question, case):
    return case == "no causal path" and question not in ("Drivers", "audit", "check", "Change", *SHARES)


def only_counted(question, case):
    """Manski's bounds need no model and no covariate."""
    return question == "Bounds" and CASES[case].route is None


# Each function below passes one option, and asserts its due effect.


def learner(run, usual, question, case):
    answer = run(study={"learner": LinearRegression()})
    if question == "check":
        assert "learner" in said(answer)
    elif is_zero(question, case):
        assert "No model was fitted" in said(answer)
    elif only_counted(question, case):
        assert_frame_equal(answer.table, usual.table)
    else:
        assert "LinearRegression" in said(answer)
        assert (numbers(answer) != numbers(usual)).any()
    return answer


def counts(run, usual, question, case):
    answer = run(data=ROWS.group_by(pl.exclude("unit")).len(), study={"counts": "len"})
    assert_frame_equal(answer.table, usual.table)
    return answer


def weights(run, usual, question, case):
    answer = run(study={"weights": "weight"})
    assert "weights" in said(answer)
    if not is_zero(question, case):
        assert numbers(answer) != pytest.approx(numbers(usual), rel=1e-3, abs=0)
    if question not in ("Uplift", "BestAction", "check", *SHARES[1:]):
        as_counts = numbers(run(study={"counts": "weight"}))
        bound = 0.05 if CASES[case].dose else 0.01
        if question == "Response" and CASES[case].dose:
            # Counts stand for more rows than weights do, so their curve is smoothed less. That moves single
            # points by up to two standard errors of the 500 distinct rows, and leaves their mean alone.
            bound = 0.08
            assert numbers(answer).mean() == pytest.approx(as_counts.mean(), abs=0.01)
        assert numbers(answer) == pytest.approx(as_counts, abs=bound)
    return answer


def cluster(run, usual, question, case):
    answer = run(study={"cluster": "unit"})
    assert "cluster" in said(answer).lower()
    if question == "check":
        assert numbers(answer).sum() > numbers(usual).sum()
    elif question == "BestAction" and CASES[case].dose:  # few rows are near a dose, so the folds matter much
        errors = [
            numbers(run(study={"cluster": "unit", "seed": seed}), "std_error").sum() for seed in range(5)
        ]
        assert np.median(errors) == pytest.approx(2 * numbers(usual, "std_error").sum(), rel=0.3)
    elif question not in SHARES:  # four copies of a row are worth one
        assert numbers(answer, "std_error").sum() == pytest.approx(
            2 * numbers(usual, "std_error").sum(), rel=0.3
        )
    return answer


def confidence(run, usual, question, case):
    answer = run(study={"confidence": 0.8})
    assert json.loads(answer.to_json())["confidence"] == 0.8
    if question == "check":
        assert "20%" in said(answer)
    elif only_counted(question, case):
        assert usual.interval[0] < answer.interval[0] < answer.interval[1] < usual.interval[1]
    else:
        margin = numbers(answer, "conf_high") - numbers(answer)
        assert margin == pytest.approx(1.2816 * numbers(usual, "std_error"), rel=0.1)
    return answer


def seed(run, usual, question, case):
    unmodelled = is_zero(question, case) or only_counted(question, case) or case == "general formula"
    if question == "check" or unmodelled:  # nothing is drawn
        answer = run(study={"seed": 1})
        assert numbers(answer) == pytest.approx(numbers(usual))
        return answer
    answer, other = (run(study={"seed": seed, "learner": LinearRegression()}) for seed in (1, 2))
    assert (numbers(answer) != numbers(other)).any()
    return answer


def types(run, usual, question, case):
    name = "T" if "T" in usual.readings and not CASES[case].dose else "W"
    answer = run(study={"types": {name: "category"}})
    assert "categor" in answer.readings[name]
    assert "categor" not in usual.readings[name]
    return answer


def event(run, usual, question, case):
    answer = run(asked={"event": 0} | ({"value": -1} if question == "BestAction" else {}))
    assert json.loads(answer.to_json())["event"] == 0
    same = question in (*SHARES, "BestAction")
    expected = numbers(usual) if same else (question == "Response") - numbers(usual)
    expected = -numbers(usual, "bound_high") if question == "Bounds" else expected
    expected = expected[::-1] if question == "Uplift" else expected
    assert numbers(answer) == pytest.approx(
        expected, abs=0.1 if question in ("Uplift", "BestAction") else 0.005
    )
    return answer


def time_to(run, usual, question, case):
    """Every row was followed past the horizon, so the risk by then is the plain outcome."""
    answer = run(asked={"on": ac.TimeTo("Y", time="months", horizon=2)})
    assert numbers(answer) == pytest.approx(numbers(usual), abs=0.1 if question == "Uplift" else 0.03)
    return answer


def minimal(run, usual, question, case):
    answer = run(adjust="minimal", asked={"context": "Z"} if question == "Uplift" else {})
    for plan in plans_of_t(answer):  # W closes no path, and only narrows the interval
        assert "W" not in plan.features
    return answer


def named(run, usual, question, case):
    answer = run(adjust=list(CASES[case].valid))
    for plan in plans_of_t(answer):
        unadjusted = plan.route == "no_effect" or only_counted(question, case)
        assert unadjusted or set(plan.covariates) >= set(CASES[case].valid)
        assert "W" not in plan.features or "W" in CASES[case].valid or question == "Uplift"
    return answer


def estimator(name, words):
    def option(run, usual, question, case):
        answer = run(estimator=name)
        if not (question == "Drivers" and case in TABLE['estimator="pdp"']["Not with"]):
            assert ("No model was fitted" if is_zero(question, case) else words) in said(answer)
        return answer

    return option


def model(run, usual, question, case):
    answer = run(model=lambda rows: 0.5 * np.asarray(rows["M"]))
    column = "model_effect" if question == "audit" else "estimate"
    assert numbers(answer, column) != pytest.approx(numbers(usual, column), abs=0.01)
    return answer


def among(run, usual, question, case):
    answer = run(asked={"among": "treated"})
    if CASES[case].arguments == {}:
        assert answer.table["mean_level"][0] == pytest.approx(ROWS.filter(T=1)["Y"].mean())
    else:
        assert answer.table["mean_level"][-1] == pytest.approx(ROWS.filter(T=1, M=1)["Y"].mean())
    return answer


OPTIONS = {
    **{one.__name__: one for one in (learner, counts, weights, cluster, confidence, seed, types, event)},
    "TimeTo": time_to,
    'adjust="minimal"': minimal,
    "adjust=[...]": named,
    'estimator="pdp"': estimator("pdp", "partial dependence"),
    'estimator="single_model"': estimator("single_model", "one model of the outcome"),
    'estimator="two_models"': estimator("two_models", "a model of the outcome at the level"),
    "model": model,
    "among": among,
}


def combinations(with_options):
    """The quick run tries every option on each question, and on each route of Effect. The long run, all."""
    for question in QUESTIONS:
        for case in CASES:
            if TABLE[case][question] in (("-", "no") if with_options else ("-",)):
                continue
            if with_options and (question, case) == (
                "check",
                "general formula",
            ):  # it implies nothing to test
                continue
            quick = case == "adjustment" or (question == "Effect" and not CASES[case].dose)
            quick |= not with_options and not CASES[case].dose and question not in ("causal", "flow")
            marks = [] if quick else [pytest.mark.slow]
            options = [[name] for name in OPTIONS if TABLE[name][question] != "-"] if with_options else [[]]
            yield from (pytest.param(question, case, *option, marks=marks) for option in options)


def test_the_table_has_a_row_for_all_that_is_tried():
    assert list(TABLE) == [*CASES, *OPTIONS]
    assert {name for row in TABLE.values() for name in row["Not with"].split("; ")} <= {"", *CASES}


@pytest.mark.parametrize(("question", "case"), list(combinations(with_options=False)))
def test_each_question_on_each_route_and_graph(question, case, tmp_path):
    if TABLE[case][question] == "no":
        with pytest.raises(REFUSALS):
            ask(question, case)
        return
    answer = plain(question, case)
    if question == "Bounds":
        assert answer.table["estimate"].has_nulls() == (CASES[case].route is None)
    elif question != "check":
        assert answer.table["estimate"].has_nulls() == (TABLE[case][question] == "partly")
    if question in ("Effect", "Response", "Uplift", "Mediation"):
        assert answer.plan.route == CASES[case].route
    assert_well_formed(answer, question)
    answer.save(tmp_path / "stored.askcause")
    loaded = ac.load(tmp_path / "stored.askcause")
    assert_frame_equal(loaded.table, answer.table)
    assert (str(loaded), loaded.to_json()) == (str(answer), answer.to_json())


@pytest.mark.parametrize(("question", "case", "option"), list(combinations(with_options=True)))
def test_each_option_has_its_effect_or_is_refused(question, case, option):
    run = functools.partial(ask, question, case)
    attempt = functools.partial(OPTIONS[option], run, plain(question, case), question, case)
    ruled_out = case in TABLE[option]["Not with"].split("; ") and question not in ("check", "Change")
    ruled_out &= not only_counted(question, case)
    if TABLE[option][question] == "no" or (ruled_out and question not in ("Drivers", "audit")):
        with pytest.raises(REFUSALS):
            attempt()
        return
    answer = attempt()
    assert_well_formed(answer, question)
    if ruled_out:
        assert answer.table.filter(treatment="T")["estimate"].is_null().all()


def assert_well_formed(answer, question):
    table, document = answer.table, json.loads(answer.to_json(), parse_constant=pytest.fail)
    assert answer.finding.split()[0] in str(answer)
    assert not any(column.is_nan().any() for column in table if column.dtype.is_float())
    assert document["format"] == 1
    assert document["question"]["kind"] == answer.question.title
    assert len(document["rows"]) == table.height
    assert document["warnings"] == [{"code": one.code, "message": one.message} for one in answer.warnings]
    for plan in filter(None, [document["plan"], *document["plans"].values()]):
        assert {"route", "adjustment", "formula", "reasons"} <= plan.keys()
    if question in ("check", *SHARES):
        return
    if question in ("WhatIf", "Change", "Bounds"):
        assert set(INTERVAL[:4]) <= set(table.columns)
        return
    key = {"Mediation": ["term"], "Uplift": ["fifth"], "PossibleEffects": ["assuming"]}.get(question, [])
    own = {
        "Effect": ["mean_level", "mean_baseline"],
        "Drivers": ["note"],
        "audit": ["shap", "importance", "model_effect", "verdict", "reason"],
    }.get(question, [])
    columns = ["treatment", "level", "baseline", *key, *INTERVAL, *own]
    assert table.columns[: len(columns)] == columns
    assert all({"group", *columns} <= row.keys() for row in document["rows"])
    for row in table.filter(pl.col("estimate").is_null()).to_dicts():
        assert row.get("note") or row.get("reason")
