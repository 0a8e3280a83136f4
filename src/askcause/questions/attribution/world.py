"""The fitted causal model: a mechanism for each variable that has causes, and the function to explain."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.progress import tracked
from askcause.data.rows import Rows
from askcause.explain import Predictor
from askcause.fit import CrossFitter
from askcause.fit.crossfit import predict_together
from askcause.fit.derived import calendar_parts
from askcause.infer.features import dates_among, features_of
from askcause.questions.attribution.structure import Slot, Structure
from askcause.questions.attribution.variables import Variable, combinations, every_setting

MOST_TABULATED = 4_096
MOST_VALUES = 30
SMALL_MODEL_PRICE = 0.2
_LEAST_PROBABILITY = 1e-9

State: TypeAlias = dict[Slot, Floats]
"""The codes of each slot, in many simulated rows at once."""


@dataclass(frozen=True, eq=False)
class Function:
    """A number, or a row of numbers, for each setting of the slots that it `reads`.

    `price` is the time that a prediction takes, as a share of a typical boosted model's.
    """

    reads: tuple[Slot, ...]
    variables: tuple[Variable, ...]
    compute: Callable[[Floats], Floats]
    price: float = 1

    def __call__(self, state: State) -> Floats:
        return self.at(self.inputs(state))

    def inputs(self, state: State) -> Floats:
        return np.array([state[slot] for slot in self.reads])

    def at(self, inputs: Floats) -> Floats:
        if combinations(self.variables) > MOST_TABULATED:
            return self.compute(inputs)
        return np.asarray(self.table[tuple(inputs.astype(np.int64))])

    @cached_property
    def table(self) -> Floats:
        """With an axis for each slot. They must all be discrete."""
        values = self.compute(every_setting(self.variables))
        return values.reshape((*(variable.size for variable in self.variables), *values.shape[1:]))


@dataclass(frozen=True, eq=False)
class Shift:
    """A continuous variable moves as its mean does, within the table's range."""

    function: Function
    least: float
    greatest: float

    def noise(self, own: Floats, expected: Floats, uniform: Floats) -> Floats:
        """What makes each row come out as `own`, where the function gives `expected`."""
        return np.column_stack([own, expected])

    def value(self, state: State, noise: Floats) -> Floats:
        own, expected = noise.T
        move = self.function(state) - expected
        # With its own causes a row must get its own value, to the last digit.
        move[abs(move) < 1e-10 * (self.greatest - self.least)] = 0
        return np.asarray(np.clip(own + move, np.fmin(own, self.least), np.fmax(own, self.greatest)))


@dataclass(frozen=True, eq=False)
class Choice:
    """A discrete variable's probabilities are laid end to end, and its noise is a point among them."""

    function: Function

    def noise(self, own: Floats, expected: Floats, uniform: Floats) -> Floats:
        """The point at `uniform`, from 0 to 1, along the stretch of each row's `own` value."""
        at = np.arange(len(own)), own.astype(np.int64)
        return np.asarray(expected.cumsum(axis=1)[at] - uniform * expected[at])

    def value(self, state: State, noise: Floats) -> Floats:
        passed = self.function(state).cumsum(axis=1)[:, :-1] < noise[:, None]
        return np.asarray(passed.sum(axis=1), float)


Mechanism: TypeAlias = Shift | Choice


@dataclass(frozen=True, eq=False)
class World:
    """`variables` are the players and `mechanisms` those of all but the roots, both in causal order."""

    structure: Structure
    variables: Mapping[str, Variable]
    mechanisms: Mapping[str, Mechanism]
    target: Function

    @cached_property
    def read_naturally(self) -> frozenset[str]:
        functions = [self.target, *(mechanism.function for mechanism in self.mechanisms.values())]
        return frozenset(slot.name for function in functions for slot in function.reads if slot.natural)

    def state(self, codes: Floats) -> State:
        """Rows as they are. `codes` has a column for each player."""
        columns = dict(zip(self.variables, np.ascontiguousarray(codes.T), strict=True))
        return {Slot(name, natural): columns[name] for name in columns for natural in (False, True)}

    def expected(self, codes: Floats) -> dict[str, Floats]:
        """What each mechanism's function gives for rows as they are."""
        state = self.state(codes)
        return {name: mechanism.function(state) for name, mechanism in self.mechanisms.items()}


