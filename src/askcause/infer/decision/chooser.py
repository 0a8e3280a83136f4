"""A fitted rule: from a row's columns to what each action offers it, and to its action."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.notices import Notice
from askcause.core.values import Arm
from askcause.core.words import counted
from askcause.data.columns import Column, encode
from askcause.infer.decision.allocation import SAME_RATE, Cutoff, allocate
from askcause.infer.decision.menu import Menu
from askcause.infer.decision.payoffs import Expected, Payoffs
from askcause.infer.decision.support import Restriction
from askcause.infer.uplift.model import Scorer


@dataclass(frozen=True, eq=False)
class Options:
    """The actions, with the baseline first, and the models that say what each offers a row.

    Attributes:
        amounts: The columns that hold a row's own value or costs.
    """

    arms: tuple[Arm, ...]
    scorer: Scorer
    amounts: tuple[Column, ...]
    payoffs: Payoffs
    restrictions: tuple[Restriction, ...] = ()

    @property
    def columns(self) -> list[Column]:
        """All that a row must have."""
        return list({one.name: one for one in (*self.scorer.reader.columns, *self.amounts)}.values())

    @property
    def used(self) -> list[int]:
        """The columns of the context that any model reads."""
        blend, width = self.scorer.blend, len(self.scorer.reader.columns)
        assert blend.anchor
        return list(range(width)) if self.restrictions else sorted({*blend.columns, *blend.anchor.columns})

    def menu(self, frame: pl.DataFrame, count: Floats, weight: Floats) -> tuple[Menu, list[Notice]]:
        context, unseen = self.scorer.reader.encoded(frame, self.used)
        numbers = amounts_in(frame, self.amounts, count)
        allowed = np.ones((len(context), len(self.arms)), dtype=bool)
        for restriction in self.restrictions:
            allowed[:, restriction.action] = restriction.allows(context)
        return Menu(expected(self.scorer, context), self.payoffs, numbers, allowed, count, weight), unseen


@dataclass(frozen=True)
class Allowance:
    """A budget's `total` for so many `rows`, and the `cutoff` that it reached there."""

    total: float
    rows: float
    cutoff: Cutoff

    def for_rows(self, menu: Menu) -> float:
        """What the same cutoff costs on other rows: at most the total, or pro rata if they are more."""
        spend = menu.ladder.spend(menu.count, self.cutoff)
        return min(spend + SAME_RATE * abs(spend), self.total * max(1, menu.count.sum() / self.rows))


@dataclass(frozen=True, eq=False)
class Chooser:
    """Unless it is `personal`, it takes all rows to have the `usual` outcome under each action."""

    options: Options
    usual: Floats
    personal: bool
    allowance: Allowance | None
    seed: int

    def believed(self, menu: Menu, budget: float | None = None) -> Menu:
        """The menu to choose from. A budget that leaves some out is spent in the model's order."""
        if self.personal:
            return menu
        alike = menu.alike(self.usual)
        return menu if budget is not None and alike.exceeds(budget / menu.count.sum()) else alike

    def choose(self, menu: Menu, budget: float | None) -> Ints:
        """From a menu that is `believed`."""
        if budget is None and self.allowance:
            budget = self.allowance.for_rows(menu)
        return allocate(menu.offered, menu.cost, menu.count, budget, self.seed)


def expected(scorer: Scorer, context: Floats) -> Expected:
    anchor = scorer.blend.anchor
    assert anchor
    effects = np.insert(scorer.predict(context), 0, 0, axis=1)
    base = anchor.predict(context) - effects[:, anchor.action]
    if scorer.limit is None:
        return Expected(base, effects)
    base = base.clip(0, scorer.limit)
    return Expected(base, effects.clip(-base[:, None], scorer.limit - base[:, None], out=effects))


def amounts_in(frame: pl.DataFrame, columns: Sequence[Column], count: Floats) -> Floats:
    for column in columns:
        if column.kind != "number":
            raise InputError(f"{column.name} is to give a value or a cost, and it does not hold numbers.")
        if blank := count[frame[column.name].is_null().to_numpy()].sum():
            raise InputError(
                f"{column.name} gives each row's value or cost, and it is blank in {counted(blank, 'row')}. "
                "Fill those in, or leave them out of the table."
            )
    return encode(frame, columns)
