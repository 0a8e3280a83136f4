"""The answer to `Audit`."""

from askcause.answers.base import ManyPlansAnswer
from askcause.render.audit import AuditView


class AuditAnswer(ManyPlansAnswer):
    _view_class = AuditView

    @property
    def verdicts(self) -> dict[str, str]:
        """Each variable's verdict: the gravest of its rows'."""
        return {one["name"]: one["verdict"] for one in self._result.facts["variables"]}

    def to_summary(self) -> str:
        """The finding, the table and why the model misleads, without the plans and the method."""
        return AuditView(self._result).summary()
