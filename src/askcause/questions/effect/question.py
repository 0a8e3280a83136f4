"""What `Effect` asks, and what it finds."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import ClassVar, Literal, TypeAlias, TypedDict

from askcause.core.values import names_in
from askcause.identify.estimand import Among, Estimand
from askcause.infer.technique import Technique
from askcause.questions.arguments import (
    AnyVariables,
    Conditions,
    Event,
    Level,
    Treatments,
    Variable,
)
from askcause.questions.base import TreatmentQuestion
from askcause.report.result import Result

Scale: TypeAlias = Literal["difference", "ratio", "odds_ratio"]


@dataclass(frozen=True)
class Effect(TreatmentQuestion):
    """E[on | do(treatment = level)] against E[on | do(treatment = baseline)].

    Args:
        treatment: The variable to change, or a list of them for a joint intervention.
        on: The outcome.
        level: The treatment's value to ask about; by default each value but the baseline.
        baseline: The value to compare with; by default no, false, none, control or the least number.
        by: One row for each value of these variables. A continuous one is cut at its quartiles.
        where: Only these rows, as `{name: value}`. A value may also be a `Between`, or a list.
        among: `all`; `treated`, the rows at `level`; or `overlap`, the rows that could have had either value.
        scale: `difference`, `ratio` or `odds_ratio`.
        instrument: Ask for the local effect on those whom this variable moves.
        event: The outcome's value whose probability is meant.
    """

    title: ClassVar[str] = "effect"
    treatment: Treatments
    on: Variable
    _: KW_ONLY
    level: Level | None = None
    baseline: Level | None = None
    by: AnyVariables | None = None
    where: Conditions | None = None
    among: Among = "all"
    scale: Scale = "difference"
    instrument: Variable | None = None
    event: Event | None = None

    @property
    def estimand(self) -> Estimand:
        return replace(
            super().estimand,
            groups=names_in(self.by),
            where=self.where or {},
            instrument=self.instrument,
            among=self.among,
            offers_among=True,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class EffectResult(Result):
    """`rules` tell where the treatment was found to change sharply, if anywhere."""

    question: Effect
    rules: list[str] | None = None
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
