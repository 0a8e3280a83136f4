from known import RENEWAL_GRAPH

import askcause as ac
from askcause.cli import main


def test_a_plan_prints_what_the_command_prints(capsys):
    asked = ["--treatment", "Discount", "--on", "Renewal", "--alternatives", "0"]
    assert main(["plan", "--graph", RENEWAL_GRAPH, *asked]) == 0
    printed = str(ac.plan(ac.Effect("Discount", on="Renewal"), RENEWAL_GRAPH))
    assert "Visits (kept out): It is a collider" in printed
    assert printed.split() == capsys.readouterr().out.split()
