"""A model tried on some of the table's rows, to see which columns move it."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.explain.encoding import ranks
from askcause.explain.predictor import Predictor

TRIAL_ROWS = 1_000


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
        return not _same(self.predict(), self.predict(others))

    def is_unmoved_by(self, form: pl.Series) -> bool:
        """Whether the model accepts another form of a column, and predicts the same."""
        with suppress(InputError):
            return _same(self.predict(), self.predict(form[self.drawn]))
        return False

    def agrees_with(self, other: "Trial") -> bool:
        return _same(self.predict(), other.predict())

    def predict(self, *changed: pl.Series) -> Floats:
        return self.predictor.predict(self.given[self.drawn].with_columns(changed))


def unheeded_text(trial: Trial) -> list[Notice]:
    """An encoder that ignores unknown values hides a mismatch: the model just seems not to use the column."""
    texts = [one.name for one in trial.given if not one.dtype.is_numeric() and one.n_unique() > 1]
    names = [name for name in texts if not trial.heeds(name)]
    message = (
        f"The model's predictions do not change with {listed(names, 'or')}. It may have no use for that; but "
        "if it was fitted on other spellings or codes than the table's, give the Study that frame."
    )
    return [Notice("spellings", message)] if names else []


def _same(first: Floats, second: Floats) -> bool:
    """Allowing for a forest whose threads add its trees in any order."""
    return bool(np.allclose(first, second, rtol=1e-12, atol=0))
