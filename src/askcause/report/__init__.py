"""The parts that any answer is shown and stored with. Nothing here estimates, or knows one question."""
