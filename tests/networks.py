"""Networks with known probabilities, made by hand or at random, and their exact tables."""

import itertools

import numpy as np
import polars as pl

from askcause.graph.network_file import BayesNetwork
from askcause.network import Network


class Made(Network):
    """A network from `{name: (parents, table)}`. A table's axes are (*parents, name); states count from 0."""

    def __init__(self, nodes, *, latent=(), states=None):
        self.parents = {name: tuple(parents) for name, (parents, _) in nodes.items()}
        self.tables = {name: np.asarray(table, float) for name, (_, table) in nodes.items()}
        self.states = {name: tuple(range(table.shape[-1])) for name, table in self.tables.items()}
        self.states |= states or {}
        texts = {name: tuple(map(str, values)) for name, values in self.states.items()}
        super().__init__(BayesNetwork(states=texts, parents=self.parents, tables=self.tables), latent=latent)

    def counts(self, rows=1e12):
        """The observed joint distribution as a table of `rows` rows, counted in the column `rows`."""
        axis = {name: position for position, name in enumerate(self.tables)}
        terms = [
            (table, [axis[n] for n in (*self.parents[name], name)]) for name, table in self.tables.items()
        ]
        observed = self.graph.observed
        joint = np.einsum(*itertools.chain(*terms), [axis[name] for name in observed])
        cells = list(itertools.product(*(self.states[name] for name in observed)))
        table = pl.DataFrame(cells, schema=observed, orient="row")
        return table.with_columns(rows=np.rint(joint.ravel() * rows).astype(np.int64)).filter(
            pl.col("rows") > 0
        )


def binary(chances):
    """The table of a 0/1 variable, from P(1) for each setting of its parents."""
    chances = np.asarray(chances, float)
    return np.stack([1 - chances, chances], axis=-1)


def with_random_tables(edges, *, seed=0, nodes=(), latent=(), sizes=None):
    """Random tables, no chance tiny, on (parent, child) pairs. Variables are 0/1 unless in `sizes`."""
    random = np.random.default_rng(seed)
    names = sorted({*nodes, *itertools.chain(*edges)})
    size = dict.fromkeys(names, 2) | (sizes or {})
    tables = {}
    for name in names:
        parents = sorted(parent for parent, child in edges if child == name)
        shares = random.dirichlet(np.ones(size[name]), [size[parent] for parent in parents])
        tables[name] = (parents, 0.8 * shares + 0.2 / size[name])
    return Made(tables, latent=latent)


def random_network(seed, *, observed=5, latents=2, density=0.5, most_states=2):
    """V0, V1, ... in causal order, and latents L0, L1, ... that each cause two of them."""
    random = np.random.default_rng(seed)
    names = [f"V{i}" for i in range(observed)]
    hidden = [f"L{i}" for i in range(latents)]
    edges = [pair for pair in itertools.combinations(names, 2) if random.random() < density]
    edges += [(name, names[i]) for name in hidden for i in random.choice(observed, 2, replace=False)]
    sizes = {name: int(random.integers(2, most_states + 1)) for name in names}
    return with_random_tables(edges, seed=seed, nodes=names, latent=hidden, sizes=sizes)
