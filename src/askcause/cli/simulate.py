"""The command `simulate`."""

from typing import Annotated

from cyclopts import Parameter

from askcause.cli import flags
from askcause.cli.flags import OUTPUT, QUESTION, flag
from askcause.cli.output import check_targets
from askcause.cli.source import files_named, read_network
from askcause.cli.terminal import tell, working
from askcause.core.words import counted
from askcause.data.writing import table_format, write_table


def simulate(
    network: Annotated[str, Parameter(group=QUESTION, help="A network file, such as BIF.")],
    /,
    *,
    rows: Annotated[int, flag(QUESTION, "N", "How many rows to draw.")],
    out: Annotated[str, flag(OUTPUT, "FILE", "The table to write, as .csv, .tsv or .parquet.")],
    latent: flags.Latent = None,
    encoding: flags.Encoding = None,
    seed: flags.Seed = 0,
) -> None:
    """Draw a table from a network, whose true effects are known.

    Example: askcause simulate renewal.bif --latent Loyalty --rows 10000 --out customers.csv
    """
    check_targets([out], files_named(network))
    table_format(out)
    with working():
        table = read_network(network, latent, encoding).sample(rows, seed)
    write_table(table, out)
    tell(f"Wrote {counted(rows, 'row')} to {out}")