class Modeller:
    """Makes functions of one table's variables. `partial` names those fitted without one fold's rows."""

    def __init__(self, rows: Rows, variables: Mapping[str, Variable], fitter: CrossFitter) -> None:
        self.rows, self.variables, self.fitter = rows, variables, fitter
        self.cell_means: list[str] = []
        self.averaged: list[str] = []
        self.partial: list[str] = []

    def mechanisms(self, structure: Structure) -> dict[str, Mechanism]:
        caused = [name for name in structure.players if name not in structure.roots]
        for name in caused:
            if self.variables[name].discrete and (size := self.variables[name].size) > MOST_VALUES:
                raise InputError(
                    f"{name} has {size:,} values, and the chance of each must be modelled from its causes. "
                    f"The limit is {MOST_VALUES}. Merge its rare values."
                )
        return {name: self._mechanism(name, structure.reads(name)) for name in tracked(caused, "Mechanisms")}

    def learnt(self, name: str, reads: Sequence[Slot], target: Floats) -> Function:
        """The mean of `target`, where that is not NaN."""
        variables = self._variables(reads)
        names = [slot.name for slot in reads]
        features = features_of(self.rows, names)
        parts = (part for at in dates_among(self.rows, names) for part in calendar_parts(features.values, at))
        features = replace(features, derived=tuple(parts))
        fit = self.fitter.fit(features, target, ~np.isnan(target))
        # Millions of predictions are too many to ask of every fold's model.
        models = fit.models if combinations(variables) <= MOST_TABULATED else fit.models[:1]
        noted = self.cell_means if fit.cell_means else self.averaged if len(models) > 1 else self.partial
        if name not in noted:
            noted.append(name)

        def compute(inputs: Floats) -> Floats:
            numbers = np.empty(inputs.shape)
            for position, variable in enumerate(variables):
                numbers[position] = variable.numbers(inputs[position])
            return predict_together(models, numbers.T)

        return Function(tuple(reads), variables, compute, 1 if self.fitter.learner else SMALL_MODEL_PRICE)

    def given(self, predictor: Predictor) -> Function:
        reads = tuple(map(Slot, sorted(predictor.columns)))
        variables = self._variables(reads)

        def compute(inputs: Floats) -> Floats:
            cells = [variable.cells(codes) for variable, codes in zip(variables, inputs, strict=True)]
            return predictor.predict(pl.DataFrame(cells))

        return Function(reads, variables, compute)

    def _mechanism(self, name: str, reads: tuple[Slot, ...]) -> Mechanism:
        variable = self.variables[name]
        own = variable.codes(self.rows.frame[name])
        if not variable.discrete:
            return Shift(self.learnt(name, reads, own), float(np.nanmin(own)), float(np.nanmax(own)))
        modelled = [1] if variable.size == 2 else range(variable.size)
        parts = [self.learnt(name, reads, (own == code).astype(float)) for code in modelled]

        def probabilities(inputs: Floats) -> Floats:
            each = [part.compute(inputs) for part in parts]
            # No probability is quite 0, so that every row's own value has a stretch.
            found = np.maximum(
                np.column_stack([1 - each[0]] * (variable.size == 2) + each), _LEAST_PROBABILITY
            )
            return np.asarray(found / found.sum(axis=1, keepdims=True))

        return Choice(Function(reads, self._variables(reads), probabilities))

    def _variables(self, reads: Sequence[Slot]) -> tuple[Variable, ...]:
        return tuple(self.variables[slot.name] for slot in reads)
