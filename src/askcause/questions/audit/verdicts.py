"""One word for how a model's effect stands to the causal one. docs/audit.md says how the margins were set."""

from typing import Literal, NamedTuple, TypeAlias

Verdict: TypeAlias = Literal[
    "reversed", "spurious", "hidden", "overstated", "understated", "inconclusive", "unknown", "agrees"
]
"""The gravest first."""


class Margin(NamedTuple):
    """Shares of the larger of two effects, and of the outcome's mean absolute deviation."""

    of_effect: float
    of_spread: float

    def __str__(self) -> str:
        return (
            f"{self.of_effect:.0%} of the larger effect or {100 * self.of_spread:g}% of the outcome's mean "
            "absolute deviation"
        )


FAULT = Margin(0.2, 0.02)
"""A model is faulted only for a gap that is shown to be wider than this."""
EQUIVALENCE = Margin(0.5, 0.075)
"""It agrees only if the gap is shown to be narrower than this."""
MOST_WHEN_HIDDEN = 0.5
"""Of the causal effect."""


def judge(model: float, causal: float, error: float, spread: float, *, is_cause: bool) -> Verdict:
    """The first verdict that fits two effects.

    Args:
        error: Half the width of the causal interval. Without a causal path the effect is known, and this is
            what sampling error could have taught the model.
        spread: The outcome's mean absolute deviation.
    """
    allowed = error + FAULT.of_effect * max(abs(model), abs(causal))
    if abs(model - causal) <= max(allowed, FAULT.of_spread * spread):
        bounds = (causal - error, causal + error) if is_cause else (causal,)
        return "agrees" if all(_is_close(model, bound, spread) for bound in bounds) else "inconclusive"
    if not is_cause:
        return "spurious"
    if abs(causal) <= error:
        return "inconclusive"
    if abs(model) <= min(allowed, MOST_WHEN_HIDDEN * abs(causal)):
        return "hidden"
    if model * causal < 0:
        return "reversed"
    return "overstated" if abs(model) > abs(causal) else "understated"


def _is_close(model: float, causal: float, spread: float) -> bool:
    larger = max(abs(model), abs(causal))
    return abs(model - causal) <= max(EQUIVALENCE.of_effect * larger, EQUIVALENCE.of_spread * spread)
