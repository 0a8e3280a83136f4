"""One variable's rows: the model's effect set beside the causal one, and judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from askcause.core.kinds import Floats, Value
from askcause.data import Rows
from askcause.infer.intervals import interval, mean
from askcause.infer.thin import FEW_ROWS
from askcause.questions.audit.faults import Fault, faults_of
from askcause.questions.audit.question import Summary
from askcause.questions.audit.reading import ModelReading
from askcause.questions.audit.reasons import Reason, reason_for, to_blame
from askcause.questions.audit.support import Support
from askcause.questions.audit.verdicts import Verdict, judge
from askcause.questions.drivers.driver import Driver
from askcause.report.result import Row

NEAR_SHARE = 0.25
"""Of a continuous variable's rows, those that a model learns one of its values from."""


@dataclass(frozen=True)
class Finding:
    """A row of the audit, and the fault most likely behind it."""

    row: dict[str, Any]
    reason: Reason
    fault: Fault | None = None

    def summary(self, position: int) -> Summary:
        """The variable in plain values. `position` is this row's in the table."""
        fault = self.fault
        return {
            "name": self.row["treatment"],
            "verdict": self.row["verdict"],
            "row": position,
            "fault": fault.kind if fault else None,
            "culprits": list(fault.culprits) if fault else [],
            "path": [str(edge) for edge in fault.path.edges] if fault else [],
            "paragraphs": self.reason.paragraphs,
        }


class Auditor:
    """`rows` have an `outcome`, and the graph's and the model's columns. The graph lacks those `outside`."""

    def __init__(
        self, reading: ModelReading, rows: Rows, outcome: Floats, outside: Sequence[str], confidence: float
    ) -> None:
        self.reading, self.outside, self.confidence = reading, outside, confidence
        self.rows, self.outcome = rows, outcome
        centre = mean(self.outcome, self.rows).value
        self.spread = mean(abs(self.outcome - centre), self.rows).value

    def judged(self, driver: Driver, supports: Sequence[Support | None]) -> list[Finding]:
        reading, name, plan = self.reading, driver.name, driver.plan
        sizes, seen = reading.shap.sizes(), reading.subject.rows.frame
        faults = faults_of(plan, sorted(sizes, key=lambda one: (-sizes[one], one))) if plan else []
        weight = {
            "shap": sizes.get(name, 0.0),
            "importance": reading.importance.rises.get(name, 0.0),
        }
        shares = [None if support is None else support.shares(seen, self.rows) for support in supports]
        effects, findings = reading.effects(name, driver.rows, shares), []
        for row, model_effect, support in zip(driver.rows, effects, supports, strict=True):
            verdict = self._verdict(row, model_effect)
            sound = verdict != "unknown" and row["standing"] != "suspect"
            blamed = to_blame(faults, verdict) if sound else []
            if plan and sound:
                reason = reason_for(verdict, plan, blamed, self.outside)
            else:
                reason = Reason(_why_unjudged(row))
            cells = {column: value for column, value in row.items() if column not in ("note", "standing")}
            cells |= {**weight, "model_effect": model_effect, "verdict": verdict, "reason": str(reason)}
            cells["among"] = support and str(support)
            findings.append(Finding(cells, reason, blamed[0] if blamed and verdict != "agrees" else None))
        return findings

    def _verdict(self, row: Row, model_effect: float | None) -> Verdict:
        if model_effect is None or row["conf_low"] is None or row["standing"] == "doubtful":
            return "unknown"
        if row["standing"] == "suspect":
            return "inconclusive"
        is_cause = row["standing"] != "no_path"
        error = (
            row["conf_high"] - row["estimate"] if is_cause or not model_effect else self._sampling_gap(row)
        )
        if error is None:
            return "unknown"
        return judge(model_effect, row["estimate"], error, self.spread, is_cause=is_cause)

    def _sampling_gap(self, row: Row) -> float | None:
        """How far apart sampling error alone puts the mean outcomes at two values.

        An effect of exactly 0 has no sampling error, but the model that was fitted to these rows has.
        """
        sides = [self._rows_at(row["treatment"], row[side]) for side in ("level", "baseline")]
        if min(self.rows.count @ side for side in sides) < FEW_ROWS:
            return None
        level, baseline = (mean(self.outcome, self.rows, side) for side in sides)
        gap = interval(level - baseline, self.confidence)
        return None if gap["conf_high"] is None else gap["conf_high"] - (level.value - baseline.value)

    def _rows_at(self, name: str, value: Value) -> Floats:
        values, weight = self.rows.frame[name], self.rows.weight
        at = values.eq_missing(value).to_numpy()
        if self.rows.columns[name].levels is not None or not at.any():
            return at.astype(float)
        numbers = self.rows.columns[name].encode(values)
        order = np.argsort(numbers, kind="stable")
        rank = np.empty(len(order))
        rank[order] = np.cumsum(weight[order]) / weight[~np.isnan(numbers)].sum()
        near = (abs(rank - rank[at].mean()) <= NEAR_SHARE / 2) & ~np.isnan(numbers)
        return np.asarray(at | near, float)


def _why_unjudged(row: Row) -> str:
    if row["level"] is None and row["estimate"] is not None:
        return f"{row['note']} It has no two values to compare: it holds too many, only one, or dates."
    if row["standing"] in ("doubtful", "suspect", "no_estimate"):
        return str(row["note"])
    return "Too few rows have these values for a firm answer, so the model's effect cannot be judged."
