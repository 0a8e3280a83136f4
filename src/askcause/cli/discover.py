"""The command `discover`."""

from typing import Annotated

import askcause as ac
from askcause.cli import flags
from askcause.cli.flags import METHOD, OUTPUT, QUESTION, TABLE, flag
from askcause.cli.source import files_named
from askcause.cli.terminal import tell, warn, working
from askcause.core.files import check_target
from askcause.core.words import inert


def discover(
    data: Annotated[
        str, flag(QUESTION, "DATA", "A table (CSV, TSV, Parquet, xlsx, gzipped text or a glob).")
    ],
    /,
    *,
    out: Annotated[
        str | None, flag(OUTPUT, "FILE", "The graph file to write (.dot or .txt); by default it is printed.")
    ] = None,
    stages: Annotated[
        str | None,
        flag(QUESTION, "GRAPH", "A file or text such as 'stages { Age Sex; Drug; Cure }', to search within."),
    ] = None,
    tiers: Annotated[
        list[str] | None,
        flag(QUESTION, "A,B", "Groups of columns in time order, earliest first: Age,Sex Drug.", several=True),
    ] = None,
    required: Annotated[
        list[str] | None, flag(QUESTION, "'A -> B'", "Arrows that the graph must have.", several=True)
    ] = None,
    forbidden: Annotated[
        list[str] | None, flag(QUESTION, "'A -> B'", "Arrows that it must not have.", several=True)
    ] = None,
    method: Annotated[
        str, flag(METHOD, "NAME", "miic, pc or ges, which assume that nothing is hidden; or fci.")
    ] = "miic",
    resamples: Annotated[
        int | None, flag(METHOD, "N", "How many random halves to search, for each edge's stability.")
    ] = None,
    seed: flags.Seed = 0,
    columns: Annotated[
        list[str] | None, flag(TABLE, "NAME", "The columns to search; by default all.", several=True)
    ] = None,
    counts: flags.Counts = None,
    types: flags.Types = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
) -> None:
    """Suggest a graph from a table, to edit and pass back as --graph.

    Example: askcause discover customers.csv --stages 'stages { Economy; Usage; Renewal }' --out found.dot
    """
    if out is not None:
        check_target(out, files_named(data, stages), "graph")
    with working():
        graph = ac.discover(
            data,
            method=method,
            stages=stages,
            tiers=tiers and [flags.split(tier) for tier in tiers],
            required=required,
            forbidden=forbidden,
            columns=flags.names(columns, ()),
            counts=counts,
            types=flags.pairs("--types", types),
            sheet=sheet,
            encoding=encoding,
            resamples=resamples,
            seed=seed,
        )
    if out is None:
        print("\n".join(map(inert, str(graph).split("\n"))))
    else:
        graph.save(out)
        tell(f"Wrote {out}. Correct it, then pass it as --graph.")
    warn(graph.warnings)
