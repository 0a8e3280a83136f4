"""The causal graph: its types, its files, and what can be read off it."""

from askcause.graph.public import Graph, as_graph

__all__ = ["Graph", "as_graph"]
