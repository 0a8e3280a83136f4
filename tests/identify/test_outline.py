from known import RENEWAL_GRAPH

import askcause as ac
from askcause.cli import main


def test_a_plan_prints_what_the_command_prints(capsys):
    asked = ["--treatment", "Discount", "--on", "Renewal", "--alternatives", "0"]
    assert main(["plan", "--graph", RENEWAL_GRAPH, *asked]) == 0
    printed = str(ac.plan(ac.Effect("Discount", on="Renewal"), RENEWAL_GRAPH))
    assert "Visits (kept out): It is a collider" in printed
    assert printed.split() == capsys.readouterr().out.split()


def test_a_printed_plan_is_wrapped_and_cannot_steer_the_terminal():
    name = "Age\x1b[2J"
    graph = ac.Graph.of([(name, "T"), (name, "Y"), ("T", "Y")])
    text = str(ac.plan(ac.Effect("T", on="Y"), graph))
    assert "\x1b" not in text
    assert "Age\\x1b[2J" in text
    assert max(map(len, text.splitlines())) <= 100
