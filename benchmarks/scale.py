"""Time and peak memory of the whole command on large Parquet files."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import polars as pl
from designs import mixed, yes_or_no
from speed import effect_command, renewal_rows

# A child's peak memory starts at its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3], file=sys.stderr)
"""
ROWS_IN_A_FILE = 1_000_000
KINDS: dict[str, tuple[Callable[[int], pl.DataFrame], float, tuple[int, ...]]] = {
    "Discrete": (lambda seed: renewal_rows(ROWS_IN_A_FILE, seed), 0.065099, (10, 100)),
    "5 continuous confounders": (lambda seed: yes_or_no(ROWS_IN_A_FILE, seed).table, 0.08, (1, 10, 100)),
    "12 mixed confounders": (lambda seed: mixed(ROWS_IN_A_FILE, seed).table, 1.0, (1, 10)),
}


def measure() -> list[dict[str, object]]:
    rows = []
    for kind, (draw, truth, sizes) in KINDS.items():
        with tempfile.TemporaryDirectory() as folder:
            for seed in range(max(sizes)):
                part = draw(seed)
                part.write_parquet(Path(folder, f"{seed}.parquet"))
                if seed + 1 in sizes:
                    measured = _run(effect_command(Path(folder), part.drop("t", "y").columns))
                    rows.append({"Table": kind, "Rows": f"{seed + 1}M", **measured, "Truth": truth})
    return rows


def timed(command: list) -> tuple[bytes, dict[str, str]]:
    """What a command prints, with its CPU time and peak memory."""
    done = subprocess.run([sys.executable, "-c", LAUNCHER, *command], capture_output=True, check=True)
    user, system, peak = map(float, done.stderr.split()[-3:])
    gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
    return done.stdout, {"CPU s": f"{user + system:.1f}", "Peak GB": f"{gigabytes:.2f}"}


def _run(command: list[str]) -> dict[str, str]:
    printed, cost = timed(command)
    [row] = json.loads(printed)["rows"]
    return cost | {"Interval": f"{row['conf_low']:.5f} to {row['conf_high']:.5f}"}
