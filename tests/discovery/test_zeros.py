import numpy as np
import polars as pl
import pytest
from simulated import codes, message

import askcause as ac

NO_PATH = "T <- X -> Y; X -> M -> Y"


def table(effect, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.binomial(1, 0.5, 1_500)
    t, m = rng.binomial(1, 0.2 + 0.6 * x, (2, 1_500))
    return pl.DataFrame({"X": x, "T": t, "M": m, "Y": rng.binomial(1, 0.1 + 0.3 * x + 0.1 * m + effect * t)})


@pytest.mark.parametrize(
    "question",
    [
        ac.Effect("T", on="Y"),
        ac.Response("T", on="Y"),
        ac.Uplift("T", on="Y"),
        ac.Mediation("T", on="Y", through="M"),
        ac.Drivers(on="Y"),
    ],
    ids=lambda question: question.title,
)
def test_a_zero_that_the_table_disputes_draws_a_warning(question):
    answer = ac.Study(table(0.2), NO_PATH).ask(question)
    assert "no arrow from T to Y" in message(answer, "graph_contradicted")
    assert "table contradicts the graph" in " ".join(str(answer).partition("\n\n")[0].split())


def test_a_true_zero_draws_none_though_the_two_go_together():
    answers = [ac.Study(table(0, seed), NO_PATH).ask(ac.Effect("T", on="Y")) for seed in range(40)]
    assert sum("graph_contradicted" in codes(answer) for answer in answers) <= 2
    assert np.corrcoef(table(0)["T"], table(0)["Y"])[0, 1] > 0.15


def test_a_shared_hidden_cause_leaves_nothing_to_test():
    assert not ac.Study(table(0.2), f"{NO_PATH}; T <-> Y").ask(ac.Effect("T", on="Y")).warnings


def test_a_direct_effect_of_zero_is_tested_too():
    answer = ac.Study(table(0.2), f"{NO_PATH}; T -> M").ask(ac.Mediation("T", on="Y", through="M"))
    assert "graph_contradicted" in codes(answer)


def test_a_discovered_graph_s_zero_is_not_called_certain():
    graph = ac.Graph.of([("X", "T"), ("X", "Y")], discovered="miic")
    said = " ".join(str(ac.Study(table(0), graph).ask(ac.Effect("T", on="Y"))).split())
    assert "found by a search" in said
    assert "whatever the table shows" not in said
