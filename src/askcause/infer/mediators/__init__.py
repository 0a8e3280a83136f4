"""Mediation and the front door, which share their models."""
