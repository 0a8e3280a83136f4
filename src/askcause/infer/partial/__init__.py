"""Bounds on an effect that no formula gives (partial identification)."""
