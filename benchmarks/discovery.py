"""How often the true effect is among the possible effects of a discovered graph.

    python benchmarks/discovery.py sachs.bif alarm.bif [--method miic] [--samples 5] [--questions 20]

Each sample of a network gives one discovered graph, which is asked about random pairs of a cause and one of
its descendants. Each question sets the treatment's last state against its first, on the outcome's last state.
"""

import argparse
import itertools
import time
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

import askcause as ac
from askcause.graph.network_file import read_network


def random_questions(path: Path, how_many: int, seed: int) -> list[dict[str, object]]:
    graph, states = ac.Network(path).graph, read_network(path).states
    pairs = [(a, b) for a, b in itertools.permutations(graph.nodes, 2) if b in graph.descendants([a])]
    chosen = (pairs[at] for at in np.random.default_rng(seed).permutation(len(pairs))[:how_many])
    return [
        {"treatment": a, "on": b, "level": states[a][-1], "baseline": states[a][0], "event": states[b][-1]}
        for a, b in chosen
    ]


def covers(table: pl.DataFrame, truth: float) -> bool:
    return bool(((table["conf_low"] - 1e-9 <= truth) & (truth <= table["conf_high"] + 1e-9)).any())


def measure(path: Path, options: argparse.Namespace) -> None:
    network, tally = ac.Network(path), Counter()
    true_pairs = {frozenset((edge.a, edge.b)) for edge in network.graph.edges}
    for seed in range(options.samples):
        rows = network.sample(options.rows, seed=seed)
        questions = random_questions(path, options.questions, seed)
        start = time.process_time()
        # Stability does not change the graph, so only the timed sample pays for it.
        graph = ac.discover(rows, method=options.method, resamples=0 if seed else None)
        found, known = ac.Study(rows, graph), ac.Study(rows, network.graph)
        if seed == 0:
            found.ask(ac.PossibleEffects(**questions[0]))
            print(f"{path.name}: discovery and one question took {time.process_time() - start:.1f} CPU s")
        pairs = {frozenset((edge.a, edge.b)) for edge in graph.edges}
        tally.update(missed=len(true_pairs - pairs), false=len(pairs - true_pairs), asked=len(questions))
        for question in questions:
            truth = network.ask(ac.Effect(**question)).estimate
            tally["control"] += covers(known.ask(ac.Effect(**question)).table, truth)
            try:
                possible = found.ask(ac.PossibleEffects(**question)).table
            except ac.AskcauseError:
                tally["refused"] += 1
                continue
            near = (possible["estimate"] - truth).abs().min() <= 0.02
            tally.update(covered=int(covers(possible, truth)), near=int(near), ways=possible.height)
    asked = tally["asked"]
    print(
        f"  of {len(true_pairs)} edges, {tally['missed'] / options.samples:.1f} missed and "
        f"{tally['false'] / options.samples:.1f} false, on average\n"
        f"  of {asked} questions, {tally['refused']} refused; the truth was inside an interval in "
        f"{tally['covered']}, and within 0.02 of an estimate in {tally['near']}\n"
        f"  {tally['ways'] / (asked - tally['refused']):.1f} possible effects for each question\n"
        f"  with the true graph, the truth was inside the interval in {tally['control']}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("networks", nargs="+", type=Path)
    parser.add_argument("--method", default="miic", choices=["miic", "pc", "ges"])
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--questions", type=int, default=20)
    arguments = parser.parse_args()
    for network_path in arguments.networks:
        measure(network_path, arguments)
