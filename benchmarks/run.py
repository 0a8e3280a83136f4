"""Measure askcause beside its peers, and print Markdown tables. Run it on an idle machine."""

import argparse
import os
import platform
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import ablation
import accuracy
import change
import decisions
import hidden_causes
import planning
import scale
import speed
import survival
import what_if

PACKAGES = ("askcause", "doubleml", "econml", "dowhy", "lightgbm", "polars", "scikit-learn")


def show(title: str, rows: list[dict[str, object]]) -> None:
    cells = ([f"{one:.4g}" if isinstance(one, float) else str(one) for one in row.values()] for row in rows)
    lines = [list(rows[0]), ["---"] * len(rows[0]), *cells]
    print(f"\n## {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


PARTS: dict[str, Callable[[argparse.Namespace], list[dict[str, object]]]] = {
    "speed": lambda options: speed.measure(options.telco),
    "acic": lambda _: accuracy.acic(),
    "ihdp": lambda options: accuracy.ihdp(options.ihdp),
    "coverage": lambda options: accuracy.coverage(options.samples, not options.alone),
    "ablation": lambda options: ablation.measure(options.samples),
    "messy": lambda options: accuracy.messy_tables(options.samples),
    "time-coverage": lambda options: survival.coverage(options.samples),
    "time-cost": lambda _: survival.cost(),
    "decisions": lambda options: decisions.measure(options.samples),
    "decisions-coverage": lambda options: decisions.coverage(options.samples),
    "decisions-cost": lambda _: decisions.scoring(),
    "what-if": lambda options: what_if.measure(options.samples),
    "row-bounds": lambda _: what_if.row_bounds(),
    "best-value": lambda options: what_if.best_value(options.samples),
    "change": lambda options: change.beside_dowhy(options.samples),
    "change-coverage": lambda options: change.measure(options.samples),
    "change-cost": lambda _: change.wide(),
    "slope-coverage": lambda options: hidden_causes.slope_coverage(options.samples),
    "bounds-coverage": lambda options: hidden_causes.bounds_coverage(options.samples),
    "hidden-cost": lambda _: hidden_causes.measure(),
    "scale": lambda _: scale.measure(),
    "planning": lambda _: planning.measure(),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument(
        "--ihdp", type=Path, help="a folder with ihdp_covariates.csv and ihdp_outcomes.csv.gz"
    )
    parser.add_argument("--telco", type=Path, help="IBM's Telco-Customer-Churn.csv, to time its audit")
    parser.add_argument("--samples", type=float, default=1, help="a factor on the number of samples")
    parser.add_argument("--alone", action="store_true", help="measure coverage without DoubleML")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    print(
        f"{os.cpu_count()} cores, Python {platform.python_version()},",
        *(f"{name} {version(name)}" for name in PACKAGES),
    )
    for name in options.parts or PARTS:
        if name == "ihdp" and options.ihdp is None:
            print("\nIHDP is skipped: no package ships it. Give its folder with --ihdp.")
        else:
            show(name, PARTS[name](options))


if __name__ == "__main__":
    main()
