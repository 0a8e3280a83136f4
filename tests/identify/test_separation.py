"""Separation and projection, against networkx."""

import itertools

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from identify.truth import random_graph

from askcause.graph import Graph
from askcause.graph.projection import project
from askcause.graph.separation import colliders_on, directed_path, minimal_separator, open_path


def setting(seed):
    rng = np.random.default_rng(seed)
    graph, names = random_graph(rng, 8, latent=2, density=0.3)
    other = nx.DiGraph([(edge.a, edge.b) for edge in graph.edges])
    other.add_nodes_from(graph.nodes)
    x, y, *rest = rng.permutation(names).tolist()
    return graph, other, x, y, set(rest[: rng.integers(4)])


@given(st.integers(0, 10**6))
def test_an_open_path_exists_just_when_networkx_finds_a_connection(seed):
    graph, other, x, y, held = setting(seed)
    path = open_path(graph, [x], [y], held)
    assert (path is None) == nx.is_d_separator(other, {x}, {y}, held)
    if path:
        colliders = set(colliders_on(path))
        assert (path.nodes[0], path.nodes[-1], len(set(path.nodes))) == (x, y, len(path.nodes))
        assert colliders <= graph.ancestors(held)
        assert held.isdisjoint(set(path.nodes) - colliders)


@given(st.integers(0, 10**6))
def test_a_minimal_separator_is_found_whenever_there_is_one(seed):
    graph, other, x, y, held = setting(seed)
    limits = {"included": held, "restricted": set(graph.observed) - {x, y}}
    found = minimal_separator(graph, [x], [y], required=held)
    if found is None:
        assert nx.find_minimal_d_separator(other, x, y, **limits) is None
    else:
        assert nx.is_minimal_d_separator(other, x, y, set(found), **limits)


def test_a_directed_path_is_the_shortest_and_can_avoid_variables():
    graph = Graph.parse("A -> B -> D; A -> C -> E -> D; A <-> D")
    assert str(directed_path(graph, ["A"], ["D"])) == "A -> B -> D"
    assert str(directed_path(graph, ["A"], ["D"], avoiding=["B"])) == "A -> C -> E -> D"
    assert directed_path(graph, ["D"], ["A"]) is None


def test_a_projection_sees_through_hidden_variables_but_not_through_hidden_colliders():
    seen = project(Graph.parse("A -> h -> B; h -> i -> C; i <-> D; D -> j <- E"), "ABCDE")
    assert {name: set(found) for name, found in seen.parents.items() if found} == {"B": {"A"}, "C": {"A"}}
    tied = {(a, b) for a, b in itertools.combinations("ABCDE", 2) if b in seen.spouses[a]}
    assert tied == {("B", "C"), ("C", "D")}
