"""The command `demo`."""

from importlib.resources import files

import askcause as ac
from askcause.cli.terminal import working


def demo() -> None:
    """See in seconds why the columns that a model sees decide its answer."""
    network = ac.Network(str(files("askcause.examples") / "renewal.bif"), latent=["Loyalty"])
    question = ac.Effect("Discount", on="Renewal")
    with working():
        estimated = ac.Study(network.sample(50_000), network.graph).ask(question)
    print(estimated, network.ask(question).finding, sep="\n\n")
