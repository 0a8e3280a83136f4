"""CPU seconds, with every library already imported unless a whole command is timed."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
import tools
from designs import confounded_by, mixed

import askcause as ac


def renewal_rows(rows: int, seed: int = 0) -> pl.DataFrame:
    network = ac.Network(str(files("askcause.examples") / "renewal.bif"), latent=["Loyalty"])
    return network.sample(rows, seed).select("Profile", "Usage", t="Discount", y="Renewal")


def effect_command(path: Path, confounders: list[str]) -> list[str]:
    question = ["--graph", confounded_by(confounders), "--treatment", "t", "--on", "y", "--json"]
    return [sys.executable, "-m", "askcause", "effect", str(path), *question]


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median CPU time, of this process and its children."""

    def now() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    def once() -> float:
        start = now()
        work()
        return now() - start

    return median(once() for _ in range(repeats))


def measure(telco: Path | None = None) -> list[dict[str, object]]:
    for tool in (tools.askcause, tools.doubleml, tools.econml_tree):
        tool(mixed(500, 0).table)
    audit = _audit(telco) if telco else []
    return [*_discrete(), *_nonlinear(), *audit, *_drivers(), *_attributions(), *_whole_commands()]


def _row(work: str, tool: str, time_taken: float, error: float | None = None) -> dict[str, object]:
    return {
        "Work": work,
        "Tool": tool,
        "CPU s": f"{time_taken:.3g}",
        "Error": "" if error is None else f"{error:.4f}",
    }


def _discrete() -> list[dict[str, object]]:
    table, work = renewal_rows(1_000_000), "1M discrete rows"
    return [
        _row(work, "polars group-by", seconds(lambda: table.group_by(table.columns).len(), 21)),
        _row(work, "askcause", seconds(lambda: tools.askcause(table), 21)),
        _row(work, "EconML, trees", seconds(lambda: tools.econml_tree(table), 1)),
        _row(work, "DoubleML, LightGBM", seconds(lambda: tools.doubleml(table), 1)),
    ]


def _nonlinear() -> list[dict[str, object]]:
    """The error is the root mean squared distance from the oracle: the noise that all share is left out."""
    samples, rows = [mixed(100_000, seed) for seed in range(5)], []
    for name, tool in {"askcause": tools.askcause, "DoubleML, LightGBM": tools.doubleml}.items():
        start = time.process_time()
        errors = np.array([tool(sample.table)[0] - sample.oracle for sample in samples])
        taken = (time.process_time() - start) / len(samples)
        rows.append(_row("100,000 rows, 12 confounders", name, taken, np.sqrt(np.mean(errors**2))))
    return rows


def _audit(telco: Path) -> list[dict[str, object]]:
    """Beside one effect by DoubleML on that table: of paperless billing, given every other column."""
    graph, work = Path(__file__).parents[1] / "docs" / "telco.dot", "The telco table"
    marks = {"t": pl.col("PaperlessBilling") == "Yes", "y": pl.col("Churn") == "Yes"}
    table = pl.read_csv(telco).with_columns(**marks).cast({"t": int})
    table = table.drop("customerID", "TotalCharges", "PaperlessBilling", "Churn")
    return [
        _row(work, "askcause, the audit", seconds(lambda: ac.Study(telco, graph).audit(on="Churn"), 3)),
        _row(work, "DoubleML, one effect", seconds(lambda: tools.doubleml(table), 3)),
    ]


def many_causes(causes: int, rows: int = 10_000) -> ac.Study:
    """Half are marks and half numbers. Each follows the two before it, and all bear on the outcome."""
    rng, columns, edges = np.random.default_rng(0), {}, []
    for place in range(causes):
        name, parents = f"x{place}", list(columns)[-2:]
        drawn = sum(0.5 * np.tanh(columns[one]) for one in parents) + rng.normal(size=rows)
        columns[name] = drawn if place % 2 else 1 * (drawn > 0)
        edges += [*(f"{one} -> {name}" for one in parents), f"{name} -> y"]
    outcome = sum(map(np.tanh, columns.values())) / np.sqrt(causes) + rng.normal(size=rows)
    return ac.Study(pl.DataFrame({**columns, "y": outcome}), "; ".join(edges))


def _drivers() -> list[dict[str, object]]:
    return [
        _row(
            "Drivers, 10,000 rows",
            f"askcause, {causes} causes",
            seconds(lambda causes=causes: many_causes(causes).ask(ac.Drivers("y")), repeats),
        )
        for causes, repeats in ((5, 3), (50, 1))
    ]


def _attributions() -> list[dict[str, object]]:
    rng = np.random.default_rng(0)
    columns, edges = {}, []
    for name in (f"x{number}" for number in range(10)):
        causes = [cause for cause in columns if rng.random() < 0.35]
        columns[name] = sum(np.tanh(columns[cause]) for cause in causes) + rng.normal(size=1_000)
        edges += [*(f"{cause} -> {name}" for cause in causes), f"{name} -> y"]
    outcome = sum(columns.values()) / 2 + columns["x0"] * columns["x1"] + rng.normal(size=1_000)
    table = pl.DataFrame({**columns, "y": outcome})
    study = ac.Study(table, "; ".join(edges))
    return [
        _row(
            "Shares of 1,000 rows, 10 continuous variables",
            f"askcause, {kind}",
            seconds(lambda kind=kind: study.ask(ac.Attribution("y", kind=kind)).shares(table), 1),
        )
        for kind in ("do", "causal", "asymmetric", "flow")
    ]


def _whole_commands() -> list[dict[str, object]]:
    compileall.compile_dir(Path(ac.__file__).parent, quiet=1)  # as pip did for the peers
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "renewal.csv")
        renewal_rows(1_000_000).write_csv(path)
        commands = {
            "askcause effect, 1M rows of CSV": effect_command(path, ["Profile", "Usage"]),
            "import askcause": [sys.executable, "-c", "import askcause"],
            "import dowhy": [sys.executable, "-c", "import dowhy"],
        }
        return [
            _row(
                "A whole process",
                name,
                seconds(lambda c=command: subprocess.run(c, check=True, capture_output=True), 5),
            )
            for name, command in commands.items()
        ]
