"""What `Effect` asks, and what it finds."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import ClassVar, Literal, TypeAlias, TypedDict

import polars as pl

from askcause.core.values import names_in
from askcause.identify.estimand import Among, Estimand
from askcause.infer.technique import Technique
from askcause.questions.arguments import (
    AnyVariables,
    Conditions,
    Event,
    Level,
    Outcome,
    Treatments,
)
from askcause.questions.base import TreatmentQuestion
from askcause.report.result import Result

Scale: TypeAlias = Literal["difference", "ratio", "odds_ratio"]
Instruments: TypeAlias = Treatments
"""One name, kept as text, or several."""


@dataclass(frozen=True)
class Effect(TreatmentQuestion):
    """The mean outcome with a treatment set to `level`, against that with it set to `baseline`.

    Args:
        treatment: The variable to change, or a list of discrete ones for a joint intervention.
        on: The outcome: a variable, or a `TimeTo`.
        level: The treatment's value to ask about; by default each value but the baseline, up to 100. A number
            with more than 10 values is continuous, and goes from its first quartile to its third; if those
            are equal, to the median of the values above.
        baseline: The value to compare with. By default no, false, none, control, the least number or the
            first of an ordered category; else the first in sorted order, with a warning.
        by: One row for each value of these variables, up to 1,000 groups. A continuous one is cut at its
            quartiles, and blanks form a group.
        where: Only the rows with these values, as `{name: value}`. A list means any of its values, and a
            `Between` a range.
        among: `all`; `treated`, the rows at `level`; or `overlap`, the rows that could have had either value,
            each weighted by e(1 − e), where e is its chance of `level` rather than `baseline`.
        scale: `difference`, `ratio` or `odds_ratio`. For the last two, `std_error` is that of the logarithm.
            A ratio is refused where the outcome can be negative and a mean is within 2 standard errors of 0.
        instrument: A variable of any type, or a list, that moves the outcome only through the treatment. If
            there is one, and it and the treatment have two values, the answer is the local effect on those
            whom it moves. Otherwise it assumes one slope for every row, with Anderson and Rubin's interval.
        event: The outcome's value whose probability is meant. By default yes, true or 1; of any other number,
            the mean is meant.
    """

    title: ClassVar[str] = "effect"
    treatment: Treatments
    on: Outcome
    _: KW_ONLY
    level: Level | None = None
    baseline: Level | None = None
    by: AnyVariables | None = None
    where: Conditions | None = None
    among: Among = "all"
    scale: Scale = "difference"
    instrument: Instruments | None = None
    event: Event | None = None

    @property
    def estimand(self) -> Estimand:
        return replace(
            super().estimand,
            groups=names_in(self.by),
            where=self.where or {},
            instruments=names_in(self.instrument),
            among=self.among,
            offers_among=True,
        )


class FirstStage(TypedDict):
    """What the instruments give in one `group`. An end of the `confidence_set` that is None is infinite."""

    group: str
    slope: float
    std_error: float
    f_statistic: float
    agreement_p: float | None
    confidence_set: list[list[float | None]]


@dataclass(frozen=True, eq=False, kw_only=True)
class EffectResult(Result):
    """`rules` tell where the treatment was found to change sharply. `curves` are those of a `TimeTo`."""

    question: Effect
    rules: list[str] | None = None
    curves: pl.DataFrame | None = None
    first_stages: list[FirstStage] | None = None
    fitted: Technique | None = field(default=None, repr=False)


class Benchmark(TypedDict):
    """What a hidden confounder as strong as `confounder` (None: all together) could do to one `row`."""

    row: int
    confounder: str | None
    outcome_share: float
    treatment_share: float
    most_bias: float
    conf_low: float | None
    conf_high: float | None


@dataclass(frozen=True, eq=False, kw_only=True)
class SensitivityResult(EffectResult):
    """The effect, with its robustness values as further columns of its table."""

    follow_up: ClassVar[str] = "sensitivity"
    benchmarks: list[Benchmark]
