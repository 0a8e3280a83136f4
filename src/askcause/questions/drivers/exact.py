"""`Drivers` from a known network."""

from typing import Any

from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.notices import Notice
from askcause.core.values import Comparison, find_value
from askcause.data.columns import MOST_DISCRETE_VALUES
from askcause.exact.known import KnownNetwork
from askcause.exact.means import Outcome, comparison, contrast_cells, difference, exact_cells, intervening
from askcause.questions.drivers.question import Drivers, DriversResult, farther, impact_cells, ranked
from askcause.questions.results import from_network


def exact_drivers(question: Drivers, network: KnownNetwork) -> DriversResult:
    outcome = Outcome.of(network, str(question.on), question.event)
    names = question.treatments or [name for name in network.graph.observed if name != question.on]
    if not names:
        raise InputError(f"The network has no observed variable but {question.on}. Declare fewer latents.")
    baselines = {
        name: find_value(name, given, network.values[name])
        for name, given in question.baselines(names).items()
    }
    by_impact = question.rank == "impact"
    findings = [_driver(outcome, name, baselines.get(name), by_impact) for name in sorted(names)]
    rows, standing = ranked((row for found, _ in findings for row in found), question.rank)
    warnings = [warning for _, own in findings for warning in own]
    doses = [name for name in sorted(names) if _is_dose(network, name)] if by_impact else None
    return DriversResult(**from_network(question, outcome, rows, warnings), standing=standing, doses=doses)


def _driver(
    outcome: Outcome, name: str, baseline: Value | None, by_impact: bool
) -> tuple[list[dict[str, Any]], tuple[Notice, ...]]:
    network = outcome.network
    is_cause = name in network.graph.ancestors([outcome.name])
    try:
        compared = _comparison(network, name, baseline)
        sizes = [0.0] * len(compared.levels)
        if is_cause:
            means = outcome.means(intervening(network, [name], compared.arms), len(compared.arms))[()]
            sizes = [difference(mean, means[0]) for mean in means[1:]]
        impacts = _impacts(outcome, name, compared, is_cause) if by_impact else [{}] * len(sizes)
    except InputError as error:
        blank = {"treatment": name, "level": None, "baseline": None, **exact_cells(None), "note": str(error)}
        return [blank | {"standing": "no_estimate"} | (impact_cells(None, blank) if by_impact else {})], ()
    note = None if is_cause else f"No causal path leads from {name} to {outcome.name}."
    return [
        contrast_cells([name], level, compared.baseline)
        | exact_cells(size)
        | {"note": note, "standing": "firm" if is_cause else "no_path", **impact}
        for level, size, impact in zip(compared.levels, sizes, impacts, strict=True)
    ], compared.warnings if is_cause else ()


def _is_dose(network: KnownNetwork, name: str) -> bool:
    values = network.values[name]
    return len(values) > MOST_DISCRETE_VALUES and not isinstance(values[0], str)


def _comparison(network: KnownNetwork, name: str, baseline: Value | None) -> Comparison:
    level = None
    if baseline is not None and _is_dose(network, name):
        level = farther([dose for [dose] in comparison(network, [name]).arms], baseline)
    return comparison(network, [name], level, baseline)


def _impacts(outcome: Outcome, name: str, compared: Comparison, is_cause: bool) -> list[dict[str, Any]]:
    """Those who have each value, as they are and as they would be at the baseline."""
    network, values = outcome.network, outcome.network.values[name]
    shares = dict(zip(values, network.distribution([name]).tolist(), strict=True))
    added = dict.fromkeys(values, 0.0)
    if is_cause:
        then = outcome.means(intervening(network, [name], [compared.baseline]), 1, [name])
        for (value,), [now] in outcome.means({}, 1, [name]).items():
            added[value] = shares[value] * difference(now, then[value,][0])
    moved = [list(level) for level in compared.levels]
    if _is_dose(network, name):
        moved = [[value for value in values if (value,) != compared.baseline]]
    return [
        impact_cells(sum(shares[one] for one in some), exact_cells(sum(added[one] for one in some)))
        for some in moved
    ]
