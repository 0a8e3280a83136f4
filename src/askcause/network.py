"""A causal Bayesian network with its probabilities: exact answers, and rows to practise on."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from askcause.answers import Answer, answer_for
from askcause.core.files import PathLike
from askcause.core.values import names_in
from askcause.core.words import counted, listed
from askcause.exact.answering import exact_result
from askcause.exact.known import KnownNetwork, check_names
from askcause.exact.sampling import sample
from askcause.graph import Graph
from askcause.graph.network_file import BayesNetwork, read_network
from askcause.questions import Question


class Network:
    """A network whose edges are read as causes.

    Args:
        path: A network file, such as BIF. States that all read as numbers become numbers.
        latent: Variables to leave out of samples, and to mark as latent in `graph`.
    """

    def __init__(self, path: PathLike | BayesNetwork, *, latent: Iterable[str] = ()) -> None:
        network = path if isinstance(path, BayesNetwork) else read_network(path)
        self._inputs = () if isinstance(path, BayesNetwork) else (Path(path).expanduser().resolve(),)
        hidden = names_in(latent)
        check_names(hidden, sorted(network.states))
        edges = [(parent, child) for child, parents in network.parents.items() for parent in parents]
        self.graph = Graph.of(edges, nodes=network.states, latent=hidden)
        self._known = KnownNetwork.of(network, self.graph)

    def ask(self, question: Question) -> Answer:
        """The exact answer to an `Effect`, a `Response`, a `Mediation` or `Drivers`."""
        return answer_for(exact_result(self._known, question), inputs=self._inputs)

    def sample(self, rows: int, seed: int = 0) -> pl.DataFrame:
        """Independent rows of the observed variables."""
        return sample(self._known, rows, seed)

    def __repr__(self) -> str:
        hidden = f"; latent: {listed(sorted(self.graph.latent))}" if self.graph.latent else ""
        return f"<Network of {counted(len(self.graph.nodes), 'variable')}{hidden}>"
