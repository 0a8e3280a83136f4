"""Measure askcause beside its peers, and print Markdown tables. Run it on an idle machine."""

import argparse
import os
import platform
from importlib.metadata import version
from pathlib import Path

import ablation
import accuracy
import planning
import scale
import speed

PACKAGES = ("askcause", "doubleml", "econml", "dowhy", "lightgbm", "polars", "scikit-learn")


def show(title: str, rows: list[dict[str, object]]) -> None:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(map(str, row.values())) for row in rows)]
    print(f"\n## {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        help="speed, acic, ihdp, coverage, messy, ablation, scale, planning; by default all",
    )
    parser.add_argument(
        "--ihdp", type=Path, help="a folder with ihdp_covariates.csv and ihdp_outcomes.csv.gz"
    )
    parser.add_argument("--samples", type=float, default=1, help="a factor on the number of coverage samples")
    parser.add_argument("--alone", action="store_true", help="measure coverage without DoubleML")
    options = parser.parse_args()
    parts = {
        "speed": speed.measure,
        "acic": accuracy.acic,
        "ihdp": lambda: accuracy.ihdp(options.ihdp),
        "coverage": lambda: accuracy.coverage(options.samples, not options.alone),
        "ablation": lambda: ablation.measure(options.samples),
        "messy": lambda: accuracy.messy_tables(options.samples),
        "scale": scale.measure,
        "planning": planning.measure,
    }
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    print(
        f"{os.cpu_count()} cores, Python {platform.python_version()},",
        *(f"{name} {version(name)}" for name in PACKAGES),
    )
    for name in options.parts or parts:
        if name == "ihdp" and options.ihdp is None:
            print("\nIHDP is skipped: no package ships it. Give its folder with --ihdp.")
        else:
            show(name, parts[name]())


if __name__ == "__main__":
    main()
