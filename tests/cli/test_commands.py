import json
import os
import signal
import subprocess
import sys
import time

import polars as pl
import pytest
from known import DISCOUNT_EFFECT, DISCOUNT_EFFECT_BY_PROFILE, RENEWAL_BIF, RENEWAL_GRAPH

import askcause as ac
from askcause.cli import main, terminal
from askcause.core import progress

ASK = ["--treatment", "Discount", "--on", "Renewal"]
TABLE = ["customers.csv", "--graph", "customers.txt"]
PLAN = ["plan", "--graph", RENEWAL_GRAPH]
COMMANDS = ["demo", "plan", "effect", "response", "uplift", "mediation", "drivers", "possible-effects"]
COMMANDS += ["predict", "audit", "attribution", "check", "discover", "simulate", "paper", "open"]


@pytest.fixture(scope="module")
def customers():
    return ac.Network(RENEWAL_BIF, latent=["Loyalty"]).sample(20_000)


@pytest.fixture
def run(capsys, customers, tmp_path, monkeypatch):
    """Run a command in a folder that holds a table and its graph: its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    customers.write_csv("customers.csv")
    (tmp_path / "customers.txt").write_text(RENEWAL_GRAPH)
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture
def asked(run):
    def document(*arguments):
        status, out, err = run(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return document


def test_the_help_describes_every_command(run):
    status, out, _ = run("--help")
    assert status == 0
    for command in COMMANDS:
        assert f" {command} " in out
        assert f"askcause {command}" in run(command, "--help")[1]
    assert run("--version")[1].strip() == f"askcause {ac.__version__}"


def test_effect_is_the_librarys_answer_and_covers_the_truth(asked, customers):
    document = asked("effect", *TABLE, *ASK, "--confidence", 0.999, "--adjust", "minimal")
    study = ac.Study(customers, RENEWAL_GRAPH, confidence=0.999)
    [row] = document["rows"]
    assert row["estimate"] == pytest.approx(
        study.ask(ac.Effect("Discount", on="Renewal"), adjust="minimal").estimate
    )
    assert row["conf_low"] < DISCOUNT_EFFECT < row["conf_high"]
    assert document["plan"]["adjustment"] == ["Usage"]


def test_a_network_answers_exactly(asked):
    rows = asked("effect", RENEWAL_BIF, *ASK, "--by", "Profile", "--latent", "Loyalty")["rows"]
    found = {row["group"]["Profile"]: row["estimate"] for row in rows}
    assert found == pytest.approx(DISCOUNT_EFFECT_BY_PROFILE, abs=1e-6)
    [row] = asked("effect", RENEWAL_BIF, *ASK, "--where", "Profile=0", "--level", 0, "--baseline", 1)["rows"]
    assert row["estimate"] == pytest.approx(-DISCOUNT_EFFECT_BY_PROFILE[0], abs=1e-6)


def test_the_other_questions_reach_the_network(asked):
    levels = asked("response", RENEWAL_BIF, *ASK, "--at", "0,1")["rows"]
    assert [row["estimate"] for row in levels] == pytest.approx([0.504206, 0.569305], abs=1e-6)
    joint = asked(
        "response", RENEWAL_BIF, "--treatment", "Discount,Usage", "--on", "Renewal", "--at", "0,1", "1,2"
    )
    assert [row["level"] for row in joint["rows"]] == [[0, 1], [1, 2]]
    [driver] = asked("drivers", RENEWAL_BIF, "--on", "Renewal", "--treatments", "Discount")["rows"]
    assert driver["estimate"] == pytest.approx(DISCOUNT_EFFECT, abs=1e-6)
    parts = asked("mediation", RENEWAL_BIF, "--treatment", "Economy", "--on", "Renewal", "--through", "Usage")
    assert {row["term"]: row["estimate"] for row in parts["rows"]}["direct"] == pytest.approx(0)


@pytest.mark.parametrize(
    "spelling",
    [
        ["--adjust", "Usage,Economy"],
        ["--adjust", "Usage", "Economy"],
        ["--adjust", "Usage", "--adjust", "Economy"],
    ],
)
def test_three_ways_to_list_names(asked, spelling):
    assert asked(*PLAN, *ASK, *spelling)["plan"]["adjustment"] == ["Economy", "Usage"]


def test_a_name_may_hold_a_comma_or_an_equals_sign(asked):
    graph = '"a, b" -> Y; "c=d" -> Y'
    question = asked("plan", "--graph", graph, "--treatment", "a, b", "--on", "Y", "--where", "c=d=1")[
        "question"
    ]
    assert (question["treatment"], question["where"]) == ("a, b", {"c=d": "1"})


def test_plan_gives_reasons_and_alternatives(run, asked):
    out = " ".join(run(*PLAN, *ASK)[1].split())
    assert "Discount -> Visits <- Loyalty -> Renewal" in out
    assert ["Usage"] in asked(*PLAN, *ASK)["plan"]["alternatives"]


def test_plan_takes_mediators_instruments_and_latents(asked):
    ask = ["plan", "--treatment", "T", "--on", "Y", "--graph"]
    assert asked(*ask, "T -> M -> Y; T -> Y", "--through", "M")["plan"]["mediators"] == ["M"]
    assert asked(*ask, "Z -> T -> Y; T <-> Y", "--instrument", "Z")["plan"]["route"] == "instrument"
    assert asked(*ask, "T -> M -> Y; T <- U -> Y", "--latent", "U")["plan"]["route"] == "frontdoor"


def test_an_unanswerable_question_exits_with_3_and_its_remedies(run):
    status, out, err = run("plan", "--graph", "T -> Y; T <-> Y", "--treatment", "T", "--on", "Y", "--json")
    error = json.loads(out)["error"]
    assert (status, error["kind"]) == (3, "not_identifiable")
    assert error["remedies"][0] in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["efect"], "effect"),
        (["effect", "--treatment", "Discount", *TABLE, "--on", "Renewal"], "table first"),
        (["effect", *TABLE, "--on", "Renewal"], "--treatment"),
        (["effect", *TABLE, *ASK, "--nonsense"], "--nonsense"),
        (["effect", *TABLE, *ASK, "--seed", "x"], "--seed"),
        (["effect", *TABLE, *ASK, "--scale", "log"], "odds_ratio"),
        (["effect", "customers.csv", *ASK], "--graph"),
        (["effect", "absent.csv", "--graph", "customers.txt", *ASK], "absent.csv"),
        (["effect", *TABLE, "--treatment", "Discont", "--on", "Renewal"], "'Discount'"),
        (["effect", *TABLE, *ASK, "--where", "Profile"], "--where"),
        (["effect", *TABLE, *ASK, "--where", "Profile=0", "Profile=1"], "twice"),
        (["effect", *TABLE, *ASK, "--adjust", "Usage,Visits"], "Visits"),
        (["effect", *TABLE, *ASK, "--adjust", ""], "Usage"),
        (["effect", *TABLE, *ASK, "--latent", "Usag"], "'Usage'"),
        (["effect", *TABLE, *ASK, "--plot", "picture.doc"], ".png"),
        (["effect", *TABLE, *ASK, "--report", "a.svg", "--plot", "./a.svg"], "Two outputs"),
        (["effect", "absent.csv", "--graph", "customers.txt", *ASK, "--report", "no/r.html"], "no folder"),
        (["effect", RENEWAL_BIF, *ASK, "--weights", "w", "--estimator", "pdp"], "--weights and --estimator"),
        (["check", *TABLE, "--on", "Renewal"], "--treatment"),
        ([*PLAN, *ASK, "--through", "Visits", "--by", "Profile"], "--by"),
        (["simulate", RENEWAL_BIF, "--rows", "0", "--out", "rows.csv"], "rows"),
    ],
)
def test_a_mistake_exits_with_2_and_names_its_cause(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert cause in err
    assert json.loads(run(*arguments, "--json")[1])["error"]["kind"] == "input"


def test_a_message_sends_no_escape_code_to_the_terminal(run):
    assert "\x1b" not in run("effect", "\x1b[2J.csv", *ASK)[2]


@pytest.mark.parametrize("target", ["customers.csv", "./customers.txt"])
@pytest.mark.parametrize("option", ["--report", "--save"])
def test_no_output_replaces_an_input(run, tmp_path, option, target):
    before = (tmp_path / target).read_bytes()
    status, _, err = run("effect", "cust*.csv", "--graph", "customers.txt", *ASK, option, target)
    assert (status, (tmp_path / target).read_bytes()) == (2, before)
    assert "is an input" in err


def test_files_are_written_and_warnings_stay_off_standard_output(run, customers, tmp_path):
    customers.with_columns(Renewal=pl.when(pl.int_range(pl.len()) > 9).then("Renewal")).write_csv(
        "customers.csv"
    )
    status, out, err = run("effect", *TABLE, *ASK, "--report", "r.html", "--plot", "p.PNG")
    assert status == 0
    assert out.startswith("Setting Discount to 1 rather than 0 raises")
    assert "missing_values" in err
    assert "Warning" not in out
    assert "<h3>The warnings in full</h3>" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert (tmp_path / "p.PNG").read_bytes().startswith(b"\x89PNG")


def test_simulate_writes_the_networks_sample(run):
    assert (
        run("simulate", RENEWAL_BIF, "--latent", "Loyalty", "--rows", 50, "--seed", 3, "--out", "s.csv")[0]
        == 0
    )
    assert pl.read_csv("s.csv").rows() == ac.Network(RENEWAL_BIF, latent=["Loyalty"]).sample(50, 3).rows()


@pytest.mark.parametrize(
    ("on_terminal", "delay", "shown"), [(True, 0, True), (True, 60, False), (False, 0, False)]
)
def test_the_bar_shows_only_for_long_work_on_a_terminal(capsys, monkeypatch, on_terminal, delay, shown):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
    monkeypatch.setattr(terminal, "SECONDS_BEFORE_A_BAR", delay)
    seen = ""
    with terminal.progress_bar():
        for _ in progress.tracked(range(500 if shown else 10), "[bold]Fitting"):
            time.sleep(0.02)
            if "[bold]Fitting" in (seen := seen + capsys.readouterr().err):
                break
    assert ("[bold]Fitting" in seen) == shown


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "askcause", *PLAN, *ASK], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_does_not_wait_for_compiled_code():
    script = """
