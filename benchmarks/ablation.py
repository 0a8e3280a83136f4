"""What each stage of the default learner earns: accuracy, coverage and time without it.

To keep this short, ACIC is cross-fitted over one split, not three.
"""

import time
from contextlib import ExitStack
from unittest.mock import patch

import accuracy
import numpy as np
import tools
from designs import DESIGNS

ROWS, SAMPLES = 10_000, 3
WITHOUT = {
    "Nothing": {},
    "The search for rules": {"fit.rules.RuleSearch.find": lambda *_: []},
    "The search for products": {"fit.linear.called_for": lambda *_: []},
    "Trees": {"fit.default.boost": lambda _, folds, __: [None] * len(folds)},
    "Calibration": {"fit.crossfit.calibrate": lambda *_: lambda propensity: propensity},
    "A model for each arm": {"infer.adjustment.SMALL_TABLE": 0},
}


def measure(factor: float) -> list[dict[str, object]]:
    tables = [(design, 2_000 + seed) for design in DESIGNS for seed in range(round(SAMPLES * factor))]
    tables += [("acic", instance) for instance in range(1, 6)]
    rows = []
    for stage in WITHOUT:
        found = np.array(accuracy.on_every_core(_measured, [(stage, *table) for table in tables]))
        (distance, covers, _), acic = found[:-5].T, found[-5:, 0]
        rows.append(
            {
                "Without": stage,
                "ACIC 1 to 5": f"{np.abs(acic).mean():.3f}",
                "Distance": f"{np.sqrt(np.mean(distance**2)):.2f}",
                "Covers": f"{covers.sum():.0f} of {len(covers)}",
                "CPU s": f"{found[:, 2].sum():.0f}",
            }
        )
        print(*rows[-1].values(), np.round(found[:, 0], 2).tolist(), flush=True)
    return rows


def _measured(job: tuple[str, str, int]) -> tuple[float, bool, float]:
    """ACIC's error, or a design's distance from the true models' estimate in standard errors."""
    stage, design, seed = job
    if design == "acic":
        table, effects = accuracy.acic_instance(seed)
        truth = effects.mean()
    else:
        sample = DESIGNS[design](ROWS, seed)
        table, truth = sample.table, sample.effect
    import lightgbm  # noqa: F401 (not to be timed)

    with ExitStack() as patches:
        for name, value in (WITHOUT[stage] | {"fit.crossfit.folds_and_repeats": lambda _: (5, 1)}).items():
            patches.enter_context(patch(f"askcause.{name}", value))
        start = time.process_time()
        answer = tools.askcause_effect(table)
    low, high = answer.interval
    error = answer.estimate - truth
    if design != "acic":
        error = (answer.estimate - sample.oracle) / answer.table["std_error"][0]
    return error, low <= truth <= high, time.process_time() - start
