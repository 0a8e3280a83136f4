"""Graphs from data, and graphs against data."""

from askcause.discovery.search import discover

__all__ = ["discover"]
