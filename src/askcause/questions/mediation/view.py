"""How the answer to `Mediation` is shown."""

from typing import TYPE_CHECKING, TypeAlias

from askcause.core.style import drawing
from askcause.core.values import names_in
from askcause.core.words import counted, label, listed, shown
from askcause.questions.mediation.question import Mediation, MediationResult
from askcause.report import phrases
from askcause.report.phrases import outcome
from askcause.report.plots import draw_intervals, headline, height_for, label_rows, part_drawn
from askcause.report.result import Row
from askcause.report.view import Section, View, plan_sections

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Split: TypeAlias = tuple[Row, Row, Row]

MOST_TOLD, MOST_DRAWN = 2, 10


class MediationView(View):
    result: MediationResult
    question: Mediation

    @property
    def _through(self) -> str:
        return listed(names_in(self.question.through))

    @property
    def _splits(self) -> list[Split]:
        """The total, direct and indirect rows of each level."""
        rows = self.result.table.to_dicts()
        return list(zip(rows[::3], rows[1::3], rows[2::3], strict=True))

    def title(self) -> str:
        return f"The effect of {self.question.treatment} on {self.question.on} through {self._through}"

    def finding(self) -> str:
        plan, splits = self.result.plan, self._splits
        if plan and not plan.has_effect:
            return (
                f"Changing {self.question.treatment} has no effect on {self.question.on}, through "
                f"{self._through} or otherwise: the graph has no causal path from the one to the other."
            )
        told = [self._told(split) for split in splits[:MOST_TOLD]]
        if untold := splits[MOST_TOLD:]:
            told.append(f"The table has {counted(len(untold), 'more level')}.")
        return phrases.with_cautions(self.result, " ".join(told))

    def table_note(self) -> str:
        treatment = self.question.treatment
        return (
            f"direct is the effect of changing {treatment} with {self._through} left as at the baseline. "
            f"indirect is the further effect of letting {self._through} follow, with {treatment} at the "
            "level. They add up to total."
        ) + " An estimate of 0.01 is one percentage point." * (self.result.event is not None)

    def sections(self) -> list[Section]:
        return plan_sections(self.result.plan)

    def caption(self) -> str:
        return f"{phrases.dots_and_bars(self.result)}The direct and indirect effects add up to the total."

    def plot(self) -> "Figure":
        splits = self._splits[:MOST_DRAWN]
        name, factor = phrases.change_axis(self.result)
        with drawing(7.5, height_for(4 * len(splits))) as figure:
            panels = figure.subplots(len(splits), sharex=True, squeeze=False)[:, 0]
            for axes, split in zip(panels, splits, strict=True):
                draw_intervals(axes, split, factor=factor)
                label_rows(axes, ["Total", "Direct: by other ways", f"Indirect: through {self._through}"])
                axes.set_title(label(phrases.contrast(split[0]), 60, 1), loc="left", size=10, weight="normal")
            panels[-1].set_xlabel(label(name, 56))
            headline(figure, self.title() + part_drawn(len(splits), len(self._splits), "levels"))
        return figure

    def _told(self, split: Split) -> str:
        total, direct, indirect = split
        level, baseline = shown(total["level"]), shown(total["baseline"])
        setting = f"Setting {self.question.treatment} to {level} rather than {baseline}"
        if self._sign(total):
            whole = phrases.moves(self.result, total, outcome(self.result))
        else:
            whole = f"has no {'' if self.result.exact else 'clear '}total effect on {outcome(self.result)}"
            whole += "" if self.result.exact else f": the estimate is {self._size(total)}"
        return (
            f"{setting} {whole}. The indirect effect, through {self._through}, is {self._size(indirect)}, "
            f"and the direct effect is {self._size(direct)}.{self._share(split)}"
        )

    def _share(self, split: Split) -> str:
        """A share means something only if the total is clear of 0, and neither part works against it."""
        total, direct, indirect = split
        if self._sign(direct) * self._sign(indirect) < 0:
            return " The two pull in opposite directions."
        if not self._sign(indirect) or self._sign(total) != self._sign(indirect):
            return ""
        share = indirect["estimate"] / total["estimate"]
        if not 0.005 <= share < 0.995:
            return ""
        about = "" if self.result.exact else "about "
        return f" So {about}{share:.0%} of the effect passes through {self._through}."

    def _size(self, row: Row) -> str:
        if self.result.exact:
            return phrases.change(self.result, row["estimate"])
        if row["estimate"] == row["std_error"] == 0:
            return "exactly 0"
        return phrases.estimated(self.result, row)

    def _sign(self, row: Row) -> int:
        """1 or -1 where the row's direction is clear, else 0."""
        low, high = (row["estimate"],) * 2 if self.result.exact else (row["conf_low"], row["conf_high"])
        return 0 if low is None else (low > 0) - (high < 0)
