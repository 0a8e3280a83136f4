"""The one reader of format 1, which release 1.0.0 wrote: it rewrites the members as format 2 has them.

There an array is a tuple, and an object has one key, which says what it is.
"""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl

from askcause.fit.trees import parsed_trees
from askcause.report.schema import ANSWER

_MOMENTS = ("date", "datetime", "time")


def upgraded(members: Mapping[str, bytes]) -> dict[str, bytes]:
    old = {name: _plain(value) for name, value in json.loads(members[ANSWER]).items()}
    tables = {"table": old["table"], **old["details"]}
    frames = {f"{name}.parquet": members[f"table-{number}.parquet"] for name, number in tables.items()}
    facts, title = old["facts"], old["question"]["kind"]
    if title == "drivers":
        facts["standing"] = [_standing(row) for row in pl.read_parquet(frames["table.parquet"]).to_dicts()]
    if title == "audit":
        reasons = pl.read_parquet(frames["table.parquet"])["reason"]
        for variable in facts["variables"]:
            variable["paragraphs"] = _paragraphs(variable, reasons[variable["row"]])
    stored = {
        "question": old["question"],
        "follow_up": None,
        "event": old["event"],
        "graph": old["graph"],
        "plans": old["plans"],
        "frames": list(old["details"]),
        "models": old["fitted"],
    }
    return {ANSWER: json.dumps({**old, "plan": None, "stored": stored}).encode(), **frames}


def _plain(written: Any) -> Any:
    """A value as format 2 spells it."""
    if isinstance(written, list):
        return [_plain(part) for part in written]
    if not isinstance(written, dict):
        return written
    [(tag, content)] = written.items()
    if tag in _MOMENTS:
        return written
    if tag in ("list", "set", "mark", "table", "the_graph"):
        return _plain(content)
    if tag == "map":
        return dict(_plain(content))
    if tag == "question":
        title, arguments = _plain(content)
        if where := arguments.get("where"):
            arguments["where"] = {"map": list(where.items())}
        return {"kind": title, "arguments": arguments}
    if tag == "model":
        return content | ({"trees": parsed_trees(content["trees"])} if content.get("trees") else {})
    return _record(tag, {name: _plain(value) for name, value in content.items()})


def _record(tag: str, fields: dict[str, Any]) -> Any:
    match tag:
        case "edge":
            return [fields[name] for name in ("a", "b", "at_a", "at_b", "stability")]
        case "path":
            return fields["edges"]
        case "stage":
            return [fields["treatment"], fields["covariates"]]
        case "graph" | "mixed_graph":
            return {"selected": [], "discovered": None, **fields}
        case "probability" | "mean":
            return {"kind": tag, **fields}
        case "sum":
            return {"kind": tag, "over": fields["over"], "parts": [fields["body"]]}
        case "product":
            return {"kind": tag, "parts": fields["factors"]}
        case "fraction":
            return {"kind": tag, "parts": [fields["numerator"], fields["denominator"]]}
        case "difference":
            return {"kind": tag, "parts": [fields["left"], fields["right"]]}
        case "warning" | "plan" | "scorer" | "blend" | "part" | "column":
            return fields
    raise ValueError(f"it holds a {tag!r}")


def _standing(row: Mapping[str, Any]) -> str:
    """Format 1 says how a driver stands only by its note and its numbers."""
    if row["estimate"] is None:
        return "no_estimate"
    if not row["note"]:
        return "firm"
    return "no_path" if row["estimate"] == 0 == row["std_error"] else "doubtful"


def _paragraphs(variable: Mapping[str, Any], reason: str) -> list[str]:
    """Format 1 has an audit's reason in one piece, and beside it the edges of its path."""
    if not variable["path"]:
        return [reason]
    path = last = variable["path"][0]
    for edge in variable["path"][1:]:
        # Each edge starts with the variable on which the last one ends.
        shared = max(size for size in range(len(edge)) if last.endswith(f" {edge[:size]}") or not size)
        path, last = path + edge[shared:], edge
    before, found, after = reason.partition(f" {path}. ")
    return [before, path, after] if found else [reason]
