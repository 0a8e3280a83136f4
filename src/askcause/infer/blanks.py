"""What becomes of blanks, and what the user should know about them.

A row that lacks a treatment is left out. One that lacks the outcome stays, and the rows like it stand in.
A blank covariate is a value of its own.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.notices import Notice
from askcause.core.words import counted, listed
from askcause.data.rows import Rows
from askcause.fit.additive import backfit, coded
from askcause.fit.task import evenly
from askcause.infer.features import features_of, treatment_scores

# Rows differ if a column is this many standard errors, and this many standard deviations, from the rest.
CLEAR_DIFFERENCE = 3.0
REAL_DIFFERENCE = 0.1
# A bias of so many standard errors takes a 95% interval's coverage down to 92%.
HARMFUL_BIAS = 0.5
MOST_ROWS = 100_000


def leave_out_blanks(
    rows: Rows, needed: Sequence[str], modelled: Mapping[str, Mask] | None = None
) -> tuple[Rows, tuple[Notice, ...]]:
    """The rows that have every one of `needed`. Of a `modelled` column's blanks, those marked go too."""
    modelled = modelled or {}
    lacking = _blanks(rows, needed) | {name: marked for name, marked in modelled.items() if marked.any()}
    warnings = []
    if lacking:
        out = np.any(list(lacking.values()), axis=0)
        if out.all():
            raise InputError(f"Every row asked about is blank in {listed(lacking, 'or')}. Fill some in.")
        advice = "If a blank means none or 0, fill that in."
        warnings.append(Notice("missing_values", f"{_left_out(rows, lacking, out)} {advice}"))
        rows = rows.take(~out)
    if kept := _blanks(rows, [name for name in rows.frame.columns if name not in modelled]):
        warnings.append(
            Notice(
                "missing_values",
                f"Rows with blanks in {_tally(rows, kept)} stay in, with blank as a value of its own. "
                "This assumes that what a blank hides did not sway both the treatment and the outcome.",
            )
        )
    return rows, tuple(warnings)


def blank_outcomes(rows: Rows, on: str) -> tuple[Notice, ...]:
    if not (blank := _blanks(rows, [on])):
        return ()
    given = listed(name for name in rows.columns if name != on)
    message = (
        f"{on} is blank in {rows.count[blank[on]].sum():,.0f} of {counted(rows.total, 'row')}. They stay in, "
        f"and the chance of a blank is modelled. This assumes that, given {given}, whether {on} is blank "
        "does not depend on its value."
    )
    return (Notice("missing_values", message),)


def blank_confounders(
    rows: Rows, covariates: Sequence[str], treatments: Sequence[str], outcome: Floats
) -> tuple[Notice, ...]:
    """A warning if the blank rows would bias the answer, were they as confounded as the filled ones."""
    if not (blanks := _blanks(rows, covariates)):
        return ()
    seen = np.flatnonzero(~np.isnan(outcome))
    kept = seen[evenly(len(seen), MOST_ROWS)]
    features, weight = features_of(rows, [*covariates, *treatments]).take(kept), rows.count[kept]
    codes = [coded(features, column) for column in range(len(features.categories))]

    def fitted(codes: Sequence[Ints], target: Floats) -> tuple[Floats, float]:
        parts, _ = backfit(codes, target[kept], weight)
        return parts, float(np.sqrt(np.cov(target[kept] - parts.sum(axis=0), aweights=weight, ddof=0)))

    on_outcome, outcome_noise = fitted(codes, outcome)
    harmful: dict[str, Mask] = {}
    for target in (one for name in treatments for one in treatment_scores(rows, name)):
        on_treatment, noise = fitted(codes[: len(covariates)], target)
        biases = {}
        for name, blank in blanks.items():
            if (filled := weight * ~blank[kept]).any():
                parts = [side[covariates.index(name)] for side in (on_treatment, on_outcome)]
                biases[name] = np.cov(parts, aweights=filled, ddof=0)[0, 1] * (
                    1 - filled.sum() / weight.sum()
                )
        # Both are those of a regression coefficient, times the treatment's residual variance.
        limit = HARMFUL_BIAS * noise * outcome_noise / np.sqrt(rows.effective_size())
        if abs(sum(biases.values())) > limit:
            harmful |= {
                name: blanks[name] for name, bias in biases.items() if abs(bias) > limit / len(biases)
            }
    message = (
        f"The blanks in {_tally(rows, harmful)} hide values that, in the other rows, bear on both the "
        "treatment and the outcome. If the hidden values act as those do, the "
        "estimate is biased, and the interval leaves that out. Fill them in, or compare with the answer on "
        "the rows that have them."
    )
    return (Notice("blank_confounder", message),) if harmful else ()


def _blanks(rows: Rows, names: Sequence[str]) -> dict[str, Mask]:
    return {name: rows.frame[name].is_null().to_numpy() for name in names if rows.frame[name].null_count()}


def _tally(rows: Rows, blanks: dict[str, Mask]) -> str:
    return listed(f"{name} ({counted(rows.count[blank].sum(), 'row')})" for name, blank in blanks.items())


def _left_out(rows: Rows, lacking: dict[str, Mask], out: Mask) -> str:
    share = f"{rows.count[out].sum():,.0f} of {counted(rows.total, 'row')}"
    found = f"Left out {share} for blanks in {_tally(rows, lacking)}."
    if differing := [name for name in rows.columns if _differs(rows, name, out)]:
        return (
            f"{found} They differ from the rest in {listed(differing)}, so the answer may not hold for them."
        )
    return f"{found} This assumes that they are like the rest."


def _differs(rows: Rows, name: str, out: Mask) -> bool:
    column = rows.columns[name]
    values = column.encode(rows.frame[name])
    filled = ~np.isnan(values)
    values, count, out = values[filled], rows.count[filled], out[filled]
    if out.all() or not out.any():
        return False
    error = np.sqrt(1 / count[out].sum() + 1 / count[~out].sum())

    def apart(x: Floats) -> bool:
        spread = np.sqrt(np.average((x - np.average(x, weights=count)) ** 2, weights=count))
        gap = np.average(x[out], weights=count[out]) - np.average(x[~out], weights=count[~out])
        return bool(np.ptp(x) and abs(gap) > spread * max(CLEAR_DIFFERENCE * error, REAL_DIFFERENCE))

    if not column.categories:
        return apart(values)
    commonest = np.argsort(-np.bincount(values.astype(int), count), kind="stable")[:10]
    return any(apart((values == code).astype(float)) for code in commonest)
