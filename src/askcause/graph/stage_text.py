"""The text `stages { Age Region; Offer [randomised] Call; Churn }`, read and written."""

import itertools
from collections.abc import Collection
from typing import Any

from askcause.graph.attributes import read_attributes
from askcause.graph.draft import RANDOMISED, Draft, refusal
from askcause.graph.model import MixedGraph
from askcause.graph.stages import add_stage, check_stages
from askcause.graph.syntax import QUOTE_NAMES, quoted, unquoted


def read_stages(header: Any, body: Any) -> Draft:
    """`;` ends a stage. In a text with none, each line is a stage."""
    draft = Draft(in_stages=True)
    items = body.children
    by_line = not any(item == ";" for item in items[:-1])
    stage: list[Any] = []
    for before, item in itertools.pairwise([None, *items]):
        if item == ";":
            _end_stage(draft, stage, item.line)
        elif item != ",":
            token = _variable(draft, item)
            if stage and token.line > stage[-1].end_line:
                if by_line:
                    _end_stage(draft, stage, token.line)
                elif before != "," and token.column <= stage[0].column:
                    _warn_of_line_break(draft, token)
            stage.append(token)
    if stage:
        _end_stage(draft, stage, None)
    check_stages(draft, header.line)
    return draft


def stages_text(graph: MixedGraph, selected: Collection[str]) -> str:
    marked = {"randomised": graph.randomised, "latent": graph.latent, "selected": selected}

    def entry(name: str) -> str:
        marks = ", ".join(mark for mark, names in marked.items() if name in names)
        return quoted(name) + f" [{marks}]" * bool(marks)

    return "\n".join(["stages {", *(f"  {' '.join(map(entry, stage))};" for stage in graph.stages), "}"])


def _end_stage(draft: Draft, tokens: list[Any], line: int | None) -> None:
    add_stage(draft, [(unquoted(token), token.line) for token in tokens], line)
    tokens.clear()


def _variable(draft: Draft, statement: Any) -> Any:
    """The token of a statement's one name. Its marks go into the draft."""
    first, *rest = statement.children
    is_name = statement.data == "chain" and first.data == "variable" and len(first.children) == 1
    if not is_name or any(isinstance(part, str) for part in rest):
        tokens = list(statement.scan_values(lambda _: True))
        raise refusal(
            f"Stage {len(draft.stages) + 1} holds more than names, at {' '.join(tokens)[:60]!r}. Stages "
            f"have no edges or groups: write names, with ; between earlier and later. {QUOTE_NAMES}",
            tokens[0].line,
        )
    [token] = first.children
    for mark, value in (read_attributes(rest, RANDOMISED) or {}).items():
        draft.describe(unquoted(token), mark, value, token.line)
    return token


def _warn_of_line_break(draft: Draft, token: Any) -> None:
    draft.warn_once(
        "stage_spans_lines",
        f"Graph, line {token.line}: no ; stands before {unquoted(token)}, so this line was read as more of "
        f"stage {len(draft.stages) + 1}. If it comes later, add one. If not, end the line above in a comma.",
    )
