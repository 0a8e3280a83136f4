"""The paradox on the renewal network: one table, two models, opposite advice, and the exact answer."""

import json
from dataclasses import dataclass
from importlib.resources import as_file, files

import polars as pl

from askcause.core.words import listed, wrapped
from askcause.network import Network
from askcause.questions.audit import AuditAnswer
from askcause.questions.effect import Effect, EffectAnswer
from askcause.report.answer import Answer
from askcause.report.document import as_json
from askcause.study import Study

ROWS = 50_000
QUESTION = Effect("Discount", on="Renewal")

_SETTING = (
    f"A phone company has records of {ROWS:,} customers and asks: does a discount make them renew? "
    "They are drawn from a known network, so the true answer is known too. It is a reconstruction of the "
    "example of Hadj Ali, Le Biannic and Wuillemin (2023), whose own probabilities are not available."
)
_GRAPH = """\
    Economy ---> Usage ---> Discount ---> Visits
                  ^ |          |            ^
                  | +-------+  |            |
                  |         v  v            |
               Profile ---> Renewal <--- Loyalty (not recorded)"""
_WHY = (
    "Loyal customers visit the website, and so do those with a discount. Among visitors, then, the ones with "
    "a discount are the less loyal, and a model that sees Visits blames the discount for that."
)


@dataclass(frozen=True)
class Demo:
    tailored: EffectAnswer
    exact: Answer
    audit: AuditAnswer

    @classmethod
    def run(cls) -> "Demo":
        network = renewal_network()
        study = Study(network.sample(ROWS), network.graph)
        return cls(study.ask(QUESTION), network.ask(QUESTION), study.audit(on=str(QUESTION.on)))

    @property
    def usual_effect(self) -> float:
        """What the model of all columns says about the discount."""
        return float(
            self.audit.table.filter(pl.col("treatment") == QUESTION.treatment)["model_effect"].item()
        )

    @property
    def exact_effect(self) -> float:
        return float(self.exact.table["estimate"].item())

    def to_json(self) -> str:
        """The audit's document, with the three effects under `demo`."""
        effects = {
            "note": _SETTING,
            "all_columns": self.usual_effect,
            "tailored": self.tailored.estimate,
            "tailored_interval": self.tailored.interval,
            "exact": self.exact_effect,
        }
        return as_json(demo=effects, **json.loads(self.audit.to_json()))

    def to_text(self) -> str:
        plan, row = self.tailored.plan, self.tailored.table.row(0, named=True)
        assert plan
        low, high = (f"{100 * row[bound]:+.1f}" for bound in ("conf_low", "conf_high"))
        blocks = [
            wrapped(_SETTING),
            _GRAPH,
            _step(1, "The usual way: fit one model on every column, and ask it.", self.usual_effect),
            _step(
                2,
                f"Let the graph choose the columns: {listed(plan.features)}.",
                self.tailored.estimate,
                f" (95% interval {low} to {high})",
            ),
            _step(3, "The truth, computed exactly from the network.", self.exact_effect),
            wrapped(_WHY),
            "4. The audit finds such faults in any model, from the table and the graph alone.",
            self.audit.to_summary(),
        ]
        return "\n\n".join(blocks)


def renewal_network() -> Network:
    with as_file(files("askcause.examples") / "renewal.bif") as path:
        return Network(path, latent=["Loyalty"])


def _step(number: int, heading: str, effect: float, doubt: str = "") -> str:
    verdict = "helps" if effect > 0 else "hurts"
    return f"{number}. {heading}\n   The discount {verdict}: {100 * effect:+.1f} points of renewal{doubt}."
