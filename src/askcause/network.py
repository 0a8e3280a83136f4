"""A causal Bayesian network with its probabilities: exact answers, and rows to practise on."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from askcause.core.errors import InputError
from askcause.core.files import PathLike
from askcause.core.time_to import TimeTo
from askcause.core.values import names_in
from askcause.core.words import counted, listed
from askcause.exact.known import KnownNetwork, check_names
from askcause.exact.sampling import sample
from askcause.graph import Graph
from askcause.graph.network_file import BayesNetwork, read_network
from askcause.questions.base import Question, answer_for, kind_of, kinds
from askcause.report.answer import Answer


class Network:
    """A network whose edges are read as causes.

    Args:
        path: A network file, such as BIF. States that all read as numbers become numbers.
        latent: Variables to leave out of samples, and to mark as latent in `graph`.
        encoding: That of the file, such as `cp1250`; by default it is detected.
    """

    def __init__(
        self, path: PathLike | BayesNetwork, *, latent: Iterable[str] = (), encoding: str | None = None
    ) -> None:
        network = path if isinstance(path, BayesNetwork) else read_network(path, encoding)
        self._inputs = () if isinstance(path, BayesNetwork) else (Path(path).expanduser().resolve(),)
        hidden = names_in(latent)
        check_names(hidden, sorted(network.states))
        edges = [(parent, child) for child, parents in network.parents.items() for parent in parents]
        self.graph = Graph.of(edges, nodes=network.states, latent=hidden)
        self._known = KnownNetwork.of(network, self.graph)

    def ask(self, question: Question) -> Answer:
        """The exact answer, where the question has one: it refuses the others, and names those it takes."""
        if not isinstance(question, Question) or not (exact := kind_of(question.title).exact):
            answered = listed(kind.question.__name__ for kind in kinds().values() if kind.exact)
            found = type(question).__name__ if isinstance(question, Question) else repr(question)
            raise InputError(
                f"A network answers {answered} exactly, not {found}. "
                "Put other questions to a Study of its rows: Study(network.sample(100_000), network.graph)."
            )
        if isinstance(question.arguments().get("on"), TimeTo):
            raise InputError(
                "A network has no time, so it cannot answer for a TimeTo. Name a variable as on."
            )
        check_names(question.variables, self.graph.nodes)
        return answer_for(exact(question, self._known), self._inputs)

    def sample(self, rows: int, seed: int = 0) -> pl.DataFrame:
        """Independent rows of the observed variables."""
        return sample(self._known, rows, seed)

    def __repr__(self) -> str:
        hidden = f"; latent: {listed(sorted(self.graph.latent))}" if self.graph.latent else ""
        return f"<Network of {counted(len(self.graph.nodes), 'variable')}{hidden}>"
