"""Quick additive fits, with no folds and no tuning, for the searches that look at what such a fit leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.sorting import places_among
from askcause.fit.task import Features, evenly

BINS = 12
SHRINKAGE = 5  # rows at the overall mean, added to every bin
HINGES = (0.0, 0.1, 0.35, 0.65, 0.9)
MOST_MARKS = 12
ROWS_AT_ONCE = 1_024


def binned(x: Floats, bins: int) -> Ints:
    """Codes for bins of about equal size. Blanks have the last."""
    sample = np.sort(x[evenly(len(x), 2_000)])
    sample = sample[~np.isnan(sample)]
    edges = np.unique(sample[np.arange(1, bins) * len(sample) // bins]) if len(sample) else sample
    return places_among(np.append(edges, np.inf), x)


def coded(features: Features, column: int, bins: int = BINS) -> Ints:
    """A category's own codes, or a number's bins. Blanks have a code of their own."""
    x, size = features.values[:, column], features.categories[column]
    return np.nan_to_num(x, nan=size).astype(np.int64) if size else binned(x, bins)


def backfit(codes: Sequence[Ints], target: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Each column's part of a step-wise additive fit, and how much more it explains than chance would."""
    parts, residual = np.zeros((len(codes), len(target))), target - np.average(target, weights=weight)
    masses = [np.bincount(code, weight) for code in codes]
    for _ in range(3):
        for part, code, mass in zip(parts, codes, masses, strict=True):
            residual += part
            part[:] = (np.bincount(code, weight * residual) / (mass + SHRINKAGE))[code]
            residual -= part
    by_chance = np.array([((mass / (mass + SHRINKAGE)) ** 2).sum() for mass in masses])
    explained = parts**2 @ weight / (np.average(residual**2, weights=weight) or 1)
    return parts, (explained - by_chance) / np.sqrt(by_chance)


@dataclass(frozen=True, eq=False)
class Target:
    """What a search looks into: a treatment as a number, or the outcome, and the columns that it is given."""

    features: Features
    values: Floats
    weight: Floats
    cluster: Ints | None
    is_outcome: bool

    @cached_property
    def backfitted(self) -> tuple[Floats, Floats]:
        codes = [coded(self.features, column) for column in range(len(self.features.categories))]
        return backfit(codes, self.values, self.weight)


def hinges(x: Floats) -> Iterator[Floats]:
    """A broken line in `x`, and a mark for its blanks."""
    blank = np.isnan(x)
    if blank.any():
        yield blank.astype(float)
    if not blank.all():
        for knot in np.unique(np.quantile(x[~blank][evenly((~blank).sum(), 2_000)], HINGES, method="lower")):
            yield np.fmax(x - knot, 0)


def marks(x: Floats) -> Iterator[Floats]:
    """One for each of the commonest codes."""
    sizes = np.bincount(x[~np.isnan(x)].astype(np.int64))
    for code in np.argsort(-sizes, kind="stable")[:MOST_MARKS]:
        yield (x == code).astype(float)


def additive_lines(features: Features, columns: Sequence[int]) -> list[Floats]:
    """The regressors of a model that is additive in these columns."""
    readers = [marks if features.categories[column] else hinges for column in columns]
    return [line for read, at in zip(readers, columns, strict=True) for line in read(features.values[:, at])]


@dataclass(frozen=True, eq=False)
class Span:
    """Weighted least squares on some regressors, held as orthonormal rows in single precision."""

    root_weight: Floats
    basis: Floats

    @classmethod
    def of(cls, lines: Sequence[Floats], weight: Floats) -> "Span":
        """With an intercept."""
        intercept = np.sqrt(weight / weight.sum()).astype(np.float32)[None]
        return cls(np.sqrt(weight), intercept).including(lines)

    def including(self, lines: Sequence[Floats]) -> "Span":
        if not len(lines):
            return self
        new = self._weighted(lines)
        new /= np.maximum(np.sqrt(np.einsum("ij,ij->i", new, new)), 1e-30)[:, None]
        self._project_out(new)
        sizes, directions = np.linalg.eigh(new @ new.T)
        kept = sizes > 1e-5
        added = (directions[:, kept] / np.sqrt(sizes[kept])).T @ new
        return Span(self.root_weight, np.vstack([self.basis, added]))

    def residuals(self, lines: Floats | Sequence[Floats]) -> Floats:
        """Times the root of the weights, so that plain products of them are weighted ones."""
        return self._project_out(self._weighted(lines)).astype(float)

    def _weighted(self, lines: Floats | Sequence[Floats]) -> Floats:
        weighted: Floats = np.array(lines, dtype=np.float32)
        weighted *= self.root_weight.astype(np.float32)
        return weighted

    def _project_out(self, lines: Floats) -> Floats:
        # A few lines times a short block need no repacking of the basis, which would take most of the time.
        blocks = [slice(start, start + ROWS_AT_ONCE) for start in range(0, lines.shape[-1], ROWS_AT_ONCE)]
        along = np.sum([self.basis[:, rows] @ lines[..., rows].T for rows in blocks], axis=0).T
        for rows in blocks:
            lines[..., rows] -= along @ self.basis[:, rows]
        return lines
