"""Whether a model knows what changes its outcome."""

from askcause.questions.audit.estimation import audit_model
from askcause.questions.audit.question import Audit, AuditResult
from askcause.questions.audit.view import AuditView
from askcause.questions.base import Kind
from askcause.report.answer import ManyPlansAnswer

__all__ = ["KIND", "Audit", "AuditAnswer"]


class AuditAnswer(ManyPlansAnswer):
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
