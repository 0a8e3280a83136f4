"""Small binary networks and formulas, both computed by brute force."""

import itertools
from dataclasses import dataclass

import numpy as np

from askcause.graph import Graph
from askcause.identify.formula import Fraction, P, Product, Sum


@dataclass
class Joint:
    """A distribution with one axis for each name. Every array made from it keeps all the axes."""

    names: list
    table: np.ndarray

    @classmethod
    def of_case(cls, case):
        return cls(case["nodes"], np.reshape(case["observed"], [2] * len(case["nodes"])))

    def total(self, array, over):
        axes = tuple(self.names.index(name) for name in over)
        return np.broadcast_to(array, self.table.shape).sum(axis=axes, keepdims=True)

    def p(self, of, given=()):
        both = self.total(self.table, set(self.names) - {*of, *given})
        return both / both.sum(axis=tuple(self.names.index(name) for name in of), keepdims=True)

    def value(self, formula):
        match formula:
            case P(of, given):
                return self.p(of, given)
            case Sum(over, body):
                return self.total(self.value(body), over)
            case Product(factors):
                return np.prod(np.broadcast_arrays(*map(self.value, factors)), axis=0)
            case Fraction(numerator, denominator):
                return self.value(numerator) / self.value(denominator)

    def at(self, array, **values):
        for name, value in values.items():
            array = np.broadcast_to(array, self.table.shape).take([value], axis=self.names.index(name))
        return array


class Model:
    """Random probabilities on a DAG, whose latents are among its nodes."""

    def __init__(self, graph, rng):
        self.graph, self.names = graph, list(graph.nodes)
        self.factors = {}
        for name in self.names:
            ones = rng.uniform(0.05, 0.95, [1 + (other in graph.parents[name]) for other in self.names])
            self.factors[name] = np.concatenate([1 - ones, ones], axis=self.names.index(name))
        self.joint = self.setting([])

    def setting(self, treatments):
        """The distribution when the treatments are set by fair coins."""
        table = np.ones([2] * len(self.names))
        for name, factor in self.factors.items():
            table = table * (0.5 if name in treatments else factor)
        return Joint(self.names, table)

    def answer(self, question):
        return self.setting(question.treatments).p([question.on], question.treatments + question.given)


def random_graph(rng, observed, latent=0, density=0.4):
    names = list(rng.permutation(list("ABCDEFGHIJ"[:observed])).tolist())
    edges = [pair for pair in itertools.combinations(names, 2) if rng.random() < density]
    hidden = [f"L{number}" for number in range(latent)]
    for name in hidden:
        first, second = sorted(rng.choice(observed, 2, replace=False))
        edges += [(name, names[first]), (name, names[second])]
        if first and rng.random() < 0.2:
            edges.append((names[rng.integers(first)], name))
    return Graph.of(edges, nodes=names, latent=hidden), names
