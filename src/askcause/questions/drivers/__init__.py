"""Which variables move an outcome, and by how much."""

from askcause.questions.base import Kind
from askcause.questions.drivers.estimation import estimate_drivers
from askcause.questions.drivers.exact import exact_drivers
from askcause.questions.drivers.question import Drivers, DriversResult
from askcause.questions.drivers.view import DriversView
from askcause.report.answer import ManyPlansAnswer

__all__ = ["KIND", "Drivers", "DriversAnswer"]


class DriversAnswer(ManyPlansAnswer):
    """A row for each level of each variable, with the numbers of its `Effect`.

    | The row has | When |
    |---|---|
    | Exactly 0 | No causal path leads to the outcome |
    | No estimate, and a `note` | It is not identifiable, constant or unreadable, or has over 100 levels |
    | A `note` that names rows | Some kinds of rows hardly ever have one of the values, or under 20 rows do |
    | An estimate `in doubt`, left out of the ranking | `model_bias`, `blank_confounder` or `few_rows` warns |

    `rank="impact"` adds `share` (of the rows, those moved), `impact`, `impact_std_error`, `impact_low` and
    `impact_high`. An impact is the share times the effect on those very rows: its interval allows for both,
    and only they need overlap. One variable's impacts add up to the fall if every row had the baseline, and a
    continuous variable has that one figure. With several levels and no adjustment set, the average effect
    stands in for that on the rows moved.
    """

    _view_class = DriversView


KIND = Kind(
    Drivers, {DriversResult: DriversAnswer}, estimate_drivers, exact_drivers, estimators=("auto", "pdp")
)
