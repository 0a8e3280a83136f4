"""`Bounds` from a known network: what endless rows of its observed variables would allow."""

from dataclasses import replace
from functools import partial

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.words import listed
from askcause.exact.known import KnownNetwork
from askcause.exact.means import Outcome, comparison, contrast_cells
from askcause.infer.partial.counted import exact_ends
from askcause.infer.partial.ends import End
from askcause.infer.partial.programme import MOST_UNKNOWNS, Programme, Sides, finest
from askcause.infer.partial.reading import unread
from askcause.questions.base import plan
from askcause.questions.bounds.question import Bounds, BoundsResult
from askcause.questions.bounds.steps import Narrowing, check_size, effect_of, identified, limits_of
from askcause.questions.effect.exact import exact_effect
from askcause.questions.results import from_network


def exact_bounds(question: Bounds, network: KnownNetwork) -> BoundsResult:
    chosen, outcome = plan(question, network.graph), Outcome.of(network, question.on, question.event)
    doses, values = network.values[question.treatment], network.values[question.on]
    numbers = np.array(
        [one if outcome.event is None else one == outcome.event for one in values], dtype=float
    )
    low, high = limits = limits_of(question, numbers, outcome.event)
    if chosen.route != "bounds":
        return BoundsResult(**identified(question, exact_effect(effect_of(question), network)))
    compared = comparison(network, question.treatments, question.level, question.baseline)
    check_size(chosen, len(compared.levels))
    scaled = (numbers - low) / (high - low)
    grid = np.union1d([0.0, 1.0], scaled)
    strata, settings = (
        int(np.prod([len(network.values[name]) for name in names]))
        for names in (chosen.covariates, chosen.instruments)
    )
    if not (programmes := finest(grid, len(doses), settings, strata)):
        raise InputError(
            f"{listed([*chosen.instruments, *chosen.covariates])} can be set in {strata * settings:,} "
            f"ways, which takes a linear programme past the limit of {MOST_UNKNOWNS:,} unknowns. Mark some "
            "of them latent, or put the question to a Study of the network's sample."
        )
    names = (*chosen.covariates, *chosen.instruments, question.treatment, question.on)
    joint = network.distribution(names).reshape(strata, settings, -1)
    found = Narrowing(chosen, limits, confidence=0.95)
    for level in compared.levels:
        first = [*compared.baseline, *level]
        order = [*first, *(dose for dose in doses if dose not in first)]
        seen = np.repeat([order.index(dose) for dose in doses], len(values)), np.tile(scaled, len(doses))
        cells = contrast_cells(question.treatments, level, compared.baseline) | {"n": None}
        alone = partial(_ends, Programme(grid[[0, -1]]), joint.sum(axis=(0, 1), keepdims=True), *seen)
        if chosen.instruments:
            losses = unread(programmes[0], len(doses), grid, question.on)
            found.add(cells, alone, partial(_ends, programmes[0], joint, *seen), losses)
        else:
            found.add(cells, alone, None, ())
    shared = from_network(question, outcome, found.rows, [*compared.warnings, *found.warnings])
    return BoundsResult(**shared, plans={question.treatment: chosen}, **found.fields())


def _ends(programme: Programme, joint: Floats, arm: Ints, outcome: Floats, sign: int) -> Sides[End]:
    return exact_ends(replace(programme, sign=sign), joint @ programme.kinds(arm, outcome))
