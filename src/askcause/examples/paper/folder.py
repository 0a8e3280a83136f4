"""The figures and their numbers, as files in one folder."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from askcause.core.errors import InputError
from askcause.core.files import PathLike, check_target, replacing
from askcause.data.writing import write_table
from askcause.examples.paper import figures
from askcause.examples.paper.claims import Claim
from askcause.examples.paper.experiments import ALL, NO_VISITS, Findings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES: dict[str, Callable[[Findings], "Figure"]] = {
    "figure3.png": figures.network_figure,
    "figure4.png": partial(figures.shap_figure, model=ALL, number=4),
    "figure5.png": partial(figures.shap_figure, model=NO_VISITS, number=5),
    "figure6.png": figures.effect_figure,
    "figure7.png": figures.uplift_figure,
}
TABLES: dict[str, Callable[[Findings], pl.DataFrame]] = {
    f"{name}.csv": attrgetter(name) for name in ("shap", "causes", "effects", "uplifts")
}
CLAIMS = "claims.csv"
DOTS_AN_INCH = 110


def prepare_folder(path: PathLike) -> Path:
    """Make the folder if need be, and refuse now what could not be written after the work."""
    folder = Path(path).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}. Choose another name.") from error
    for name in (*FIGURES, *TABLES, CLAIMS):
        check_target(folder / name)
    return folder


def write_folder(folder: Path, findings: Findings, claims: Sequence[Claim]) -> None:
    for name, table in TABLES.items():
        write_table(table(findings), folder / name)
    write_table(pl.DataFrame(claims), folder / CLAIMS)
    for name, draw in FIGURES.items():
        with replacing(folder / name) as draft:
            draw(findings).savefig(draft, dpi=DOTS_AN_INCH)
