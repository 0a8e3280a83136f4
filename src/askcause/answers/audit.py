"""The answer to `Audit`."""

from askcause.answers.base import ManyPlansAnswer
from askcause.render.audit import AuditView


class AuditAnswer(ManyPlansAnswer):
    view = AuditView
