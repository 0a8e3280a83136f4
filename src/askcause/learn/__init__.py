"""The default learner and the one cross-fitter. They know arrays, not tables or graphs."""

from askcause.learn.crossfit import CrossFitter, Fit
from askcause.learn.custom import CustomLearner
from askcause.learn.task import Features, Model

__all__ = ["CrossFitter", "CustomLearner", "Features", "Fit", "Model"]
