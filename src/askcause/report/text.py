"""An answer as plain text."""

import textwrap
from collections.abc import Iterable

from askcause.core.words import titled, warnings_text, wrapped
from askcause.identify.plans import Plan
from askcause.report.tables import text_table
from askcause.report.view import Section, View, plan_sections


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
    lines = [titled(section.title, section.paragraphs, section.points)]
    if section.table is not None:
        lines.append(textwrap.indent(text_table(section.table, confidence), "  "))
    return "\n".join(lines)
