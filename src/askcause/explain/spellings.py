"""Whether a model knows a column as the user wrote it (`01`, `$5`, `yes`) or as it was read (1, 5, `Yes`).

No model says, and one that is given a strange value often predicts without complaint. So a column stays as it
was written unless the model refuses that form, or shows that it knows only the other.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.data import Rows
from askcause.explain.draws import draw_rows
from askcause.explain.encoding import ranks
from askcause.explain.predictor import Predictor

Connect: TypeAlias = Callable[[pl.DataFrame], Predictor]

TRIAL_ROWS = 1_000
_NEVER_SEEN = "a value that no table holds"


@dataclass(frozen=True, eq=False)
class Trial:
    """A model that has accepted `given`. It is tried on the rows at `drawn`."""

    predictor: Predictor
    given: pl.DataFrame
    drawn: Ints

    def heeds(self, name: str) -> bool:
        """Whether any prediction moves as the column runs through its values, the rare ones too."""
        _, firsts = np.unique(ranks(self.given[name]), return_index=True)
        spread = firsts[np.linspace(0, len(firsts) - 1, len(self.drawn)).round().astype(int)]
        others = self.given[name][np.random.default_rng(0).permutation(spread)]
        return not _same(self.predict(self.drawn), self.predict(self.drawn, others)).all()

    def is_stranger_to(self, name: str, rows: Ints) -> bool:
        """Whether these rows' values count for as little as one that the model cannot have seen."""
        return self.is_unmoved_by(pl.Series(name, [_NEVER_SEEN] * len(rows)), rows)

    def is_unmoved_by(self, changed: pl.Series, rows: Ints) -> bool:
        """Whether the model accepts these rows with one column changed, and predicts the same."""
        with suppress(InputError):
            return bool(_same(self.predict(rows), self.predict(rows, changed)).all())
        return False

    def predict(self, rows: Ints, *changed: pl.Series) -> Floats:
        return self.predictor.predict(self.given[rows].with_columns(changed))


def choose_spellings(
    connect: Connect, own: pl.DataFrame, rows: Rows, seed: int
) -> tuple[Trial, list[Notice]]:
    """`connect` tries the model on a frame. `rows` are those of `own`, typed."""
    forms = {one.name: form for one in own if (form := _other_form(one, rows.frame)) is not None}
    drawn, warnings = draw_rows(rows.weight, TRIAL_ROWS, seed), []
    chosen = Trial(*_first_accepted(connect, own, forms), drawn)
    for name, form in forms.items():
        is_written = chosen.given[name].equals(own[name], check_dtypes=True)
        flipped = chosen.given.with_columns(form if is_written else own[name])
        with suppress(InputError):
            rival = Trial(connect(flipped), flipped, drawn)
            written, other = (chosen, rival) if is_written else (rival, chosen)
            chosen, notices = _better(name, written, other, rows.frame[name])
            warnings += notices
    return chosen, warnings


def unheeded_text(trial: Trial) -> list[Notice]:
    """An encoder that ignores unknown values hides a mismatch: the model just seems not to use the column."""
    texts = [one.name for one in trial.given if not one.dtype.is_numeric() and one.n_unique() > 1]
    names = [name for name in texts if not trial.heeds(name)]
    message = (
        f"The model's predictions do not change with {listed(names, 'or')}. It may have no use for that; but "
        "if it was fitted on other spellings or codes than the table's, give the Study that frame."
    )
    return [Notice("spellings", message)] if names else []


def _other_form(own: pl.Series, typed: pl.DataFrame) -> pl.Series | None:
    """The column as it was read, if that differs; else as pandas reads it, with a blank for `None`."""
    if own.name not in typed or (own.dtype.is_numeric() and typed[own.name].dtype.is_numeric()):
        return None
    plain = own.cast(pl.String) if own.dtype in (pl.Categorical, pl.Enum) else own
    if not plain.equals(typed[own.name], check_dtypes=True):
        return typed[own.name]
    return plain.replace("None", None) if plain.dtype == pl.String and "None" in plain else None


def _first_accepted(
    connect: Connect, own: pl.DataFrame, forms: Mapping[str, pl.Series]
) -> tuple[Predictor, pl.DataFrame]:
    try:
        return connect(own), own
    except InputError:
        for names in _subsets(list(forms)):
            given = own.with_columns(forms[name] for name in names)
            with suppress(InputError):
                return connect(given), given
        raise


def _subsets(names: Sequence[str]) -> Iterator[Sequence[str]]:
    """All of them, then all but one, then each alone."""
    if names:
        yield names
    if len(names) > 2:
        yield from ([other for other in names if other != name] for name in names)
    if len(names) > 1:
        yield from ([name] for name in names)


def _better(name: str, written: Trial, other: Trial, typed: pl.Series) -> tuple[Trial, list[Notice]]:
    """Of two forms that the model accepts, the one that it knows, with a warning where that is in doubt."""
    if not other.heeds(name):
        return written, []
    if not written.heeds(name):
        return other, []
    first, second = written.given[name], other.given[name]
    changed = np.flatnonzero(first.cast(pl.String).ne_missing(second.cast(pl.String)))
    changed = changed[:: max(1, len(changed) // TRIAL_ROWS)]
    apart = changed[~_same(written.predict(changed), other.predict(changed))]
    if not len(apart):
        return written, []
    old, new = ("a blank" if (cell := one[int(apart[0])]) is None else repr(cell) for one in (first, second))
    if written.is_stranger_to(name, apart):
        message = f"The model does not seem to know {old} in {name}, so it is given {new} in its place."
        return other, [Notice("spellings", message)]
    message = (
        f"The model tells {old} from {new} in {name}, though they are read as one value. It is given the "
        "table's own spellings, and the commonest wherever a value is set. If it was fitted on cleaned "
        "values, give the Study the cleaned frame."
    )
    return written, [Notice("spellings", message)] if second.equals(typed) else []


def _same(first: Floats, second: Floats) -> Mask:
    """Allowing for a forest whose threads add its trees in any order."""
    return np.isclose(first, second, rtol=1e-12, atol=0)
