"""An answer as plain text."""

import textwrap
from collections.abc import Iterable

from askcause.identify.plans import Plan
from askcause.notices import Notice
from askcause.render.phrases import inert
from askcause.render.plan import plan_sections
from askcause.render.tables import text_table
from askcause.render.view import Section, View

WIDTH = 100


def answer_text(view: View, *, warnings: bool = True) -> str:
    """The finding, the table, the sections and, unless they are shown elsewhere, the warnings."""
    result = view.result
    blocks = [
        wrapped(view.finding()),
        text_table(view.table(), result.confidence),
        *(section_text(section, result.confidence) for section in view.all_sections()),
        warnings_text(result.warnings) if warnings else "",
    ]
    return "\n\n".join(filter(None, blocks))


def plan_text(plan: Plan, alternatives: Iterable[Iterable[str]]) -> str:
    """A plan on its own, with the other sets that would do."""
    others = Section("Other valid sets", points=[", ".join(names) or "no column" for names in alternatives])
    sections = [*plan_sections(plan), others]
    return "\n\n".join(filter(None, map(section_text, sections)))


def section_text(section: Section, confidence: float = 0.95) -> str:
    if not section.has_text:
        return ""
    lines = [inert(section.title)]
    lines += [wrapped(paragraph, "  ") for paragraph in section.paragraphs]
    lines += [wrapped(point, "  - ") for point in section.points]
    if section.table is not None:
        lines.append(textwrap.indent(text_table(section.table, confidence), "  "))
    return "\n".join(lines)


def warnings_text(warnings: Iterable[Notice]) -> str:
    return "\n".join(wrapped(f"Warning ({warning.code}): {warning.message}", hang=2) for warning in warnings)


def wrapped(text: str, lead: str = "", hang: int = 0) -> str:
    """One paragraph, with `lead` before its first line and the others aligned under it."""
    return textwrap.fill(
        inert(text),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * (len(lead) + hang),
        break_long_words=False,
        break_on_hyphens=False,
    )
