"""How often the audit cries wolf, and how often it finds real faults, under several margins.

python benchmarks/audit_margins.py [TABLES]     # tables of each kind and size; 3 by default
"""

import sys
from collections import defaultdict
from unittest.mock import patch

import lightgbm
import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac
from askcause import audit
from askcause.examples.demo import renewal_network
from askcause.questions.audit import findings, verdicts
from askcause.questions.drivers.estimation import find_drivers

MARGINS = [(0, 0), (0.1, 0.02), (0.2, 0), (0.2, 0.02), (0.3, 0.02), (0.5, 0.02)]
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


def verdicts_by_margin(study, model, on):
    """One audit, judged again under each pair of margins."""
    judged = []

    def recorded(*numbers, **options):
        judged.append((numbers, options))
        return verdicts.judge(*numbers, **options)

    with patch.object(findings, "judge", recorded):
        table = study.audit(model, on=on).table
    for margin, negligible in MARGINS:
        with patch.multiple(verdicts, MARGIN=margin, NEGLIGIBLE=negligible):
            again = (verdicts.judge(*numbers, **options) for numbers, options in judged)
            found = defaultdict(set)
            for name, verdict in table.select("treatment", "verdict").rows():
                found[name].add(verdict if verdict == "unknown" else next(again))
        yield (margin, negligible), found


def audits_of_good_models(table, binary):
    """The causal effects are the same for every model, so they are estimated once."""
    study, kept = ac.Study(table, GRAPH), []

    def once(*arguments):
        kept[:] = kept or find_drivers(*arguments)
        return kept

    with patch.object(audit, "find_drivers", once):
        for kind, model in models(table, binary):
            for margins, found in verdicts_by_margin(study, model, "Y"):
                yield kind, margins, found


def main(tables):
    hits = defaultdict(lambda: defaultdict(list))
    for rows in (1_000, 10_000):
        for binary in (True, False):
            for seed in range(tables):
                table = independent_causes(rows, binary, seed)
                for kind, margins, found in audits_of_good_models(table, binary):
                    hits[f"agrees: {kind}, {rows:,} rows"][margins] += [
                        v == {"agrees"} for v in found.values()
                    ]
    network = renewal_network()
    for rows in (5_000, 50_000):
        for seed in range(10 * tables):
            study = ac.Study(network.sample(rows, seed), network.graph)
            for margins, found in verdicts_by_margin(study, None, "Renewal"):
                for name, verdict in FAULTS.items():
                    hits[f"{name} {verdict}, {rows:,} rows"][margins].append(found[name] == {verdict})
    print(f"{'margin, negligible':40}", *(f"{f'{a}, {b}':>10}" for a, b in MARGINS))
    for case, by_margins in hits.items():
        print(f"{case:40}", *(f"{np.mean(by_margins[margins]):10.0%}" for margins in MARGINS))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
