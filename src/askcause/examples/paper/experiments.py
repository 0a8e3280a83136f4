"""The numbers behind the paper's Figures 4 to 7, each beside askcause's estimate and the exact value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from askcause.core.extras import optional
from askcause.core.progress import tracked
from askcause.examples.demo import renewal_network
from askcause.explain import Dependence, as_predictor, partial_dependence
from askcause.network import Network
from askcause.questions.effect import Effect
from askcause.questions.uplift import Uplift
from askcause.study import Study

TREATMENT, OUTCOME, COUNT = "Discount", "Renewal", "rows"
OBSERVED = ("Discount", "Economy", "Profile", "Usage", "Visits")
CELL = ("Profile", "Usage")
ALL, NO_VISITS, ASKCAUSE = "all variables", "without Visits", "askcause"
FEATURE_SETS = {
    "minimal": ("Discount", "Usage"),
    "compatible": ("Discount", "Profile", "Usage"),
    "missing confounder": ("Discount", "Profile"),
    ALL: OBSERVED,
}
WITH_AND_WITHOUT_VISITS = {ALL: OBSERVED, NO_VISITS: tuple(name for name in OBSERVED if name != "Visits")}

SAMPLES, QUICK_SAMPLES = 100, 10
SHAP_ROWS, EFFECT_ROWS, UPLIFT_ROWS = 100_000, 10_000, 50_000


@dataclass(frozen=True, eq=False)
class Findings:
    """Each frame of estimates has the `exact` value in every row.

    Attributes:
        shap: Figures 4 and 5: each model's SHAP value of each variable, for each distinct row.
        causes: askcause's effect of each variable on that same sample; Economy's by Profile too.
        effects: Figure 6: the effect of Discount, by sample and method.
        uplifts: Figure 7: its uplift, by sample, method, Profile and Usage.
    """

    network: Network
    shap: pl.DataFrame
    causes: pl.DataFrame
    effects: pl.DataFrame
    uplifts: pl.DataFrame


def run_experiments(*, quick: bool = False) -> Findings:
    """The paper's protocol; with `quick`, on a tenth of its samples. No two samples share a seed."""
    network = renewal_network()
    samples = range(QUICK_SAMPLES if quick else SAMPLES)
    explained = counted_sample(network, SHAP_ROWS, seed=0)
    shap, causes = _shap(explained), _causes(network, explained)
    effects = [_effects(network, sample) for sample in tracked(samples, "Figure 6")]
    uplifts = [_uplifts(network, sample) for sample in tracked(samples, "Figure 7")]
    exact_uplift = network.ask(Effect(TREATMENT, on=OUTCOME, by=CELL)).table.select(*CELL, exact="estimate")
    return Findings(
        network,
        shap,
        causes,
        pl.concat(effects).with_columns(
            exact=network.ask(Effect(TREATMENT, on=OUTCOME)).table["estimate"][0]
        ),
        pl.concat(uplifts).join(exact_uplift, on=CELL, maintain_order="left"),
    )


def counted_sample(network: Network, rows: int, seed: int) -> pl.DataFrame:
    drawn = network.sample(rows, seed)
    return drawn.group_by(drawn.columns).len(COUNT).sort(drawn.columns)


def fit_xgboost(sample: pl.DataFrame, features: Sequence[str]) -> Any:
    """XGBoost at its defaults. It sums gradients over rows, so a count as a weight gives the same trees."""
    model = optional("xgboost", "paper").XGBClassifier(n_jobs=1)
    return model.fit(
        sample.select(features), sample[OUTCOME].to_numpy(), sample_weight=sample[COUNT].to_numpy()
    )


def _dependence(sample: pl.DataFrame, features: Sequence[str]) -> Dependence:
    """Read as any model is read: a Study would refuse the invalid sets."""
    predictor = as_predictor(fit_xgboost(sample, features), sample, on=OUTCOME, prefer="polars")
    return partial_dependence(predictor, sample, TREATMENT, (0, 1), sample[COUNT].cast(pl.Float64).to_numpy())


def _shap(sample: pl.DataFrame) -> pl.DataFrame:
    frames = []
    for model, features in WITH_AND_WITHOUT_VISITS.items():
        explainer = optional("shap", "paper").TreeExplainer(fit_xgboost(sample, features))
        distinct = sample.group_by(features).agg(pl.col(COUNT).sum()).sort(features)
        shares = np.asarray(explainer.shap_values(distinct.select(features).to_numpy()), dtype=float)
        frames += [
            distinct.select(model=pl.lit(model), variable=pl.lit(name), value=name, rows=COUNT, shap=share)
            for name, share in zip(features, shares.T, strict=True)
        ]
    return pl.concat(frames)


def _causes(network: Network, sample: pl.DataFrame) -> pl.DataFrame:
    study = Study(sample, network.graph, counts=COUNT)
    questions = [Effect(name, on=OUTCOME, level=sample[name].sort()[-1]) for name in OBSERVED]
    questions.append(Effect("Economy", on=OUTCOME, by="Profile"))
    tables = [
        study.ask(one).table.with_columns(exact=network.ask(one).table["estimate"]) for one in questions
    ]
    return pl.concat(tables, how="diagonal_relaxed").select(
        "treatment", "level", "baseline", "Profile", "estimate", "std_error", "conf_low", "conf_high", "exact"
    )


def _effects(network: Network, number: int) -> pl.DataFrame:
    sample = counted_sample(network, EFFECT_ROWS, seed=1_000 + number)
    rows: list[dict[str, Any]] = [
        {"sample": number, "method": method, "estimate": float(np.diff(_dependence(sample, features).pdp)[0])}
        for method, features in FEATURE_SETS.items()
    ]
    answer = Study(sample, network.graph, counts=COUNT).ask(Effect(TREATMENT, on=OUTCOME))
    own = answer.table.select("estimate", "conf_low", "conf_high").row(0, named=True)
    return pl.DataFrame([*rows, {"sample": number, "method": ASKCAUSE, **own}])


def _uplifts(network: Network, number: int) -> pl.DataFrame:
    """Each method's uplift for each row, averaged over the rows of a Profile and a Usage."""
    sample = counted_sample(network, UPLIFT_ROWS, seed=2_000 + number)
    uplifts = {
        method: np.diff(_dependence(sample, features).ice)[:, 0]
        for method, features in WITH_AND_WITHOUT_VISITS.items()
    }
    uplifts[ASKCAUSE] = (
        Study(sample, network.graph, counts=COUNT).ask(Uplift(TREATMENT, on=OUTCOME)).predict(sample)
    )
    return pl.concat(
        sample.with_columns(uplift=uplift)
        .group_by(CELL)
        .agg(estimate=weighted_mean(pl.col("uplift")))
        .sort(CELL)
        .select(pl.lit(number).alias("sample"), pl.lit(method).alias("method"), *CELL, "estimate")
        for method, uplift in uplifts.items()
    )


def weighted_mean(values: pl.Expr) -> pl.Expr:
    return (values * pl.col(COUNT)).sum() / pl.col(COUNT).sum()


def shap_sizes(shap: pl.DataFrame, model: str) -> dict[str, float]:
    """Each variable's mean absolute SHAP value in one model, the largest first."""
    sizes = shap.filter(model=model).group_by("variable").agg(size=weighted_mean(pl.col("shap").abs()))
    return dict(sizes.sort("size", descending=True).rows())
