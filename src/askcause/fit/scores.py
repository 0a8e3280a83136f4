"""A cut-off on a weighted sum, fitted as a sigmoid that is made steeper at each Gauss-Newton step."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.fit.additive import Span
from askcause.fit.derived import Input, Rule
from askcause.fit.jumps import JumpScan

# The sigmoid's width, in spreads of the sum: first with every input, then with those that matter.
ROUGH = (0.3, 0.25, 0.15, 0.1)
FINE = (0.07, 0.05, 0.03, 0.02, 0.015, 0.01, 0.01)
LEAST_Z = 3.0


class Score:
    """The rule on some of `inputs` at which the `residual` that `span` leaves jumps.

    The jump may differ in the rows that each of `gates` marks, as where two conditions must both be met.
    The last weight is the constant's. Where it can be dropped, the rule is a ratio; dates have none.
    """

    def __init__(
        self,
        values: Floats,
        inputs: Sequence[Input],
        dated: Sequence[bool],
        span: Span,
        residual: Floats,
        gates: Sequence[Floats],
    ) -> None:
        readings = np.array([one.read(values) for one in inputs])
        self.inputs, self.dated, self.blank = inputs, np.array(dated), np.isnan(readings)
        usual = np.nansum(readings, axis=1) / np.maximum((~self.blank).sum(axis=1), 1)
        readings = np.where(self.blank, usual[:, None], readings)
        spread = readings.std(axis=1)
        self.kept: Mask = np.append(spread > 0, True)
        self.scale = np.append(np.where(spread > 0, spread, 1), 1)
        self.readings = np.vstack([readings, np.ones(len(values))]) / self.scale[:, None]
        self.weights = np.zeros(len(self.scale))
        self.span, self.residual = span, residual
        self.gates = np.array([np.ones(len(values)), *gates])

    def searched(self, starts: Sequence[Floats]) -> Rule | None:
        """From the sum that is nearest to one of `starts`: the one along which the residuals jump most."""
        centred = self.readings[:-1] - self.readings[:-1].mean(axis=1, keepdims=True)
        gram, root = centred @ centred.T + 1e-2 * np.eye(len(centred)), self.span.root_weight
        sums = np.linalg.solve(gram, centred @ np.transpose(starts)).T
        [jump] = JumpScan(sums @ self.readings[:-1], root**2).clearest(self.residual * root, 1)
        self.weights = np.append(sums[jump.place], -jump.near)
        return self._rule() if jump.evidence > LEAST_Z**2 and self._fit(ROUGH) and self._fit(FINE) else None

    def refitted(self, rule: Rule) -> Rule | None:
        self.weights, self.kept[-1] = np.append(rule.weights, -rule.cut) * self.scale, not rule.ratio
        return self._rule() if self._fit(FINE) else None

    def _rule(self) -> Rule:
        *weights, offset = (self.weights / self.scale).tolist()
        kept = np.flatnonzero(self.kept[:-1]).tolist()
        inputs = tuple(self.inputs[at] for at in kept)
        return Rule(inputs, tuple(weights[at] for at in kept), -offset, ratio=not self.kept[-1])

    def _fit(self, widths: Sequence[float]) -> bool:
        """Whether two inputs or more are left at the end."""
        # Until the inputs are few, a blank stands at the mean: most rows may have one somewhere.
        filled = ~self.blank[self.kept[:-1]].any(axis=0)
        gates = self.gates * filled if filled.mean() > 0.5 else self.gates
        for width in widths:
            total = self.weights @ self.readings
            if not (spread := 1.25 * np.abs(total - total.mean()).mean()) > 0:
                return False
            self.weights /= spread
            # The largest weight is held, which leaves the steepness to the schedule.
            free = np.delete(np.flatnonzero(self.kept), np.abs(self.weights[:-1][self.kept[:-1]]).argmax())
            covariance = self._step(total / spread, 2 * width, free, gates)
        self._prune(free.tolist(), covariance)
        return bool(self.kept[:-1].sum() > 1)

    def _step(self, total: Floats, width: float, free: Ints, gates: Floats) -> Floats:
        """Move the `free` weights, and give their covariance."""
        side = np.tanh(total / width)
        levels = self.span.residuals(gates * side)
        jumps = np.linalg.solve(levels @ levels.T + 1e-3 * np.eye(len(levels)), levels @ self.residual)
        left, near = self.residual - jumps @ levels, 1 - side**2
        slopes = self.readings[free] * (jumps @ gates * near / width)
        # A narrow band of rows has next to nothing in common with the additive model.
        slopes = self.span.residuals(slopes) if width > 2 * FINE[0] else slopes * self.span.root_weight
        gram = slopes @ slopes.T
        inverse = np.linalg.inv(gram + np.diag(1e-9 * np.diag(gram) + 1e-9))
        step = inverse @ (slopes @ left)
        moves = np.sqrt((step @ self.readings[free]) ** 2 @ near / (near.sum() + 1e-300))
        self.weights[free] += step / max(1, moves / width)
        return np.asarray(inverse * (left @ left / len(left)))

    def _prune(self, free: list[int], covariance: Floats) -> None:
        """Backward elimination, by Wald's test."""
        while free:
            z = np.abs(self.weights[free]) / np.sqrt(np.abs(np.diag(covariance)) + 1e-300)
            if self.kept[-1] and (self.dated & self.kept[:-1]).any():
                z[-1] = np.inf
            if z[weakest := int(z.argmin())] > LEAST_Z:
                return
            along, rest = (
                covariance[weakest] / (covariance[weakest, weakest] or 1),
                np.arange(len(z)) != weakest,
            )
            self.weights[free] -= along * self.weights[free[weakest]]
            covariance = (covariance - np.outer(along, covariance[weakest]))[np.ix_(rest, rest)]
            dropped = free.pop(weakest)
            self.weights[dropped], self.kept[dropped] = 0, False
