"""What was read reaches the answer, and what the answer writes harms no input."""

import numpy as np
import polars as pl
import pytest

import askcause as ac
from askcause.cli import main

ORDER = ["low", "medium", "high"]
BANDS = ["<5", "5-9", "10-19"]
GRAPH = "Size -> Dose -> Y; Size -> Y"


@pytest.fixture(scope="module")
def doses():
    """Each step of the dose adds 1, and 1 more for each step of the size."""
    rng = np.random.default_rng(0)
    size = rng.integers(0, 3, 900)
    dose = np.where(rng.random(900) < 0.3, size, rng.integers(0, 3, 900))
    return pl.DataFrame(
        {
            "Size": np.array(BANDS)[size],
            "Dose": pl.Series(np.array(ORDER)[dose], dtype=pl.Enum(ORDER)),
            "Y": dose * (1 + size) + 5 * size + rng.integers(0, 2, 900) / 10,
        }
    )


def test_an_order_sets_the_baseline_and_the_groups_and_is_stored(doses, tmp_path):
    study = ac.Study(doses, GRAPH)
    answer = study.ask(ac.Effect("Dose", on="Y", by="Size"))
    answer.save(tmp_path / "a.askcause")
    for table in (answer.table, ac.load(tmp_path / "a.askcause").table):
        assert set(table["baseline"]) == {"low"}
        assert table["Size"].unique(maintain_order=True).to_list() == BANDS
        assert table["level"].unique(maintain_order=True).to_list() == ORDER[1:]
        truth = [
            ORDER.index(level) * (1 + BANDS.index(size)) for level, size in table["level", "Size"].rows()
        ]
        assert table["estimate"].to_list() == pytest.approx(truth, abs=0.1)
    assert "baseline_guessed" not in [warning.code for warning in answer.warnings]
    assert study.ask(ac.Response("Dose", on="Y")).table["level"].to_list() == ORDER
    unordered = ac.Study(doses.cast({"Dose": pl.String}), GRAPH).ask(ac.Effect("Dose", on="Y"))
    assert set(unordered.table["baseline"]) == {"high"}


@pytest.mark.parametrize(
    ("order", "baseline"),
    [(["Yes", "No"], "No"), (["a", "b", "control"], "control"), (["worse", "no change", "better"], "worse")],
)
def test_no_treatment_is_the_baseline_unless_the_order_is_deliberate(order, baseline):
    frame = pl.DataFrame({"T": pl.Series(order * 20, dtype=pl.Enum(order))}).with_row_index("Y")
    assert set(ac.Study(frame, "T -> Y").ask(ac.Effect("T", on="Y")).table["baseline"]) == {baseline}


def test_a_marked_treatment_and_the_advice_for_another_mark():
    def effect(mark, **options):
        frame = pl.DataFrame({"T": [mark, None] * 40, "Y": [3, 1, 4, 2] * 20})
        return ac.Study(frame, "T -> Y", **options).ask(ac.Effect("T", on="Y")).estimate

    assert effect("x") == effect("Yes", types={"T": "marked"}) == pytest.approx(2, abs=0.05)
    with pytest.raises(ac.InputError, match="'T': 'marked'"):
        effect("Yes")


def test_groups_whose_columns_would_clash():
    cells = [(n, other, t, t * (n + 10 * other)) for n in (0, 1) for other in (0, 1) for t in (0, 1)]
    frame = pl.DataFrame(cells * 30, ["n", "by_n", "T", "Y"], orient="row")
    table = ac.Study(frame, "n -> Y; by_n -> Y; T -> Y").ask(ac.Effect("T", on="Y", by=["n", "by_n"])).table
    assert table["estimate"].to_list() == pytest.approx(
        (table["by_by_n"] + 10 * table["by_n"]).to_list(), abs=0.1
    )


def test_commands_take_an_encoding_and_spare_other_files(saved, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lines = [f"{town},{t},{t * gain},1" for town, gain in [("Plzeň", 1), ("Łódź", 3)] for t in (0, 1)]
    saved("\n".join(["Město,T,Y,^a.*$", *lines * 60]).encode("cp1250"), "in.csv")
    notes = saved("mine", "notes.txt")
    graph = saved("Město -> Y; T -> Y", "g.txt")  # in UTF-8 all the same
    ask = [
        "uplift",
        "in*.csv",
        "--graph",
        str(graph),
        "--treatment",
        "T",
        "--on",
        "Y",
        "--encoding",
        "cp1250",
    ]
    for harmful, message in [
        (["--save", "notes.txt"], "not a stored answer"),
        (["--out", "in2.csv"], "part of"),
    ]:
        assert main([*ask, *harmful, "--json"]) == 2
        assert message in capsys.readouterr().out
    assert notes.read_text() == "mine"
    assert main([*ask, "--save", "kept"]) == 0
    ac.load("kept").save(saved((tmp_path / "kept").read_bytes(), "copy"))  # its own kind, by any name
    assert main(["predict", "kept", "in.csv", "--encoding", "cp1250", "--out", "out.csv"]) == 0
    scored = pl.read_csv("out.csv")
    assert scored.columns == ["Město", "T", "Y", "^a.*$", "uplift"]
    assert dict(zip(scored["Město"], scored["uplift"], strict=True)) == pytest.approx(
        {"Plzeň": 1, "Łódź": 3}, abs=0.2
    )
