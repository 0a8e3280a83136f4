"""An answer as plain text."""

import textwrap
from collections.abc import Iterable

from askcause.notices import Notice
from askcause.render.phrases import inert
from askcause.render.tables import text_table
from askcause.render.view import Section, View

WIDTH = 100


def answer_text(view: View, *, warnings: bool = True) -> str:
    """The finding, the table, the sections and, unless they are shown elsewhere, the warnings."""
    result = view.result
    sections = [*view.sections(), Section("Method", points=result.method), _readings(view)]
    blocks = [
        wrapped(view.finding()),
        text_table(view.table(), result.confidence),
        *(section_text(section, result.confidence) for section in sections),
        warnings_text(result.warnings) if warnings else "",
    ]
    return "\n\n".join(filter(None, blocks))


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


def _readings(view: View) -> Section:
    readings = "; ".join(f"{name}: {reading}" for name, reading in view.result.readings.items())
    return Section("How the columns were read", [readings] if readings else [])
