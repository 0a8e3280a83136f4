"""From a draft to a graph that makes sense, or to a refusal that shows what does not."""

import graphlib
import itertools
from dataclasses import replace

from askcause.core.notices import Notice
from askcause.core.words import folded, listed, suggestion
from askcause.graph.draft import Draft, canonical, in_order, refusal
from askcause.graph.model import Edge, GraphKind, Mark, MixedGraph
from askcause.graph.orientation import closed
from askcause.graph.stages import edges_of


def checked(draft: Draft) -> MixedGraph:
    if not draft.nodes:
        raise refusal("The graph is empty. Write its edges, as in: Usage -> Discount -> Renewal")
    for name in sorted(draft.latent - draft.nodes):
        raise refusal(f"The latent {name!r} is not in the graph.{suggestion(name, sorted(draft.nodes))}")
    if draft.in_stages:
        return _staged(draft)
    graph = MixedGraph(
        nodes=tuple(sorted(draft.nodes)),
        edges=tuple(sorted(draft.edges, key=in_order)),
        latent=frozenset(draft.latent),
        kind=_kind(draft),
        warnings=(*draft.warnings, *_cautions(draft)),
    )
    _check_marks(graph, draft)
    _check_acyclic(graph, draft)
    _check_pairs(graph, draft)
    if graph.kind == "pag":
        _check_ancestral(graph, draft)
    return _closed_with_notice(graph) if graph.kind == "pdag" else graph


def _staged(draft: Draft) -> MixedGraph:
    """Stages can make no cycle, so their many edges need no check."""
    return MixedGraph(
        nodes=tuple(sorted(draft.nodes)),
        edges=edges_of(draft.stages, draft.randomised),
        latent=frozenset(draft.latent),
        warnings=(*draft.warnings, *_cautions(draft)),
        stages=tuple(map(tuple, draft.stages)),
        randomised=frozenset(draft.randomised),
    )


def _kind(draft: Draft) -> GraphKind:
    if draft.kind in ("pdag", "pag"):
        return draft.kind
    symbols = {edge.symbol for edge in draft.edges}
    if draft.kind is None and any("o" in symbol for symbol in symbols):
        return "pag"
    return "pdag" if "--" in symbols else "dag"


def _check_marks(graph: MixedGraph, draft: Draft) -> None:
    for edge, line in draft.edges.items():
        if graph.kind == "pag" and edge.symbol in ("--", "-o"):
            raise refusal(
                f"In a PAG, {edge} says that the rows were selected, and no effect can be had from such a "
                "graph. If you mean that the direction is unknown, write o-o.",
                line,
            )
        if graph.kind != "pag" and "o" in edge.symbol:
            raise refusal(f"{edge} has a circle, which only a PAG may have. Write pag {{ ... }}.", line)
        if graph.kind == "pdag" and edge.symbol == "<->":
            raise refusal(f"{edge} is a hidden common cause, {_NOTHING_HIDDEN}", line)
    if graph.latent and graph.kind == "pdag":
        raise refusal(f"The graph marks {listed(sorted(graph.latent))} as latent, {_NOTHING_HIDDEN}")
    if graph.latent and graph.kind == "pag":
        raise refusal(
            f"The graph marks {listed(sorted(graph.latent))} as latent, but a PAG holds recorded variables "
            "only: its marks allow for hidden ones. Leave them out, or direct every edge and make it a dag."
        )


_NOTHING_HIDDEN = (
    "but a partly directed graph (a pdag, or one with -- edges) assumes that nothing is hidden. "
    "Direct every -- edge and make it a dag, or give a PAG, whose marks o-> and o-o allow for hidden causes."
)


def _check_acyclic(graph: MixedGraph, draft: Draft) -> None:
    try:
        graphlib.TopologicalSorter(graph.parents).prepare()
    except graphlib.CycleError as error:
        cycle: list[str] = error.args[1]
        lines = sorted({line for a, b in itertools.pairwise(cycle) if (line := draft.edges[Edge(a, b)])})
        where = f" (line{'s' if len(lines) > 1 else ''} {listed(lines)})" if lines else ""
        shown = cycle if len(cycle) <= 20 else [*cycle[:10], "...", *cycle[-3:]]
        raise refusal(
            f"The graph has a cycle: {' -> '.join(shown)}{where}. A variable cannot be among its own causes. "
            "Remove an arrow, write -- where the direction is unknown, or split a variable in two by time."
        ) from None


def _check_pairs(graph: MixedGraph, draft: Draft) -> None:
    """Only a dag may join a pair twice, by `->` and `<->`."""
    first: dict[frozenset[str], Edge] = {}
    for edge, line in draft.edges.items():
        other = first.setdefault(frozenset((edge.a, edge.b)), edge)
        if other != edge and graph.kind != "dag":
            raise refusal(f"{edge} contradicts {other}. Keep one of the two.", line)


def _check_ancestral(graph: MixedGraph, draft: Draft) -> None:
    for node in graph.nodes:
        heads = [
            edge for edge in graph.edges_at[node] if edge.at_a is Mark.ARROW and edge.at_b is not Mark.TAIL
        ]
        caused = graph.descendants([node]) if heads else frozenset()
        for edge in (edge for edge in heads if edge.b in caused):
            raise refusal(
                f"In a PAG, {edge.flipped()} says that {node} does not cause {edge.b}, yet arrows lead from "
                f"{node} to {edge.b}. Change one of these edges.",
                draft.edges[canonical(edge)],
            )


def _closed_with_notice(graph: MixedGraph) -> MixedGraph:
    result = closed(graph)
    implied = sorted(set(result.edges) - set(graph.edges), key=in_order)
    if not implied:
        return result
    message = (
        f"The graph's arrows also imply {listed(implied)}: the reverse would make a cycle, or a collider "
        "that the graph does not show. If you believe the reverse, draw it."
    )
    return replace(result, warnings=(*result.warnings, Notice("implied_arrows", message)))


def _cautions(draft: Draft) -> list[Notice]:
    notices = []
    spellings: dict[str, str] = {}
    for name in sorted(draft.nodes):
        if (other := spellings.setdefault(folded(name), name)) != name:
            message = f"The graph has {other!r} and {name!r}. If they are one variable, use one spelling."
            notices.append(Notice("similar_names", message))
    if draft.selected:
        message = (
            f"The graph marks {listed(sorted(draft.selected))} as selected. Answers are about rows like the "
            "table's, and selection may bias any whose plan does not say that it allows for it."
        )
        notices.append(Notice("selected", message))
    if draft.discovered:
        message = (
            f"The graph was discovered from data ({draft.discovered}) and may be wrong. "
            "Intervals leave out doubt about the graph."
        )
        notices.append(Notice("discovered_graph", message))
    return notices
