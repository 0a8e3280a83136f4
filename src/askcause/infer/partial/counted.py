"""Bounds from the table's own shares, where its cells are few or very well filled."""

from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.data.rows import Rows
from askcause.infer.covariance import covariance_of_totals
from askcause.infer.intervals import mean
from askcause.infer.partial.ends import FALSE_ALARMS, End
from askcause.infer.partial.programme import Programme, Sides

DRAWS = 2_000
# The programme is also solved for a few disturbed tables, to find the certificates that nearly tie. Each
# reads about two values of the instrument.
DISTURBED_FOR_A_PAIR, UNKNOWNS_DISTURBED = 3, 4_000
NEAR_TIE = 2.0


@dataclass(frozen=True, eq=False)
class Cells:
    """Each row's stratum of the covariates and value of the instruments, numbered from 0."""

    stratum: Ints
    value: Ints

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.stratum.max()) + 1, int(self.value.max()) + 1

    @property
    def cell(self) -> Ints:
        return self.stratum * self.shape[1] + self.value


def exact_ends(programme: Programme, totals: Floats) -> Sides[End]:
    """For known probabilities, indexed by stratum, value and kind."""
    shares, size = _shares(totals), totals.sum(axis=(1, 2))
    return Sides(
        *(End(float(size @ _bounds(one, shares).max(axis=1))) for one in programme.certificates(shares))
    )


def counted_ends(
    programme: Programme, kinds: Floats, cells: Cells, rows: Rows, confidence: float, seed: int
) -> Sides[End]:
    """Each stratum takes its best certificate.

    The best of several noisy bounds is too tight. So the table's noise is simulated, and the interval allows
    for what the certificates that nearly tie would gain from it (Fang and Santos, 2019).
    """
    totals, noise = _totals_and_noise(kinds, cells, rows, seed)
    shares, size = _shares(totals), totals.sum(axis=(1, 2))
    values = cells.shape[1]
    affordable = UNKNOWNS_DISTURBED // (len(size) * programme.unknowns(values))
    tries = min(DISTURBED_FOR_A_PAIR * values**2, affordable)
    disturbed = _shares(np.maximum(totals + NEAR_TIE * noise[:tries], 0))
    found = programme.certificates(np.concatenate([shares, *disturbed]))
    filled = totals.sum(axis=2, keepdims=True)
    # To first order, and weighted by the stratum's size: the noise in the shares, and in that size.
    in_shares = (noise - shares * noise.sum(axis=3, keepdims=True)) * size[:, None, None] / filled
    in_size = noise.sum(axis=(2, 3)) - size * noise.sum(axis=(1, 2, 3))[:, None]
    stands_for = (size[:, None] / filled[:, :, 0])[cells.stratum, cells.value]

    def end(certificates: Floats, probability: float) -> End:
        bounds = _bounds(certificates, shares)
        best, bound = certificates[bounds.argmax(axis=1)], bounds.max(axis=1)
        own = (best[cells.stratum, cells.value] * kinds).sum(axis=1)
        expected = (best * shares).sum(axis=2)[cells.stratum, cells.value]
        chosen = np.tensordot(in_shares, best, 3) + in_size @ bound
        gained = np.zeros(len(noise))
        for stratum, gaps in enumerate(bound[:, None] - bounds):
            leads = _bounds(certificates - best[stratum], in_shares[:, stratum])
            gained += (leads - np.maximum(size[stratum] * gaps - NEAR_TIE * leads.std(axis=0), 0)).max(axis=1)
        allowance = float(np.quantile(chosen + gained, probability) - np.quantile(chosen, probability))
        return End.of(mean(bound[cells.stratum] + stands_for * (own - expected), rows), allowance)

    return Sides(*map(end, found, (confidence, confidence, 1 - FALSE_ALARMS)))


def _totals_and_noise(kinds: Floats, cells: Cells, rows: Rows, seed: int) -> tuple[Floats, Floats]:
    """The table's share in each stratum, value and kind, and normal draws of its sampling error."""
    from scipy import sparse

    shape = (*cells.shape, kinds.shape[1])
    row, kind = np.nonzero(kinds)
    places = row, cells.cell[row] * kinds.shape[1] + kind
    marks = sparse.csr_array((kinds[row, kind] / rows.weight.sum(), places), (len(rows), np.prod(shape)))
    variances, axes = np.linalg.eigh(covariance_of_totals(marks, rows))
    root = (axes * np.sqrt(variances.clip(0))) @ axes.T
    noise = np.random.default_rng(seed).standard_normal((DRAWS, len(root))) @ root
    return (marks.T @ rows.weight).reshape(shape), noise.reshape(-1, *shape)


def _shares(totals: Floats) -> Floats:
    """Where a stratum lacks a value of the instrument, nothing is shown."""
    filled = totals.sum(axis=-1, keepdims=True)
    return np.where(filled > 0, totals / np.where(filled > 0, filled, 1), np.eye(totals.shape[-1])[-1])


def _bounds(certificates: Floats, shares: Floats) -> Floats:
    """For each table of shares, the bound that each certificate gives."""
    return shares.reshape(len(shares), -1) @ certificates.reshape(len(certificates), -1).T