import hashlib, signal
from askcause.cli.terminal import working
signal.signal(signal.SIGINT, signal.default_int_handler)
with working():
    print(flush=True)
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert child.wait(30) == -signal.SIGINT
            assert child.stderr.read() == b""
        finally:
            child.kill()


def test_ctrl_c_while_writing_leaves_no_file(run, tmp_path, monkeypatch):
    def interrupted(figure, path, **options):
        path.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr("askcause.core.figure.StyledFigure.savefig", interrupted)
    assert run(*PLAN, *ASK, "--plot", "plan.png") == (130, "", "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["customers.csv", "customers.txt"]


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (["--report", "report.pdf"], "in .html"),
        (["--save", "report.html"], "--report"),
        (["--level", "One", "year"], "in quotes"),
    ],
)
def test_a_newcomers_mistake_is_named_and_writes_nothing(mistake, advice, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.iterdir())
    assert main(["effect", str(RENEWAL_BIF), "--treatment", "Discount", "--on", "Renewal", *mistake]) == 2
    assert advice in capsys.readouterr().err
    assert set(tmp_path.iterdir()) == before


def test_advice_is_spelled_in_flags(run):
    status, _, err = run(
        "effect", *TABLE, "--treatment", "Discount", "--on", "Usage", "--scale", "odds_ratio"
    )
    assert (status, "Use --scale ratio" in err) == (2, True)
    assert "--method fci" in " ".join(run("discover", "customers.csv", "--resamples", 0)[2].split())
