"""A chooser as a stored answer holds it. The structs are part of its format."""

from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from askcause.core.spec import from_tagged, to_tagged
from askcause.data.columns import Column
from askcause.fit.stored import CustomModelError, StoredModel, read_model, stored_model
from askcause.fit.trees import Finite, Position
from askcause.infer.decision.allocation import Cutoff
from askcause.infer.decision.chooser import Allowance, Chooser, Options, expected
from askcause.infer.decision.payoffs import Payoffs
from askcause.infer.decision.support import Restriction
from askcause.infer.uplift.stored import read_scorer, stored_scorer


class _Restriction(Struct):
    action: Position
    least: Finite
    models: list[StoredModel]
    absent: tuple[tuple[Position, Finite], ...]


class _Allowance(Struct):
    total: Finite
    rows: Annotated[float, Meta(gt=0)]
    rate: Finite
    share: Annotated[float, Meta(ge=0, le=1)]


class _Chooser(Struct):
    actions: list[list[Any]]
    scorer: Any
    amounts: list[str]
    values: list[list[Finite]]
    costs: list[list[Finite]]
    restrictions: list[_Restriction]
    usual: list[Finite]
    personal: bool
    allowance: _Allowance | None
    seed: Annotated[int, Meta(ge=0)]


def stored_chooser(chooser: Chooser) -> Any:
    """Plain values, or None if it has a custom learner's models."""
    options, given = chooser.options, chooser.allowance
    try:
        restrictions = [
            _Restriction(one.action, one.least, list(map(stored_model, one.models)), one.absent)
            for one in options.restrictions
        ]
    except CustomModelError:
        return None
    if (scorer := stored_scorer(options.scorer)) is None:
        return None
    stored = _Chooser(
        to_tagged(options.arms),
        scorer,
        [column.name for column in options.amounts],
        options.payoffs.values.tolist(),
        options.payoffs.costs.tolist(),
        restrictions,
        chooser.usual.tolist(),
        chooser.personal,
        _Allowance(given.total, given.rows, given.cutoff.rate, given.cutoff.share) if given else None,
        chooser.seed,
    )
    return msgspec.to_builtins(stored)


def read_chooser(plain: Any) -> Chooser:
    stored = msgspec.convert(plain, _Chooser)
    scorer, arms, given = read_scorer(stored.scorer), from_tagged(stored.actions), stored.allowance
    payoffs, row = Payoffs(np.array(stored.values), np.array(stored.costs)), np.array([scorer.reader.usual])
    restrictions = tuple(
        Restriction(
            one.action, one.least, tuple(read_model(model, row.size) for model in one.models), one.absent
        )
        for one in stored.restrictions
    )
    if (
        scorer.blend.anchor is None
        or not payoffs.values.shape == payoffs.costs.shape == (1 + len(stored.amounts), len(arms))
        or not expected(scorer, row).effects.size == len(stored.usual) == len(arms)
        or any(one.action >= len(arms) or one.allows(row).size != 1 for one in restrictions)
    ):
        raise ValueError("its models do not match its actions")
    known = {column.name: column for column in scorer.reader.columns}
    amounts = tuple(known.get(name, Column(name, "number", None)) for name in stored.amounts)
    allowance = Allowance(given.total, given.rows, Cutoff(given.rate, given.share)) if given else None
    options = Options(arms, scorer, amounts, payoffs, restrictions)
    return Chooser(options, np.array(stored.usual), stored.personal, allowance, stored.seed)
