"""How often the audit faults a good model, clears a bad one and finds real faults, under several margins.

python benchmarks/audit_margins.py [TABLES]     # tables of each kind and size; 3 by default
"""

import sys
from collections import defaultdict
from itertools import product
from unittest.mock import patch

import lightgbm
import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac
from askcause.examples.demo import renewal_network
from askcause.questions.audit import estimation, findings, verdicts
from askcause.questions.audit.verdicts import Margin
from askcause.questions.audit.wording import MISLEADING
from askcause.questions.drivers.driver import estimate_driver

TRIED = {
    "FAULT": [Margin(0, 0), Margin(0.1, 0.02), Margin(0.2, 0.02), Margin(0.3, 0.02)],
    "EQUIVALENCE": [
        *(Margin(0, np.inf), Margin(0.2, 0.02), Margin(0.4, 0.05), Margin(0.4, 0.075), Margin(0.4, 0.1)),
        *(Margin(0.5, 0.075), Margin(0.6, 0.075)),
    ],
}
SLOPES = {"B1": 1.0, "B2": -0.5, "B3": 0.2, "Level": 0.4, "X1": 0.7, "X2": -0.2, "NoiseB": 0, "NoiseX": 0}
GRAPH = "; ".join(f"{name} -> Y" if slope else name for name, slope in SLOPES.items())
FAULTS = {"Discount": "reversed", "Visits": "spurious", "Economy": "hidden"}


def independent_causes(rows, binary, seed):
    random = np.random.default_rng(seed)
    columns = {
        name: random.normal(size=rows)
        if "X" in name
        else random.integers(3 if name == "Level" else 2, size=rows)
        for name in SLOPES
    }
    index = sum(slope * columns[name] for name, slope in SLOPES.items()) - 0.8
    outcome = (random.random(rows) < expit(index)).astype(int) if binary else index + random.normal(size=rows)
    return pl.DataFrame(columns | {"Y": outcome})


def models(table, binary):
    """A model of the right form, and trees that were tuned a little."""
    features, outcome = table.drop("Y").to_pandas(), table["Y"].to_numpy()
    trees = lightgbm.LGBMClassifier if binary else lightgbm.LGBMRegressor
    yield "linear", (LogisticRegression() if binary else LinearRegression()).fit(features, outcome)
    yield "shallow trees", trees(max_depth=2, n_jobs=1, verbose=-1).fit(features, outcome)
    yield "none given", None


def comparisons(study, model, on):
    """Each contrast's variable, and the numbers by which it was judged."""
    judged = {}

    def recorded(model, causal, error, spread, *, is_cause):
        judged[model, causal] = {
            "model": model,
            "causal": causal,
            "error": error,
            "spread": spread,
            "is_cause": is_cause,
        }
        return verdicts.judge(**judged[model, causal])

    with patch.object(findings, "judge", recorded):
        rows = study.audit(model, on=on).table.select("treatment", "model_effect", "estimate").rows()
    return [(name, judged.get((model, causal))) for name, model, causal in rows]


def audits_of_good_models(table, binary):
    """The causal effects are the same for every model, so they are estimated once."""
    study, kept = ac.Study(table, GRAPH), {}

    def once(name, *arguments):
        kept[name] = kept.get(name) or estimate_driver(name, *arguments)
        return kept[name]

    with patch.object(estimation, "estimate_driver", once):
        return {kind: comparisons(study, model, "Y") for kind, model in models(table, binary)}


def cases(tables):
    """Which margin each bears on, its name, the verdicts that are counted, and the numbers to judge."""
    for rows in (60, 1_000, 10_000):
        for binary, seed in product((True, False), range(tables)):
            audits = audits_of_good_models(independent_causes(rows, binary, seed), binary)
            for kind, found in audits.items():
                for name, numbers in found:
                    yield "FAULT", f"faulted: {kind}, {rows:,} rows", MISLEADING, numbers
                    yield "EQUIVALENCE", f"agrees: {kind}, {rows:,} rows", ["agrees"], numbers
                    if kind == "linear" and SLOPES[name]:
                        for flaw, factor in (("lacks the cause", 0), ("halves its effect", 0.5)):
                            flawed = numbers and numbers | {"model": factor * numbers["model"]}
                            yield "EQUIVALENCE", f"agrees: {flaw}, {rows:,} rows", ["agrees"], flawed
    network = renewal_network()
    for rows, seed in product((5_000, 50_000), range(10 * tables)):
        found = dict(comparisons(ac.Study(network.sample(rows, seed), network.graph), None, "Renewal"))
        for name, verdict in FAULTS.items():
            yield "FAULT", f"{name} {verdict}, {rows:,} rows", [verdict], found[name]
            yield "EQUIVALENCE", f"{name} agrees, {rows:,} rows", ["agrees"], found[name]


def main(tables):
    hits = defaultdict(lambda: defaultdict(list))
    for which, case, counted, numbers in cases(tables):
        for margin in TRIED[which]:
            with patch.object(verdicts, which, margin):
                hits[which, case][margin].append(bool(numbers) and verdicts.judge(**numbers) in counted)
    for which, margins in TRIED.items():
        print(f"\n{which:42}", *(f"{f'{a}, {b}':>10}" for a, b in margins))
        for case in sorted(case for one, case in hits if one == which):
            print(f"{case:42}", *(f"{np.mean(hits[which, case][margin]):10.0%}" for margin in margins))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
