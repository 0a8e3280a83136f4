"""Closure and extension, against a listing of every DAG that fits."""

import itertools
import random

import networkx as nx
import pytest

from askcause.core.errors import InputError
from askcause.graph import Graph
from askcause.graph.model import Edge, Mark
from askcause.graph.orientation import direct, extension


def arrows_of(graph):
    return {(edge.a, edge.b) for edge in graph.edges if edge.symbol == "->"}


def fitting_dags(arrows, lines):
    joined = {frozenset(pair) for pair in arrows + lines}

    def colliders(dag):
        pairs = itertools.permutations(dag, 2)
        return {(a, b, c) for (a, b), (c, d) in pairs if b == d and frozenset((a, c)) not in joined}

    ways = (arrows + list(way) for way in itertools.product(*[(pair, pair[::-1]) for pair in lines]))
    return [
        set(dag)
        for dag in ways
        if colliders(dag) == colliders(arrows) and nx.is_directed_acyclic_graph(nx.DiGraph(dag))
    ]


def test_random_graphs_agree_with_the_listing():
    rng = random.Random(0)
    refused = implied = 0
    for _ in range(400):
        nodes = rng.sample("ABCDEF", rng.choice([4, 5, 6]))
        pairs = [pair for pair in itertools.combinations(nodes, 2) if rng.random() < 0.65]
        lines = [pair for pair in pairs if rng.random() < 0.65][:7]
        arrows = [pair for pair in pairs if pair not in lines]
        edges = [*arrows, *(Edge(a, b, Mark.TAIL, Mark.TAIL) for a, b in lines)]
        dags = fitting_dags(arrows, lines)
        if not dags:
            refused += 1
            with pytest.raises(InputError, match="No DAG fits"):
                Graph.of(edges, nodes=nodes, kind="pdag")
            continue
        graph = Graph.of(edges, nodes=nodes, kind="pdag")
        implied += bool(graph.warnings)
        assert arrows_of(graph) == set.intersection(*dags)
        assert arrows_of(extension(graph)) in dags
        for a in nodes:
            for b in graph.undirected[a]:
                assert arrows_of(direct(graph, a, b)) == set.intersection(*(d for d in dags if (a, b) in d))
    assert min(refused, implied) > 50


@pytest.mark.parametrize(
    "text",
    [
        "C -> A -- B",
        "A -> C -> B; A -- B",
        "C -> B <- D; A -- {B C D}",
        "C -> D -> B; A -- {B C D}",
    ],
    ids=["rule 1", "rule 2", "rule 3", "rule 4"],
)
def test_each_of_meeks_rules(text):
    graph = Graph.parse(text)
    assert "B" in graph.children["A"]
    assert "A -> B:" in graph.warnings[0].message


def test_directing_keeps_stability_and_origin():
    graph = direct(Graph.parse("pdag { discovered=PC; A -- B -- C [stability=0.5] }"), "C", "B")
    assert [(str(edge), edge.stability) for edge in graph.edges] == [("B -> A", 0.5), ("C -> B", 0.5)]
    assert graph.discovered == "PC"


@pytest.mark.parametrize(("a", "b"), [("B", "A"), ("A", "C"), ("A", "missing")])
def test_only_an_open_edge_can_be_directed(a, b):
    with pytest.raises(InputError, match=f"Cannot direct {a} -> {b}"):
        direct(Graph.parse("A -> B; C -- D"), a, b)
