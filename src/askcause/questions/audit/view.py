"""How the answer to `Audit` is shown."""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from askcause.core.words import wrapped
from askcause.graph.model import MixedGraph, Path
from askcause.graph.picture import plot_graph
from askcause.graph.surgery import restricted
from askcause.questions.audit.brief import audit_brief
from askcause.questions.audit.plot import MOST_DRAWN, plot_audit
from askcause.questions.audit.question import AuditResult
from askcause.questions.audit.reasons import UNSETTLED
from askcause.questions.audit.wording import audit_finding, is_starred, misleading, summaries
from askcause.questions.drivers.labels import contrast, sides
from askcause.questions.drivers.view import cut_short, in_units, plans_sections, said_of, with_shared_cautions
from askcause.report import phrases
from askcause.report.brief import Brief
from askcause.report.tables import text_table
from askcause.report.text import section_text
from askcause.report.view import Section, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PICTURES = 3
MOST_EDGES_AROUND_A_PATH = 30
_CULPRITS = {
    "collider": "held fixed",
    "mediator": "held fixed",
    "leak": "leaks",
    "confounder": "not in the model",
}
_MEANINGS = {
    "reversed": "the model points the wrong way",
    "spurious": "the model leans on a variable that has no effect",
    "hidden": "the model all but misses a cause",
    "overstated": "the model makes the effect too large",
    "understated": "the model makes the effect too small",
    "inconclusive": "the table can neither fault the model nor clear it",
    "unknown": "there is no causal effect to compare with",
    "agrees": "the table rules out a gap that matters",
}


class AuditView(View):
    result: AuditResult

    def title(self) -> str:
        return f"Does the model know what changes {self.result.on}?"

    def finding(self) -> str:
        return with_shared_cautions(self.result, audit_finding(self.result))

    def brief(self) -> Brief:
        return audit_brief(self.result)

    def plot(self) -> "Figure":
        return plot_audit(self.result)

    def caption(self) -> str:
        result, rows = self.result, summaries(self.result)
        model = f"your {result.model}" if result.model_given else f"a {result.model} of all the variables"
        notes = [
            f"Left: how {model} explains its predictions. Each dot is a row, and lies to the right if "
            "the variable pushed its prediction up. Right: the change that the model predicts, and the "
            "causal effect with its "
            f"{phrases.interval_name(self.result.confidence)}. Shaded rows mislead."
        ]
        if self.result.table.height > len(rows):
            notes.append("A variable with several levels shows the one with the gravest verdict.")
        if self.result.shap["value"].is_nan().any():
            notes.append("Grey dots are blanks, or unordered categories other than the two compared.")
        if len(rows) > MOST_DRAWN:
            notes.append(f"Only {MOST_DRAWN} of the {len(rows):,} variables are drawn.")
        return " ".join(notes)

    def table(self) -> pl.DataFrame:
        """In the units of the finding and the picture."""
        table, unit = self.result.table, "" if self.result.event is None else " (points)"
        rows = table.to_dicts()
        model, effect, low, high = in_units(self.result, "model_effect", "estimate", "conf_low", "conf_high")
        unknown = table["verdict"] == "unknown"
        unbounded = unknown | (table["std_error"] == 0)
        contrasts = [contrast(row) or None for row in rows]
        return pl.DataFrame(
            {
                "variable": table["treatment"],
                "contrast": pl.Series(contrasts, dtype=pl.String),
                "verdict": table["verdict"],
                f"model says{unit}": model,
                "causal effect": effect.zip_with(~unknown, effect.clear(len(rows))),
                "conf_low": low.cast(pl.String).set(unbounded, None),
                "conf_high": high.cast(pl.String).set(unbounded, None),
            }
        )

    def table_note(self) -> str:
        unit = "" if self.result.event is None else ", in percentage points"
        given = set(self.result.table["verdict"])
        meanings = "; ".join(
            f"{verdict}, {meaning}" for verdict, meaning in _MEANINGS.items() if verdict in given
        )
        return f"Both effects are changes in {phrases.outcome(self.result)}{unit}. The verdicts: {meanings}."

    def summary(self) -> str:
        reasons = [Section(_why(row), row["paragraphs"]) for row in misleading(self.result)]
        sections = map(section_text, [*self._in_part(), *reasons])
        return "\n\n".join([wrapped(self.finding()), text_table(self.table()), *sections])

    def _in_part(self) -> list[Section]:
        starred = [row for row in self.result.table.to_dicts() if is_starred([row])]
        times = Counter(row["treatment"] for row in starred)
        for row in starred:
            if times[row["treatment"]] > 1:
                row["treatment"] += f" ({' vs '.join(sides(row))})"
        points = cut_short(said_of(starred, "among"))
        return [Section("* Compared in the rows where both values occur", points=points)] if points else []

    def sections(self) -> list[Section]:
        wrong = misleading(self.result)
        pictured = [row for row in wrong if row["path"]][:MOST_PICTURES]
        others = [
            f"{row['name']} ({row['verdict']}): {row['reason']}" for row in wrong if row not in pictured
        ]
        whole = partial(plot_graph, self.result.graph, {self.result.on: "outcome"})
        return [
            *self._in_part(),
            *(
                Section(
                    _why(row),
                    row["paragraphs"],
                    figure=partial(self._picture, row),
                )
                for row in pictured
            ),
            Section(f"Where {'else ' * bool(pictured)}the model misleads", points=cut_short(others)),
            Section("What could not be settled", points=cut_short(self._unsettled())),
            Section("The graph", figure=None if pictured else whole),
            *plans_sections(self.result),
        ]

    def _unsettled(self) -> list[str]:
        """A small table leaves most variables inconclusive, so their faults are summed up."""
        rows = [row for row in summaries(self.result) if row["verdict"] in ("unknown", "inconclusive")]
        expected = {"reason": f"{UNSETTLED} The graph expects one: the column reason, in the JSON, says why."}
        return said_of([row | expected if row["fault"] else row for row in rows], "reason")

    def _picture(self, row: dict[str, Any]) -> "Figure":
        """The guilty path: in the whole graph if that is small, else among its own variables."""
        graph = self.result.graph
        path = _path(graph, row)
        roles = dict.fromkeys(row["culprits"], _CULPRITS.get(row["fault"], ""))
        roles |= {row["name"]: "treatment", self.result.on: "outcome"}
        around = (
            graph
            if len(graph.edges) <= MOST_EDGES_AROUND_A_PATH
            else restricted(graph, [*path.nodes, row["name"], self.result.on, *row["culprits"][:1]])
        )
        return plot_graph(around, roles, marked=[path])


def _why(row: dict[str, Any]) -> str:
    return f"Why {row['name']} is {row['verdict']}"


def _path(graph: MixedGraph, row: dict[str, Any]) -> Path:
    steps = {str(edge): edge for edges in graph.edges_at.values() for edge in edges}
    return Path(tuple(steps[text] for text in row["path"]))
