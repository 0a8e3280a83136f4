"""Adjustment for a continuous treatment."""
