"""What a fitted model says: its predictions, partial dependence, importance and SHAP values."""

from askcause.explain.adapter import as_predictor
from askcause.explain.dependence import Dependence, partial_dependence
from askcause.explain.draws import draw_rows
from askcause.explain.features import model_columns
from askcause.explain.importance import Importance, permutation_importance
from askcause.explain.model_file import read_model
from askcause.explain.predictor import Predictor
from askcause.explain.shapley import ShapValues, shap_values
from askcause.explain.subject import Subject, model_variables, typed_predictor, users_subject
from askcause.explain.usual import usual_model

__all__ = [
    "Dependence",
    "Importance",
    "Predictor",
    "ShapValues",
    "Subject",
    "as_predictor",
    "draw_rows",
    "model_columns",
    "model_variables",
    "partial_dependence",
    "permutation_importance",
    "read_model",
    "shap_values",
    "typed_predictor",
    "users_subject",
    "usual_model",
]
