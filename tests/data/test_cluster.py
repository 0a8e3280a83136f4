"""A real Dask cluster: two worker processes on the loopback address."""

import json
import os
import signal
import time

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from designs import confounded_by, mixed
from distributed import Client, LocalCluster
from simulated import CONFOUNDED, curved, effect, only, strata

import askcause as ac
from askcause.cli import main
from askcause.data.table import Table


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


def in_dask(table):
    return dd.from_pandas(pd.DataFrame(table.to_dict(as_series=False)), npartitions=4)


@pytest.mark.parametrize("table", [strata(), curved(1_000)], ids=["discrete", "continuous"])
def test_the_workers_give_the_same_answer_and_no_row_reaches_the_client(client, table, monkeypatch):
    expected = only(effect(table))
    monkeypatch.setattr(Table, "_tally", lambda *_: pytest.fail("the client counted"))
    answer = effect(in_dask(table))
    assert only(answer) == pytest.approx(expected)
    assert answer._result.fitted is None


@pytest.mark.parametrize(
    ("question", "options"),
    [
        (ac.Effect("t", on="y"), {}),
        (ac.Effect("t", on="y"), {"fit_rows": 10_000}),
        (ac.Drivers("y", treatments=["t", "x0", "mark0", "kind0"]), {}),
    ],
    ids=["folds", "scoring", "plans"],
)
def test_both_workers_share_the_fitting_and_give_one_machines_answer(client, question, options):
    drawn = mixed(30_000, 0)
    graph = confounded_by(drawn.confounders)
    expected = ac.Study(drawn.table, graph, **options).ask(question).table
    for module in ("askcause.questions.drivers", "lightgbm", "scipy.stats"):  # no part of the work
        client.run(exec, f"import {module}")
    before = client.run(time.process_time)
    found = ac.Study(in_dask(drawn.table), graph, **options).ask(question).table
    work = np.array([after - before[worker] for worker, after in client.run(time.process_time).items()])
    assert work.min() >= 0.3 * work.sum()
    for column in ("estimate", "std_error"):
        assert found[column].to_numpy() == pytest.approx(expected[column].to_numpy(), rel=1e-9)


def test_rows_are_scored_on_the_workers_in_their_order(client, monkeypatch):
    question = ac.Uplift("T", on="Y")
    expected = ac.Study(strata(), CONFOUNDED).ask(question).predict()
    monkeypatch.setattr(Table, "_cells", lambda *_: pytest.fail("the client read rows"))
    assert ac.Study(in_dask(strata()), CONFOUNDED).ask(question).predict() == pytest.approx(expected)


def test_a_refusal_comes_back_as_it_is(client):
    with pytest.raises(ac.InputError, match=r"^T has no value 7"):
        effect(in_dask(strata()), level=7)


@pytest.mark.parametrize("name", ["table.parquet", "table.csv"])
def test_the_command_line_takes_a_scheduler(client, name, tmp_path, capsys):
    path = tmp_path / name
    strata().write_parquet(path) if name.endswith("parquet") else strata().write_csv(path)
    question = ["--graph", CONFOUNDED, "--treatment", "T", "--on", "Y", "--json"]
    assert main(["effect", str(path), *question, "--scheduler", client.scheduler.address]) == 0
    [row] = json.loads(capsys.readouterr().out)["rows"]
    assert row["estimate"] == pytest.approx(effect(strata()).estimate)


def test_a_worker_killed_while_reading_changes_nothing(client, tmp_path):
    mark = str(tmp_path / "killed")

    def die_once(part):
        try:
            os.mkdir(mark)  # noqa: PTH102
        except FileExistsError:
            time.sleep(0.1)
            return part
        return os.kill(os.getpid(), signal.SIGKILL)

    frame = in_dask(strata())
    answer = effect(frame.map_partitions(die_once, meta=frame._meta))
    assert (tmp_path / "killed").exists()
    assert only(answer) == pytest.approx(only(effect(strata())))


def test_a_worker_killed_in_mid_fit_changes_nothing(client, tmp_path):
    mark, table = tmp_path / "killed", curved(6_000)

    def die_in_the_next_fit():
        from askcause.fit import linear

        def solved(*given):
            try:
                mark.mkdir()
            except FileExistsError:
                return usual(*given)
            return os.kill(os.getpid(), signal.SIGKILL)

        usual, linear._gram = linear._gram, solved

    client.wait_for_workers(2)
    client.run(die_in_the_next_fit)
    answer = effect(in_dask(table))
    assert mark.exists()
    assert only(answer) == pytest.approx(only(effect(table)))
