import pytest
from known import RENEWAL_GRAPH

from askcause import Effect, plan
from askcause.core.notices import Notice
from askcause.graph import Graph
from askcause.questions.base import answer_for
from askcause.questions.effect.question import EffectResult
from askcause.report.result import tabulate

ROW = {
    "estimate": 0.065,
    "std_error": 0.012,
    "conf_low": 0.041,
    "conf_high": 0.089,
    "n": 6500,
    "mean_level": 0.569,
    "mean_baseline": 0.504,
}


def _answer(*rows, question=None, graph=RENEWAL_GRAPH, event=1, **fields):
    """An answer with made-up numbers. Each of `rows` overrides some of `ROW`."""
    question = question or Effect("Discount", on="Renewal")
    graph = Graph.parse(graph) if isinstance(graph, str) else graph
    head = {"treatment": ", ".join(question.treatments), "level": 1, "baseline": 0}
    table = [head | {k: v for k, v in row.items() if k not in ROW} | ROW | row for row in rows or [{}]]
    plans = {"": plan(question, graph)}
    return answer_for(
        EffectResult(
            question=question, graph=graph, table=tabulate(table), plans=plans, event=event, **fields
        )
    )


@pytest.fixture
def answer():
    return _answer


@pytest.fixture
def odd_answer():
    """Every name and value is one that a page, a terminal or a plot could take for a command."""
    treatment, outcome, group = "<script>document.title='ran'</script>", "$x^$ [bold]", "</svg>{{7*7}}"
    graph = Graph.of([(treatment, outcome), (group, treatment), (group, outcome), ("価格", outcome)])
    return _answer(
        {group: "$\\frac$ \x1b[31m<img src=x>", "level": "<b>$a$</b>"},
        question=Effect(treatment, on=outcome, by=group),
        graph=graph,
        warnings=(Notice("overlap", "\x1b]0;title\x07 <i>warned</i>"),),
        readings={treatment: "<u>text</u>"},
    )
