"""Exact answers from a network whose probabilities are known.

Nothing here uses the planner or an estimator, so that these answers can serve as the truth for both.
"""
