"""Answers from models of a random draw, scored on every row of a table too long to hold."""
