"""Whether a model knows what changes its outcome."""

from askcause.questions.audit.estimation import audit_model
from askcause.questions.audit.question import Audit, AuditResult
from askcause.questions.audit.view import AuditView
from askcause.questions.base import Kind
from askcause.report.answer import ManyPlansAnswer

__all__ = ["KIND", "Audit", "AuditAnswer"]


class AuditAnswer(ManyPlansAnswer):
    """A row for each level of each variable in the graph or the model, in order of SHAP size.

    | Column | Is |
    |---|---|
    | `estimate` | The causal effect, as in `Drivers`. Do not rely on it where the verdict is `unknown` |
    | `model_effect` | The mean prediction at the level less that at the baseline; 0 if the model lacks it |
    | `shap` | The variable's mean absolute SHAP value over 300 drawn rows; `method` names the scale |
    | `importance` | The rise in mean squared error when the column is shuffled |
    | `verdict`, `reason` | How the two effects stand to each other, and why |
    | `among` | The rows compared, where some hardly ever have one of the two values |

    `model_effect` is averaged over the rows that have an outcome, or 10,000 drawn from them. Where one
    variable determines another, as a service does its add-on, both effects leave out the rows with nothing to
    compare, and the contrast is starred. A level that no row could trade for another has no estimate. A
    continuous variable loses only the categories in which it never varies.

    A reason gives at most two faults with their paths, then the columns that a model for that question should
    have. If the graph finds no fault, the gap lies in the model's fit, in columns that the graph lacks, or in
    the graph.
    """

    _result: AuditResult
    _view_class = AuditView

    @property
    def verdicts(self) -> dict[str, str]:
        """Each variable's verdict: the gravest of its rows'."""
        return {one["name"]: one["verdict"] for one in self._result.variables}

    def to_summary(self) -> str:
        """The finding, the table and why the model misleads, without the plans and the method."""
        return AuditView(self._result).summary()


KIND = Kind(Audit, {AuditResult: AuditAnswer}, audit_model, takes_adjust=False, takes_model=True)
