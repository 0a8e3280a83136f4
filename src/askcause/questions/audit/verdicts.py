"""One word for how a model's effect stands to the causal one. docs/audit.md says how the margins were set."""

from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal[
    "reversed", "spurious", "hidden", "overstated", "understated", "inconclusive", "unknown", "agrees"
]
"""The gravest first."""

MARGIN = 0.2
"""Of the larger effect."""
NEGLIGIBLE = 0.02
"""Of the outcome's mean absolute deviation: one percentage point for an even chance."""
MOST_WHEN_HIDDEN = 0.5
"""Of the causal effect."""


def judge(said: float, effect: float, error: float, spread: float, *, is_cause: bool) -> Verdict:
    """The first verdict that fits.

    Args:
        said: The model's effect.
        effect: The causal effect.
        error: What sampling error allows: half the width of an interval.
        spread: The outcome's mean absolute deviation.
    """
    allowed = error + MARGIN * max(abs(said), abs(effect))
    if abs(said - effect) <= max(allowed, NEGLIGIBLE * spread):
        return "agrees"
    if not is_cause:
        return "spurious"
    if abs(effect) <= error:
        return "inconclusive"
    if abs(said) <= min(allowed, MOST_WHEN_HIDDEN * abs(effect)):
        return "hidden"
    if said * effect < 0:
        return "reversed"
    return "overstated" if abs(said) > abs(effect) else "understated"
