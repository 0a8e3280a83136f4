"""`Drivers` from a known network."""

from typing import Any

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.exact.known import KnownNetwork
from askcause.exact.means import Outcome, comparison, contrast_cells, difference, exact_cells, intervening
from askcause.questions.drivers.question import Drivers, DriversResult, ranked
from askcause.questions.results import from_network


def exact_drivers(question: Drivers, network: KnownNetwork) -> DriversResult:
    outcome = Outcome.of(network, question.on, question.event)
    names = question.treatments or [name for name in network.graph.observed if name != question.on]
    if not names:
        raise InputError(f"The network has no observed variable but {question.on}. Declare fewer latents.")
    findings = [_driver(outcome, name) for name in sorted(names)]
    rows, standing = ranked(row for found, _ in findings for row in found)
    warnings = [warning for _, said in findings for warning in said]
    return DriversResult(**from_network(question, outcome, rows, warnings), standing=standing)


def _driver(outcome: Outcome, name: str) -> tuple[list[dict[str, Any]], tuple[Notice, ...]]:
    network = outcome.network
    is_cause = name in network.graph.ancestors([outcome.name])
    try:
        compared = comparison(network, [name])
        sizes, note = [0.0] * len(compared.levels), f"No causal path leads from {name} to {outcome.name}."
        if is_cause:
            means = outcome.means(intervening(network, [name], compared.arms), len(compared.arms))[()]
            sizes = [difference(mean, means[0]) for mean in means[1:]]
    except InputError as error:
        blank = {"treatment": name, "level": None, "baseline": None, **exact_cells(None)}
        return [blank | {"note": str(error), "standing": "no_estimate"}], ()
    return [
        contrast_cells([name], level, compared.baseline)
        | exact_cells(size)
        | ({"note": None, "standing": "firm"} if is_cause else {"note": note, "standing": "no_path"})
        for level, size in zip(compared.levels, sizes, strict=True)
    ], compared.warnings if is_cause else ()
