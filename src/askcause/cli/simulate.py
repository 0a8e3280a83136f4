"""The command `simulate`."""

from typing import Annotated

from cyclopts import Parameter

from askcause.cli import flags
from askcause.cli.flags import OUTPUT, QUESTION, flag
from askcause.cli.output import check_targets
from askcause.cli.source import files_named, read_network
from askcause.cli.terminal import tell, working
from askcause.core.errors import InputError
from askcause.core.words import counted
from askcause.data.writing import table_format, write_table
from askcause.examples.subscribers import STAGES, subscribers, true_effects


def simulate(
    network: Annotated[
        str,
        Parameter(
            group=QUESTION, help="subscribers, for the tutorial's table; or a network file, such as BIF."
        ),
    ],
    /,
    *,
    rows: Annotated[int, flag(QUESTION, "N", "How many rows to draw.")],
    out: Annotated[str, flag(OUTPUT, "FILE", "The table to write, as .csv, .tsv or .parquet.")],
    latent: flags.Latent = None,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
) -> None:
    """Draw a table whose true effects are known.

    Example: askcause simulate subscribers --rows 20000 --out subscribers.csv
    """
    built_in = network == "subscribers"
    if built_in and (latent or encoding):
        raise InputError("--latent and --encoding are for a network file. Leave them out for subscribers.")
    check_targets([out], files_named(network))
    table_format(out)
    with working():
        table = (
            subscribers(rows, seed)
            if built_in
            else read_network(network, latent, encoding).sample(rows, seed)
        )
    write_table(table, out)
    tell(f"Wrote {counted(rows, 'row')} to {out}")
    if built_in:
        tell(f"Its graph: {STAGES}\nThe true effects on Churned, in percentage points:")
        for (name, level, baseline), effect in true_effects().items():
            tell(f"  {name}, {level} rather than {baseline}: {100 * effect:+.1f}")
