"""What is asked, and which of a column's values a question means."""

from askcause.questions.asked import (
    QUESTIONS,
    Attribution,
    Audit,
    Check,
    Drivers,
    Effect,
    Mediation,
    PossibleEffects,
    Question,
    Response,
    TreatmentQuestion,
    Uplift,
)

__all__ = [
    "QUESTIONS",
    "Attribution",
    "Audit",
    "Check",
    "Drivers",
    "Effect",
    "Mediation",
    "PossibleEffects",
    "Question",
    "Response",
    "TreatmentQuestion",
    "Uplift",
]
