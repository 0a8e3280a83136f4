"""Files to download: the graph's text, its picture with a legend, and the report."""

import io
import tempfile
import warnings
from pathlib import Path

import askcause as ac
from askcause.app.graph_view import plan_of
from askcause.app.project import Project
from askcause.core.style import any_glyphs
from askcause.graph.looks import look_of

_MEANINGS = {
    "treatment": "Treatment: what is changed",
    "outcome": "Outcome: what is measured",
    "adjusted": "Adjusted for: held fixed",
    "used": "Used by the formula",
    "mediator": "Mediator: carries the effect",
    "instrument": "Instrument",
    "barred": "Kept out: it would bias the answer",
    "latent": "Not observed",
    "unneeded": "Any other variable",
}


def exported(project: Project, suffix: str) -> bytes:
    """`suffix` is html for the report, and png, svg, dot or txt for the graph."""
    if suffix == "html":
        return _report(project)
    if suffix in ("png", "svg"):
        return _picture(project, suffix)
    with tempfile.TemporaryDirectory(dir=project.folder, prefix=".") as folder:
        file = Path(folder, f"graph.{suffix}")
        project.sketch.graph.save(file)
        return file.read_bytes()


def _report(project: Project) -> bytes:
    chosen = project.kept.report
    answers = map(ac.load, project.answers.stored(chosen.left_out))
    # The labels are those of real columns, so one that resembles another name is no slip.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return ac.report(answers, title=chosen.title or None, labels=chosen.labels).to_html().encode()


def _picture(project: Project, suffix: str) -> bytes:
    from matplotlib.patches import Patch

    graph, plan = project.sketch.graph, plan_of(project.kept)
    figure, roles = (plan.plot(), plan.roles) if isinstance(plan, ac.Plan) else (graph.plot(), {})
    present = {"latent" if name in graph.latent else roles.get(name, "unneeded") for name in graph.nodes}
    looks = {_MEANINGS[role]: look_of(role) for role in _MEANINGS if role in present}
    keys = [
        Patch(facecolor=look.fill, edgecolor=look.border, linestyle=look.dashes) for look in looks.values()
    ]
    figure.legend(
        keys, list(looks), loc="upper left", bbox_to_anchor=(0, 0), ncols=2, frameon=False, fontsize=8
    )
    picture = io.BytesIO()
    with any_glyphs():
        figure.savefig(picture, format=suffix, bbox_inches="tight")
    return picture.getvalue()
