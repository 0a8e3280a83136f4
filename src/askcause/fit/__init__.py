"""The default learner and the one cross-fitter. They know arrays, not tables or graphs."""

from askcause.fit.crossfit import CrossFitter, Fit
from askcause.fit.custom import CustomLearner
from askcause.fit.task import Features, Model

__all__ = ["CrossFitter", "CustomLearner", "Features", "Fit", "Model"]
