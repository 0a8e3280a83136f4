"""What the paper says of its experiments, each claim put to the numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from askcause.core.errors import InputError
from askcause.core.words import listed
from askcause.examples.paper.experiments import (
    ALL,
    ASKCAUSE,
    CELL,
    FEATURE_SETS,
    NO_VISITS,
    OUTCOME,
    TREATMENT,
    Findings,
    shap_sizes,
    weighted_mean,
)
from askcause.infer.intervals import quantile
from askcause.questions.base import plan
from askcause.questions.effect import Effect

# Two numbers differ if chance would set them so far apart in fewer than this share of runs.
SIGNIFICANCE = 0.001
# A SHAP value is all but nil below this share of the largest.
NEGLIGIBLE = 0.1
PUBLISHED_ECONOMY_EFFECT = -0.028
# askcause's uplift is shrunk on purpose, so it is held to a distance and not to a test of its bias.
UPLIFT_TOLERANCE = 0.02
RESIDENTIAL, CORPORATE = 0, 1


@dataclass(frozen=True)
class Claim:
    """`section` is the paper's, or `askcause` for a claim about askcause's own estimate."""

    section: str
    claim: str
    found: str
    holds: bool


def check_claims(findings: Findings) -> list[Claim]:
    return [
        *_about_shap(findings),
        *_about_economy(findings),
        *_about_the_effect(findings),
        *_about_uplift(findings),
    ]


def _about_shap(findings: Findings) -> Iterator[Claim]:
    granted = findings.shap.filter(variable=TREATMENT, value=1)
    with_visits, without = (
        granted.filter(model=model).select(weighted_mean(pl.col("shap"))).item() for model in (ALL, NO_VISITS)
    )
    yield Claim(
        "4.1",
        "Dropping Visits flips the sign of a discount's SHAP value",
        f"{with_visits:+.3f} with Visits, {without:+.3f} without",
        with_visits < 0 < without,
    )
    first, size = next(iter(shap_sizes(findings.shap, ALL).items()))
    effect = findings.causes.filter(treatment="Visits")["exact"].item()
    yield Claim(
        "4.2",
        "Visits ranks first by SHAP, and has no effect",
        f"{first} is first, at {size:.3f}; the effect of Visits is {_points(effect)}",
        first == "Visits" and effect == 0,
    )
    sizes = [shap_sizes(findings.shap, model) for model in (ALL, NO_VISITS)]
    shares = [size["Economy"] / max(size.values()) for size in sizes]
    yield Claim(
        "4.2",
        "Economy has almost no SHAP value in either model",
        f"{listed(f'{share:.1%}' for share in shares)} of the largest",
        max(shares) < NEGLIGIBLE,
    )


def _about_economy(findings: Findings) -> Iterator[Claim]:
    economy = findings.causes.filter(treatment="Economy").sort("Profile")
    overall, residential, corporate = economy["exact"]
    yield Claim(
        "4.2",
        "Economy lowers renewal by 2.8 points, through residential customers alone",
        f"{_points(overall)}: {_points(residential)} residential, {_points(corporate)} corporate",
        round(overall, 3) == PUBLISHED_ECONOMY_EFFECT and residential < 0 and corporate == 0,
    )
    gaps = (economy["estimate"] - economy["exact"]).abs() / economy["std_error"]
    yield Claim(
        ASKCAUSE,
        "Effect finds those three numbers in the sample that SHAP explained",
        listed(map(_points, economy["estimate"])),
        bool((gaps < quantile(1 - SIGNIFICANCE / 2, float("inf"))).all()),
    )


def _about_the_effect(findings: Findings) -> Iterator[Claim]:
    valid = [name for name, features in FEATURE_SETS.items() if _is_valid(findings, features)]
    yield Claim(
        "5.3",
        "Of the four sets, only the minimal and the compatible meet the back-door criterion",
        f"the planner accepts {listed(valid) or 'none'}",
        valid == ["minimal", "compatible"],
    )
    means = {row["method"]: row for row in _means(findings.effects).to_dicts()}
    for section, method, claim, holds in (
        ("5.3", "minimal", "The minimal set gives the exact effect", "right"),
        ("5.3", "compatible", "The compatible set gives the exact effect", "right"),
        ("5.3", "missing confounder", "Leaving Usage out overestimates it", "too_high"),
        ("5.3", ALL, "Using all variables reverses it", "negative"),
        (ASKCAUSE, ASKCAUSE, "Effect gives the exact effect", "right"),
    ):
        row = means[method]
        yield Claim(section, claim, f"{_points(row['mean'])} against {_points(row['exact'])}", row[holds])


def _about_uplift(findings: Findings) -> Iterator[Claim]:
    means = _means(findings.uplifts, *CELL)
    corporate, residential = (means.filter(method=NO_VISITS, Profile=one) for one in (CORPORATE, RESIDENTIAL))
    yield Claim(
        "6.3",
        "Without Visits, corporate uplift is 0 at every Usage",
        _largest_gap(corporate),
        corporate["right"].all() and (corporate["exact"] == 0).all(),
    )
    yield Claim(
        "6.3",
        "Without Visits, residential uplift is the exact one at every Usage",
        _largest_gap(residential),
        residential["right"].all() and (residential["exact"] > 0).all(),
    )
    naive = means.filter(method=ALL)
    wrong = naive.filter(right=False).height
    reversed_ = naive.filter(pl.col("negative") & (pl.col("exact") > 0)).height
    yield Claim(
        "6.3",
        "With all variables, uplift is far off, and can be reversed",
        f"wrong in {wrong} of {naive.height} cells, reversed in {reversed_}; {_largest_gap(naive)}",
        wrong == naive.height and reversed_ > 0,
    )
    squares = (pl.col("estimate") - pl.col("exact")) ** 2
    errors = dict(findings.uplifts.group_by("method").agg(squares.mean().sqrt()).rows())
    yield Claim(
        ASKCAUSE,
        f"Uplift errs by less than {100 * UPLIFT_TOLERANCE:.0f} points (root mean square)",
        f"{100 * errors[ASKCAUSE]:.2f} points; XGBoost without Visits, {100 * errors[NO_VISITS]:.2f}",
        errors[ASKCAUSE] < UPLIFT_TOLERANCE,
    )


def _means(estimates: pl.DataFrame, *cell: str) -> pl.DataFrame:
    """Each method's mean over the samples, and what can be said of it beyond chance."""
    samples = estimates["sample"].n_unique()
    mean, exact = pl.col("estimate").mean(), pl.col("exact").first()
    margin = quantile(1 - SIGNIFICANCE / 2, samples - 1) * pl.col("estimate").std() / samples**0.5
    return estimates.group_by("method", *cell).agg(
        mean=mean,
        exact=exact,
        right=(mean - exact).abs() <= margin,
        too_high=mean - margin > exact,
        negative=mean + margin < 0,
    )


def _is_valid(findings: Findings, features: tuple[str, ...]) -> bool:
    adjust = [name for name in features if name != TREATMENT]
    try:
        plan(Effect(TREATMENT, on=OUTCOME), findings.network.graph, adjust=adjust)
    except InputError:
        return False
    return True


def _largest_gap(means: pl.DataFrame) -> str:
    return f"off by at most {100 * max((means['mean'] - means['exact']).abs()):.2f} points"


def _points(share: float) -> str:
    return f"{100 * share:+.2f} points" if share else "0"
