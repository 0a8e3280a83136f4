"""The flags that name an outcome, which may take time."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from askcause.cli.flags import QUESTION, flag, names
from askcause.core.errors import InputError
from askcause.core.time_to import Measure, TimeTo


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Timing:
    time: Annotated[
        list[str] | None,
        flag(
            QUESTION, "COLUMN", "How long each row was followed, or its start and stop dates.", several=True
        ),
    ] = None
    horizon: Annotated[
        float | None, flag(QUESTION, "TIME", "The time by which the outcome is judged; with dates, in days.")
    ] = None
    measure: Annotated[
        Measure | None,
        flag(QUESTION, "WHAT", "The risk by the horizon (the default), or the mean time without the event."),
    ] = None
    ongoing: Annotated[
        str | None,
        flag(QUESTION, "VALUE", "The outcome's value for a row still going; by default no, false or 0."),
    ] = None

    def outcome(self, on: str) -> str | TimeTo:
        if self == UNTIMED:
            return on
        if self.time is None or self.horizon is None:
            raise InputError(
                "An outcome that takes time needs --time and --horizon, as in --time Months --horizon 12."
            )
        horizon = int(self.horizon) if float(self.horizon).is_integer() else self.horizon
        time = names(self.time, ()) or ()
        return TimeTo(on, time=time, horizon=horizon, measure=self.measure or "risk", ongoing=self.ongoing)


UNTIMED = Timing()
